"""Excel 2003's XML, which accounting programs still export under the name of an XLS."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from lxml import etree

from lucy.documents.reading.limits import Unreadable, parsing
from lucy.documents.reading.package import Element
from lucy.documents.reading.parts import Part, Source
from lucy.documents.reading.plain import read_plain
from lucy.documents.reading.tables.grid import MOST_WORKBOOK_CELLS, Allowance, Grid
from lucy.documents.reading.tables.number_formats import NumberFormat
from lucy.documents.reading.tables.sheet import (
    MOST_SHEETS,
    TOO_MANY_SHEETS,
    Place,
    Run,
    Sheet,
    Span,
    marked,
    not_calculated,
    printed,
)
from lucy.documents.reading.tables.shown import workbook_parts
from lucy.documents.reading.tables.styles import PLAIN, Style

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_EXCEL = "{urn:schemas-microsoft-com:office:excel}"
# The formats that have a name in place of a code.
_NAMED = {
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Currency": "#,##0.00",
    "Euro Currency": '"€"#,##0.00',
    "Percent": "0.00%",
    **dict.fromkeys(("General Number", "Scientific", "Yes/No", "True/False", "On/Off"), "General"),
    **dict.fromkeys(("General Date", "Long Date", "Medium Date", "Short Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), "h:mm"),
}
_HEIGHTS = {"Sup": 1, "Sub": -1}
_DAY_0, _MARCH_1900 = map(datetime.fromisoformat, ("1899-12-30", "1900-03-01"))
_DAY_0_OF_MACS = datetime.fromisoformat("1904-01-01")
_DATE = NumberFormat("yyyy-mm-dd")
_WIDEST = 16_384


def read_xml_2003(source: Source) -> Iterator[Part]:
    with parsing("an Excel 2003 workbook"):
        try:
            parts = list(workbook_parts(_sheets(source)))
        except etree.XMLSyntaxError:  # Exporters paste text in unescaped.
            parts = ["[It is not well formed, so it is given as text only]", *read_plain(source)]
    yield from parts


def _sheets(source: Source) -> Iterator[Sheet]:
    styles: dict[str | None, Style] = {}
    allowance, count, number = Allowance(MOST_WORKBOOK_CELLS), 0, 0
    sheet, columns = Sheet("", Grid(source.new_file(), allowance)), list[str | None]()
    tags = [_SS + tag for tag in ("Style", "Column", "Row", "Worksheet")]
    for _, each in etree.iterparse(
        source.path, tag=tags, resolve_entities=False, remove_comments=True
    ):
        match etree.QName(each).localname:
            case "Style":
                styles[_stated(each, "ID")] = _style(each, styles)
            case "Column":
                _note_column(sheet, each, columns)
            case "Row":
                number = _take_row(sheet, each, number, styles, columns)
            case _:
                if (count := count + 1) > MOST_SHEETS:
                    raise Unreadable(TOO_MANY_SHEETS)
                sheet.name = _stated(each, "Name") or "?"
                sheet.is_hidden = "Hidden" in each.findtext("{*}WorksheetOptions/{*}Visible", "")
                margins = each.iterfind("{*}WorksheetOptions/{*}PageSetup/*")
                sheet.remarks += printed(margin.get(f"{_EXCEL}Data", "") for margin in margins)
                yield sheet
                sheet, columns, number = Sheet("", Grid(source.new_file(), allowance)), [], 0
        each.clear()
        while (parent := each.getparent()) is not None and each.getprevious() is not None:
            del parent[0]
    if not count:
        raise ValueError("it has no sheets")


def _stated(element: Element, name: str) -> str | None:
    return element.get(_SS + name) or element.get(name)


def _number(element: Element, name: str) -> int:
    return int(_stated(element, name) or 0)


def _style(element: Element, styles: dict[str | None, Style]) -> Style:
    style = styles.get(_stated(element, "Parent"), PLAIN)
    if (found := element.find(f"{_SS}NumberFormat")) is not None:
        code = _stated(found, "Format") or ""
        style = Style(NumberFormat(_NAMED.get(code, code)), style.is_struck)
    if (font := element.find(f"{_SS}Font")) is not None:
        style = Style(style.format, _stated(font, "StrikeThrough") == "1")
    return style


def _note_column(sheet: Sheet, column: Element, styles: list[str | None]) -> None:
    """`styles` gains the name of each column's style, as far as this one reaches."""
    start = max(_number(column, "Index") - 1, len(styles))
    if (stop := start + _number(column, "Span") + 1) > _WIDEST:
        raise ValueError("a column is past Excel's last")
    styles += [None] * (start - len(styles)) + [_stated(column, "StyleID")] * (stop - start)
    if _stated(column, "Hidden") == "1":
        sheet.hidden_columns.append(range(start, stop))


