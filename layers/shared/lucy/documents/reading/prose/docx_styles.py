"""What Word's styles and lists make of a paragraph or a run."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from lucy.documents.reading.package import NOTHING, Element
from lucy.documents.reading.prose.elements import child, children, first, get, is_on, name, val
from lucy.documents.reading.prose.marks import Marks
from lucy.documents.reading.prose.numerals import numeral, whole
from lucy.documents.reading.prose.symbols import bullet

_LONGEST_LINEAGE = 50
_LEAST_SHIFT = 4  # Half-points. Less only lines text up.
_LEVELS = 9
_MARKING = frozenset(("strike", "dstrike", "vanish", "vertAlign", "position"))
_NUMERALS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "ordinal": "1st",
    "russianLower": "а",
    "russianUpper": "А",
    "ganada": "가",
    "ideographTraditional": "甲",
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①"),
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一"),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), "一"),
}
Settings = dict[str, Element]


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {get(each, "styleId"): each for each in children(root, "style")}
        self.lineage = cache(self._lineage)
        self.has_marks = cache(self._has_marks)
        self._of_runs = cache(self._run_settings)

    def _lineage(self, key: str) -> list[Element]:
        """A style, then those that it is based on."""
        found: list[Element] = []
        while key in self._styles and len(found) < _LONGEST_LINEAGE:
            found.append(self._styles[key])
            key = val(found[-1], "basedOn")
        return found

    def setting(self, settings: Element, *path: str) -> str:
        """A paragraph's own setting, or else its style's."""
        inherited = (val(style, "pPr", *path) for style in self.lineage(val(settings, "pStyle")))
        return val(settings, *path) or next(filter(None, inherited), "")

    def heading_level(self, settings: Element) -> int:
        if level := self.setting(settings, "outlineLvl"):
            return (whole(level) + 1) % 10  # Level 9 is body text.
        for style in self.lineage(val(settings, "pStyle"))[:1]:
            if found := re.fullmatch(r"heading (\d)|title", val(style, "name").lower()):
                return whole(found[1], 1)
        return 0

    def _run_settings(self, key: str) -> Settings:
        oldest_first = reversed(self.lineage(key))
        return {name(each): each for style in oldest_first for each in child(style, "rPr")}

    def _has_marks(self, key: str) -> bool:
        return any(first(style, *_MARKING) is not NOTHING for style in self.lineage(key))

    def in_table(self, key: str, regions: Collection[str], marks: Marks) -> Marks:
        """The marks that a table's style gives a cell in some regions, such as its last row."""
        for style in reversed(self.lineage(key)):
            special = (x for x in children(style, "tblStylePr") if get(x, "type") in regions)
            for each in (style, *special):
                marks, _ = self.look(child(each, "rPr"), "", marks)
        return marks

    def look(self, settings: Element, paragraph_style: str, marks: Marks) -> tuple[Marks, str]:
        """A run's marks and its font."""
        own = {name(each): each for each in settings}
        outer = self._of_runs(paragraph_style)
        inner = self._of_runs(get(own.get("rStyle", NOTHING), "val"))
        merged = outer | inner | own
        font = get(merged.get("rFonts", NOTHING), "ascii")
        if _MARKING.isdisjoint(merged):
            return marks, font

        def is_set(switch: str) -> bool:
            if switch in own or switch not in merged:
                return is_on(own.get(switch, NOTHING))
            # Two styles that both set a switch cancel out (ECMA-376, 17.7.3).
            return is_on(outer.get(switch, NOTHING)) != is_on(inner.get(switch, NOTHING))

        shift = whole(get(merged.get("position", NOTHING), "val"))
        height = {"superscript": 1, "subscript": -1}.get(
            get(merged.get("vertAlign", NOTHING), "val"),
            (shift >= _LEAST_SHIFT) - (shift <= -_LEAST_SHIFT),
        )
        is_inherited = marks.struck and "strike" not in own
        struck = is_inherited or is_set("strike") or is_set("dstrike")
        hidden = marks.hidden or is_set("vanish")
        return marks._replace(struck=struck, hidden=hidden, height=height), font


class Lists:
    """Counts paragraphs as Word does: lists with the same definition share their count."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {get(each, "numId"): each for each in children(root, "num")}
        self._definitions = {
            get(each, "abstractNumId"): each for each in children(root, "abstractNum")
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()
        self._levels = cache(self._find_levels)

    def count(self, settings: Element) -> tuple[int, str]:
        """A paragraph's level and its label, which is "" outside a list."""
        key = self._styles.setting(settings, "numPr", "numId")
        definition, levels, restarts = self._levels(key)
        depth = self._depth(settings, levels)
        if depth not in levels:
            return 0, ""
        counts = self._counts[definition]
        for upper in range(depth + 1):
            start = restarts.get(upper, whole(val(levels.get(upper, NOTHING), "start")))
            restarts_here = upper == depth and upper in restarts
            if upper not in counts or (restarts_here and (key, upper) not in self._restarted):
                counts[upper] = start
                self._restarted.add((key, upper))
            elif upper == depth:
                counts[upper] += 1
        for lower in range(depth + 1, _LEVELS):
            if depth < whole(val(levels.get(lower, NOTHING), "lvlRestart"), lower):
                counts.pop(lower, None)
        return depth, _label(levels, depth, counts)

    def _depth(self, settings: Element, levels: dict[int, Element]) -> int:
        if own := val(settings, "numPr", "ilvl"):
            return whole(own)
        by_style = {val(level, "pStyle"): depth for depth, level in levels.items()}
        for style in self._styles.lineage(val(settings, "pStyle")):
            if (key := get(style, "styleId")) in by_style:
                return by_style[key]
        return whole(self._styles.setting(settings, "numPr", "ilvl"))

    def _find_levels(self, key: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """A list's definition, its levels, and the counts at which it restarts them."""
        own = self._lists.get(key, NOTHING)
        definition = val(own, "abstractNumId")
        link = val(self._definitions.get(definition, NOTHING), "numStyleLink")
        for style in self._styles.lineage(link)[:1]:
            linked = self._lists.get(val(style, "pPr", "numPr", "numId"), NOTHING)
            definition = val(linked, "abstractNumId")
        defined = children(self._definitions.get(definition, NOTHING), "lvl")
        levels, restarts = {whole(get(each, "ilvl")): each for each in defined}, {}
        for override in children(own, "lvlOverride"):
            depth = whole(get(override, "ilvl"))
            if (level := child(override, "lvl")) is not NOTHING:
                levels[depth] = level
            if start := val(override, "startOverride"):
                restarts[depth] = whole(start)
        return definition, {n: each for n, each in levels.items() if 0 <= n < _LEVELS}, restarts


def _label(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    level = levels[depth]
    pattern = val(level, "lvlText")[:200]
    if val(level, "numFmt") == "bullet":
        return bullet(pattern, get(child(level, "rPr", "rFonts"), "ascii"))

    def number(found: re.Match[str]) -> str:
        which = int(found[1]) - 1
        form = first(levels.get(which, NOTHING), "numFmt")
        if get(form, "val") == "none" or which not in counts:
            return ""
        style = _NUMERALS.get(get(form, "val")) or get(form, "format").partition(",")[0][:9]
        is_legal = is_on(child(level, "isLgl")) and style != "01"
        return numeral(counts[which], "1" if is_legal else style, repeats=True)

    return re.sub(r"%([1-9])", number, pattern).strip()
