"""What a cell's style adds to its value."""

from dataclasses import dataclass

from lucy.documents.reading.tables.number_formats import NumberFormat
from lucy.documents.reading.tables.sheet import Place, Run, Sheet, marked


@dataclass(frozen=True)
class Style:
    format: NumberFormat
    is_struck: bool = False
    height: int = 0

    def run(self, text: str) -> Run:
        return Run(text, self.is_struck, self.height)

    def text(self, text: str) -> str:
        return marked([Run(text, is_struck=True)]) if self.is_struck else text.strip()

    def number(self, stored: str, sheet: Sheet, place: Place) -> str:
        """Its value, with how it is displayed noted on the sheet. Struck, it is no number."""
        if self.is_struck:
            return self.text(self.format.displayed(stored))
        if sheet.is_displaying:
            sheet.displayed[place] = self.format.displayed(stored)
        return self.format.value(stored)


PLAIN = Style(NumberFormat("General"))
