"""JSON: shown as it was written, and a table too where it holds a list of records."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lucy.documents.reading.limits import MB, Unreadable
from lucy.documents.reading.parts import Part, Source
from lucy.documents.reading.plain import Text, read_plain
from lucy.documents.reading.tables.grid import MOST_COLUMNS, STORED, TOO_WIDE, Allowance, Grid, Row
from lucy.documents.reading.tables.layout import Layout
from lucy.documents.reading.tables.sheet import MOST_CHARACTERS_SHOWN, MOST_ROWS_SHOWN, Sheet
from lucy.documents.reading.tables.typed import write_typed
from lucy.documents.reading.tables.view import View

LARGEST_DOCUMENT = 100 * MB
"""One JSON value is held whole as text. JSON Lines are not."""
LONGEST_RECORD = 10 * MB
_DEEPEST_LIST = 4
_SPACE = re.compile(r"\s*")
_OPENS_RECORDS = re.compile(r"\[\s*\{")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Number(str):
    """With the digits that were written, which a float would change."""


_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=str)


@dataclass
class Records:
    grid: Grid
    key: str = ""
    """Where in the document the list is."""
    span: range = range(0)
    columns: dict[str, int] = field(default_factory=dict)
    count: int = 0

    @property
    def is_large(self) -> bool:
        return self.count > MOST_ROWS_SHOWN or len(self.span) > MOST_CHARACTERS_SHOWN

    def add(self, record: Any) -> None:
        if not isinstance(record, dict):
            raise ValueError("not a record")
        self.count += 1
        cells: dict[int, str] = {}
        self._flatten(record, "", cells)
        if cells:
            self.grid.add(self.count, cells)

    def _flatten(self, record: dict[str, Any], path: str, cells: dict[int, str]) -> None:
        for key, value in record.items():
            if type(value) is dict:
                self._flatten(value, f"{path}{key}.", cells)
                continue
            name = path + key
            while (at := self.columns.setdefault(name, len(self.columns))) in cells:
                name += " 2"  # As with both "a.b" and "a": {"b"}.
            if at >= MOST_COLUMNS:
                raise Unreadable(TOO_WIDE)
            if type(value) is Number:
                cells[at] = STORED + value
            elif value is not None and (
                text := value.strip() if type(value) is str else _json(value)
            ):
                cells[at] = text if text.isascii() else _encodable(text)


def _json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_json(key)}: {_json(each)}' for key, each in value.items())}}}"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def _encodable(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)


def read_json(source: Source) -> Iterator[Part]:
    text = Text.of(source.path)
    try:
        document, found = _lists(source, text)
        parts = list(_parts(source, text, document, found))
    except (ValueError, RecursionError):
        parts = list(read_plain(source))
    except Unreadable as error:
        parts = [f"[It is given as text only, with no table. {error}]", *read_plain(source)]
    yield from parts


def _lists(source: Source, text: Text) -> tuple[str, list[Records]]:
    """The document, unless it is JSON Lines, and the lists of records in it."""
    allowance, size = Allowance(), source.path.stat().st_size
    with text.open() as file:
        lines = filter(str.strip, iter(lambda: file.readline(LONGEST_RECORD), ""))
        first, second = next(lines, ""), next(lines, "")
        is_lines = first.rstrip().endswith("}") and second.lstrip().startswith("{")
        if first.lstrip().startswith("{") and (
            is_lines or not source.name.lower().endswith("json")
        ):
            records = Records(Grid(source.new_file(), allowance), span=range(size))
            for line in (line for some in ((first, second), lines) for line in some if line):
                records.add(_DECODER.decode(line))
            return "", [records]
    if size > LARGEST_DOCUMENT:
        raise Unreadable(f"It is over {LARGEST_DOCUMENT // MB} MB. Send it as JSON Lines or CSV.")
    with text.open() as file:
        walk = Walk(file.read(), source, allowance)
    return walk.document, walk.lists()


class Walk:
    """Takes a document's lists a record at a time. Parsed whole, it is ten times its size."""

    def __init__(self, document: str, source: Source, allowance: Allowance) -> None:
        self.document, self._source, self._allowance = document, source, allowance
        self._at = 0
        self._found: list[Records] = []

    def lists(self) -> list[Records]:
        self._value(())
        if self._next():
            raise ValueError("more follows its end")
        return self._found

    def _next(self) -> str:
        self._at = space.end() if (space := _SPACE.match(self.document, self._at)) else self._at
        return self.document[self._at : self._at + 1]

    def _pass(self, marks: str) -> str:
        if not (mark := self._next()) or mark not in marks:
            raise ValueError(f"one of {marks} is missing")
        self._at += 1
        return mark

    def _decode(self) -> Any:
        self._next()
        value, self._at = _DECODER.raw_decode(self.document, self._at)
        return value

    def _value(self, path: tuple[str, ...]) -> None:
        if self._next() == "{" and len(path) < _DEEPEST_LIST:
            self._pass("{")
            mark = self._pass("}") if self._next() == "}" else ","
            while mark == ",":
                key = str(self._decode())
                self._pass(":")
                self._value((*path, key))
                mark = self._pass(",}")
        elif _OPENS_RECORDS.match(self.document, self._at):
            self._list(_encodable(".".join(path)))
        else:
            self._decode()

    def _list(self, key: str) -> None:
        records = Records(Grid(self._source.new_file(), self._allowance), key)
        start, is_records, mark = self._at, True, self._pass("[")
        while mark != "]":
            if is_records := isinstance(record := self._decode(), dict) and is_records:
                records.add(record)
            mark = self._pass(",]")
        records.span = range(start, self._at)
        # Of small lists, it matters only whether there is more than one.
        if is_records and (len(self._found) < 2 or records.is_large):
            self._found.append(records)


def _parts(source: Source, text: Text, document: str, found: list[Records]) -> Iterator[Part]:
    large = [each for each in found if each.is_large and each.columns]
    if not large:
        yield from read_plain(source)
    else:
        yield from text.remarks
        yield from _around(document, large)
    for records in large or (found if len(found) == 1 else []):
        records.grid.flush()
        if not records.grid.height:
            continue
        sheet = Sheet(records.key if len(large) > 1 else "", records.grid)
        names = Row(0, {at: _encodable(name) for name, at in records.columns.items()})
        layout = Layout(records.grid.numbers, (), [names], records.grid.numbers)
        typed = write_typed(sheet, layout, source.new_file())
        if records.key:
            yield f"[The table is of the records under {records.key!r}]"
        if typed.totals and not large:
            yield f"[Records that are totals, which the table leaves out: {len(typed.totals)}]"
        view = View(sheet, layout, typed, is_large=True)
        yield from view.lines() if large else (f"[{remark}]" for remark in typed.remarks)
        records.grid.path.unlink()
        yield typed.table


def _around(document: str, lists: list[Records]) -> Iterator[str]:
    """Whatever else the document holds."""
    if lists[0].key:
        pieces: list[str] = []
        start = 0
        for each in lists:
            pieces += document[start : each.span.start], f"[{each.count:,} records, given below]"
            start = each.span.stop
        rest = "".join([*pieces, document[start:]]).strip()
        yield rest[:MOST_CHARACTERS_SHOWN]
        if len(rest) > MOST_CHARACTERS_SHOWN:
            yield f"[cut: of what is in no table, {MOST_CHARACTERS_SHOWN:,} characters are shown]"
