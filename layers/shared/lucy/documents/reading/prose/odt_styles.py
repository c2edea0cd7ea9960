"""What OpenDocument's styles make of a run or a list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from lucy.documents.reading.package import NOTHING, Element
from lucy.documents.reading.prose.elements import child, children, get, name
from lucy.documents.reading.prose.marks import Marks
from lucy.documents.reading.prose.numerals import numeral, whole
from lucy.documents.reading.prose.symbols import bullet, first_family

_LONGEST_LINEAGE = 50
_LEVELS = 10


class Styles:
    def __init__(self, *groups: Element) -> None:
        styles = [each for group in groups for each in children(group, "style")]
        self._styles = {(get(each, "family"), get(each, "name")): each for each in styles}
        lists = [each for group in groups for each in children(group, "list-style")]
        self.lists = {get(each, "name"): each for each in lists}
        fonts = [each for group in groups for each in children(group, "font-face")]
        self._fonts = {get(each, "name"): get(each, "font-family") for each in fonts}
        self.settings = cache(self._settings)

    def _settings(self, family: str, key: str) -> dict[str, str]:
        """All that a style says or inherits, by attribute."""
        found: dict[str, str] = {}
        for _ in range(_LONGEST_LINEAGE):
            if (style := self._styles.get((family, key))) is None:
                break
            found = _attributes((style, *style)) | found
            key = get(style, "parent-style-name")
        return found

    def look(self, family: str, key: str, marks: Marks, font: str) -> tuple[Marks, str]:
        settings = self.settings(family, key)
        if line := settings.get("text-line-through-style"):
            marks = marks._replace(struck=line != "none")
        if position := settings.get("text-position", "").split():
            named = {"super": 1.0, "sub": -1.0}.get(position[0])
            shift = named or float(position[0].removesuffix("%"))
            marks = marks._replace(height=(shift > 0) - (shift < 0))
        if settings.get("display") == "none":
            marks = marks._replace(hidden=True)
        face = self._fonts.get(settings.get("font-name", "")) or settings.get("font-family")
        return marks, first_family(face or font)


def _attributes(elements: Iterable[Element]) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for each in elements for key, value in each.items()}


@dataclass
class Count:
    """Where a list, or the numbering of headings, has got to at each of its levels."""

    reached: dict[int, int] = field(default_factory=dict)

    def label(self, style: Element, level: int, start: str = "") -> str:
        level = max(min(level, _LEVELS), 1)
        levels = {whole(get(each, "level")): each for each in style}
        self.reached = {n: count for n, count in self.reached.items() if n <= level}
        for n in range(1, level + 1):
            if n not in self.reached:
                self.reached[n] = whole(get(levels.get(n, NOTHING), "start-value"), 1)
            elif n == level:
                self.reached[n] += 1
        self.reached[level] = whole(start, self.reached[level])
        own = levels.get(level, NOTHING)
        if name(own) not in ("list-level-style-number", "outline-level-style"):
            return bullet(get(own, "bullet-char"), get(child(own, "text-properties"), "font-name"))
        return self._number(levels, level)

    def _number(self, levels: dict[int, Element], level: int) -> str:
        own = levels[level]

        def number(n: int) -> str:
            each = levels.get(n, NOTHING)
            style = get(each, "num-format").partition(",")[0][:9]
            if not style or n not in self.reached:
                return ""
            style = "1" if get(own, "is-legal") == "true" else style
            return numeral(self.reached[n], style, repeats=get(each, "num-letter-sync") == "true")

        # LibreOffice adds a whole pattern, as in "%1%(%2%)", which the standard cannot express.
        if pattern := get(own, "num-list-format")[:200]:
            return re.sub(r"%(\d+)%", lambda found: number(int(found[1])), pattern).strip()
        shown = range(max(level - whole(get(own, "display-levels"), 1), 0) + 1, level + 1)
        numbers = ".".join(filter(None, map(number, shown)))
        return (get(own, "num-prefix")[:200] + numbers + get(own, "num-suffix")[:200]).strip()
