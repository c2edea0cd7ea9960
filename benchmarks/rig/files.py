"""Files of any size in each format, as the usual libraries save them."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx
import xlwt
from openpyxl.cell import WriteOnlyCell
from PIL import Image, ImageDraw
from pptx.util import Emu

from lucy.documents.writing.reports import as_pdf

HEADER = [
    "order",
    "day",
    "customer",
    "region",
    "product",
    "units",
    "price",
    "total",
    "rate",
    "note",
]
SENTENCE = "The depot shipped {} pallets in the week, and the rest followed by road."
_ODF = " ".join(
    f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
    for each in ("office", "table", "text")
)


def _rows(count: int) -> Iterator[list[Any]]:
    for n in range(count):
        day, price = date(2025, 1, 1) + timedelta(n % 365), n % 9_973 / 100
        names = [f"Customer {n % 977}", f"Region {n % 7}", f"Product {n % 131}"]
        yield [f"ORD-{n}", day, *names, n % 9, price, round(price * (n % 9), 2), n % 40 / 100, "ok"]


def _texts(count: int) -> list[list[str]]:
    return [HEADER, *(list(map(str, row)) for row in _rows(count))]


def _csv(count: int) -> str:
    return "".join(",".join(row) + "\n" for row in _texts(count))


def xlsx(path: Path, rows: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.append(HEADER)
    for row in _rows(rows):
        cells = [WriteOnlyCell(sheet, value) for value in row]
        cells[6].number_format = cells[7].number_format = '"$"#,##0.00'
        cells[8].number_format = "0%"
        sheet.append(cells)
    book.save(path)


def _xls(path: Path, rows: int) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Orders")
    for y, row in enumerate([HEADER, *_rows(rows)]):
        for x, value in enumerate(row):
            sheet.write(y, x, value)
    book.save(path)


def _open_document(path: Path, kind: str, body: str) -> None:
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        whole = f"<office:document-content {_ODF}>{content}</office:document-content>"
        archive.writestr("content.xml", whole)


def _open_table(rows: int) -> str:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = ("".join(map(cell.format, row)) for row in _texts(rows))
    inside = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    return f'<table:table table:name="Orders">{inside}</table:table>'


def _sections(count: int, prose: str, table: str) -> str:
    return "".join(prose.format(SENTENCE.format(n)) * 5 + table for n in range(count))


def _table(row: str, cell: str) -> str:
    return "".join(row.format("".join(map(cell.format, each))) for each in _texts(3))


def _html(sections: int) -> str:
    return _sections(
        sections, "<p>{}</p>", f"<table>{_table('<tr>{}</tr>', '<td>{}</td>')}</table>"
    )


def _rtf(path: Path, sections: int) -> None:
    edges = "".join(rf"\cellx{900 * (x + 1)}" for x in range(len(HEADER)))
    table = _table(rf"\trowd{edges} {{}}\row ", r"\intbl {}\cell ")
    path.write_text(r"{\rtf1\ansi " + _sections(sections, r"\pard {}\par ", table) + "}")


def _docx(path: Path, sections: int) -> None:
    document = docx.Document()
    for n in range(sections):
        for _ in range(5):
            document.add_paragraph(SENTENCE.format(n), "List Number")
        for row, texts in zip(document.add_table(4, len(HEADER)).rows, _texts(3), strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    document.save(str(path))


def _pptx(path: Path, slides: int) -> None:
    show = pptx.Presentation()
    for n in range(slides):
        box = show.slides.add_slide(show.slide_layouts[6]).shapes.add_textbox(*[Emu(9)] * 4)
        box.text_frame.text = "\n".join([SENTENCE.format(n)] * 5)
    show.save(str(path))


def _pdf(path: Path, sections: int) -> None:
    table = _table("|{}\n", "{}|").replace("\n", "\n" + "|-" * len(HEADER) + "|\n", 1) + "\n"
    path.write_bytes(as_pdf("Orders", _sections(sections, "{}\n\n", table)).content)


def _eml(path: Path, sections: int) -> None:
    mail = EmailMessage()
    mail["Subject"] = "Orders"
    mail.set_content(_html(sections), "html")
    mail.add_attachment(_csv(50 * sections), "csv", filename="orders.csv")
    path.write_bytes(bytes(mail))


def _zip(path: Path, members: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(members):
            archive.writestr(f"{n}.csv", _csv(500))


def _png(path: Path, screens: int) -> None:
    image = Image.new("RGB", (1_200, 1_600 * screens), "white")
    for y in range(0, image.height, 24):
        ImageDraw.Draw(image).text((20, y), SENTENCE.format(y), "black", font_size=14)
    image.save(out := io.BytesIO(), "png")
    path.write_bytes(out.getvalue())


def _records(rows: int) -> str:
    return json.dumps([dict(zip(HEADER, row, strict=True)) for row in _rows(rows)], default=str)


USUAL: dict[str, tuple[Callable[[Path, int], object], int]] = {
    "csv": (lambda path, rows: path.write_text(_csv(rows)), 20_000),
    "json": (lambda path, rows: path.write_text(_records(rows)), 5_000),
    "xlsx": (xlsx, 5_000),
    "xls": (_xls, 2_000),
    "ods": (lambda path, rows: _open_document(path, "spreadsheet", _open_table(rows)), 2_000),
    "docx": (_docx, 30),
    "odt": (
        lambda path, n: _open_document(
            path, "text", _sections(n, "<text:p>{}</text:p>", _open_table(3))
        ),
        30,
    ),
    "pptx": (_pptx, 30),
    "rtf": (_rtf, 30),
    "html": (lambda path, sections: path.write_text(_html(sections)), 30),
    "eml": (_eml, 30),
    "pdf": (_pdf, 12),
    "zip": (_zip, 8),
    "png": (_png, 2),
    "log": (lambda path, lines: path.write_text(f"{SENTENCE}\n" * lines), 1_000),
}
"""By ending, what makes such a file, and its usual size in that maker's own unit."""
