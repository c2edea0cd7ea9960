"""How a column's cells are spelt in the typed table, and what must be said of that."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from lucy.documents.reading.parts import ColumnType
from lucy.documents.reading.tables.grid import BETWEEN, STORED
from lucy.documents.reading.tables.survey import narrowed, shapes_of

ASK = "The column is as written. Ask which is meant, or say which you assume"


@dataclass(frozen=True)
class Plan:
    name: str
    type: ColumnType = "text"
    spellers: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """By shape. With none, the column stays as it is."""
    odd: Collection[str] = ()
    """The shapes that are not of its type. Such cells move to a column of their own."""
    change: str = ""
    """How it was read, where that is not plain to see."""
    doubt: str = ""

    @property
    def is_quantity(self) -> bool:
        return self.type in ("integer", "number")

    def spell(self, column: str) -> list[list[str]]:
        """The typed column, and then that of its odd cells if it has any."""
        if not self.spellers:
            column = column if self.type == "text" else narrowed(column)
            return [column.replace(STORED, "").split(BETWEEN)]
        shapes = shapes_of(column := narrowed(column))
        pairs, spellers = list(zip(shapes, column.split(BETWEEN), strict=True)), self.spellers
        typed = [spellers[shape](cell) if shape in spellers else "" for shape, cell in pairs]
        if not self.odd:
            return [typed]
        return [typed, [cell.lstrip(STORED) if shape in self.odd else "" for shape, cell in pairs]]