def _take_row(
    sheet: Sheet,
    row: Element,
    above: int,
    styles: dict[str | None, Style],
    columns: list[str | None],
) -> int:
    """Returns the number of the last row that it stands for."""
    number, count = max(_number(row, "Index"), above + 1), _number(row, "Span") + 1
    if _stated(row, "Hidden") == "1":
        sheet.hide_rows(number, count)
    cells, at, usual = {}, 0, _stated(row, "StyleID")
    for cell in row.iterchildren(f"{_SS}Cell"):
        at = max(_number(cell, "Index") - 1, at)
        name = _stated(cell, "StyleID") or usual or next(iter(columns[at : at + 1]), None)
        if value := _value(sheet, cell, styles.get(name, PLAIN), (number, at)):
            cells[at] = value
        across, down = _number(cell, "MergeAcross") + 1, _number(cell, "MergeDown") + 1
        if across * down > 1:
            sheet.merged.append(Span(range(number, number + down), range(at, at + across)))
        at += across
    if cells:
        sheet.grid.add(number, cells)
    return number + count - 1


def _value(sheet: Sheet, cell: Element, style: Style, place: Place) -> str:
    if link := _stated(cell, "HRef"):
        sheet.links[place] = link
    for note in cell.iterchildren(f"{_SS}Comment"):
        sheet.comment(place, _stated(note, "Author") or "", marked(_runs(note, False, 0)))
    data = next(cell.iterchildren(f"{_SS}Data"), None)
    if data is None or not (data.text or len(data)):
        formula = (
            _stated(cell, "Formula") if data is None or _stated(data, "Type") != "String" else ""
        )
        return style.text(not_calculated(formula.removeprefix("="))) if formula else ""
    stored = (data.text or "").strip()
    with suppress(ValueError):  # Exporters give a type to cells that are not of it.
        match _stated(data, "Type"):
            case "Number" if math.isfinite(float(stored)):
                return style.number(stored, sheet, place)
            case "DateTime":
                return _moment(stored, style, sheet, place)
            case "Boolean":
                return style.text("TRUE" if int(stored) else "FALSE")
    return marked(_runs(data, style.is_struck, 0))


def _moment(stored: str, style: Style, sheet: Sheet, place: Place) -> str:
    """As the count of days that Excel keeps, since a time and a duration are written as dates."""
    moment = datetime.fromisoformat(stored).replace(tzinfo=None)
    days = (moment - _DAY_0) / timedelta(days=1) - (_DAY_0 < moment < _MARCH_1900)
    style = style if style.format.clock else replace(style, format=_DATE)
    if moment.year == _DAY_0_OF_MACS.year and not {"y", "d"} & set(style.format.clock):
        days = (moment - _DAY_0_OF_MACS) / timedelta(days=1)
    return style.number(repr(days), sheet, place)


def _runs(element: Element, is_struck: bool, height: int) -> Iterator[Run]:
    tag = str(element.tag).rpartition("}")[2]
    font = is_struck or tag == "S", _HEIGHTS.get(tag, height)
    yield Run(element.text or "", *font)
    for child in element:
        yield from _runs(child, *font)
        yield Run(child.tail or "", *font)
