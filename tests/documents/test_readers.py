"""Bytes into text, for files as people save them."""

import base64
import io
import random
import zipfile
from datetime import date

import docx
import openpyxl
import pypdf
import pytest
from PIL import Image
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from lucy.documents.reading import Unreadable, clean_table, read_image, read_text

CLEAN = "id,vendor,amount\n007,Müller,1234.50\n012,Acme,-20.25\n"


def saved(save, *more):
    save(out := io.BytesIO(), *more)
    return out.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def pdf(*pages, password=None):
    writer = pypdf.PdfWriter()
    font = DictionaryObject({NameObject("/BaseFont"): NameObject("/Helvetica")})
    font[NameObject("/Subtype")] = NameObject("/Type1")
    for words in pages:
        page, drawing = writer.add_blank_page(200, 200), ContentStream(None, writer)
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        drawing.set_data(f"BT /F 12 Tf ({words}) Tj ET".encode())
        page.replace_contents(drawing)
    if password is not None:
        writer.encrypt(password, "owner")
    return saved(writer.write)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,,1214.25\n",
        CLEAN.replace("1234", "１２３４"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "Spend, 2024\n\nid;vendor;amount\n007;Müller;1.234,50\n;;\n012;Acme;-20,25\n",
        "sep=;\nid;vendor;amount;\n007;Müller;1\xa0234,50;\n012;Acme;−20,25;\n",
        ',Spend,,\n,id, vendor ,amount\n,007,Müller,"1,234.50"\n\n,012,Acme,(20.25)',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert clean_table("spend.CSV", text.encode()).decode() == CLEAN


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("a;n\nx;1.234\ny;5,5", "a,n\nx,1234\ny,5.5\n"),
        ("a;n\nx;1.234\ny;5.5", "a,n\nx,1.234\ny,5.5\n"),
        ("a;n\nx;1.234\ny;5", "a,n [ambiguous]\nx,1.234\ny,5\n"),
        ("a;n\nx;€5,50\ny;€7", "a,n (€)\nx,5.50\ny,7\n"),
        ("a;n\nx;€5\ny;$7", "a,n\nx,5 €\ny,7 $\n"),
        ("a,n\n,$\nx,1", "a,n ($)\nx,1\n"),
        ("a,n\nBP,1\nEni,2\nTotal,7", "a,n\nBP,1\nEni,2\nTotal,7\n"),
        ("n\n12,50\n3,25", "n\n12.50\n3.25\n"),
        ("a,ip\nx,192.168.100.200", "a,ip\nx,192.168.100.200\n"),
        (",n\nx,1\ny,2", ",n\nx,1\ny,2\n"),
    ],
)
def test_a_number_is_rewritten_only_when_its_column_settles_it(text, clean):
    assert clean_table("a.csv", text.encode()).decode() == clean


def test_an_ambiguous_number_is_pointed_out_and_a_title_is_kept():
    text = read_text("a.csv", b"In thousands\na;n\nx;1.234\n")
    assert "'1.234' in row 3 of column 'n' may be 1.234 or 1234" in text
    assert "[Above the header: In thousands]" in text
    assert "day or the month first" in read_text("a.csv", b"on,n\n01/02/2024,1")


def test_a_workbook_keeps_its_ids_dates_and_exact_numbers():
    book = workbook(
        ["Spend"], [], ["ref", "on", "n"], [7, date(2024, 3, 1), 1.234], ["012", None, "=C4"]
    )
    book.active["A4"].number_format = "000"
    clean = b"ref,on,n\n007,2024-03-01,1.234\n012,,[not calculated: =C4]\n"
    assert clean_table("a.xlsx", saved(book.save)) == clean

    book.create_sheet("More").append(["x"])
    assert "[Sheet: More]\nx" in read_text("a.xlsx", saved(book.save))
    assert clean_table("a.xlsx", saved(book.save)) is None


def test_a_document_keeps_its_order():
    document = docx.Document()
    document.add_heading("Plan", 2)
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Ann", "Friday"
    document.add_paragraph("Ship", "List Bullet")
    assert read_text("a.docx", saved(document.save)) == "## Plan\nAnn | Friday\n- Ship"


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_is_read_by_page(password):
    text = read_text("a.pdf", pdf("Total 12", "", password=password))
    assert text == "[Page 1]\nTotal 12\n[Page 2]\n[no text: blank, or a scan]"


def bomb():
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(51 * 2**20))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.csv", lambda: CLEAN.encode("cp1252"), r"not UTF-8 text \(line 2\)"),
        ("a.csv", lambda: b'a,b\n"x,1\ny,2\n', "quotes"),
        ("a.txt", lambda: b"", "empty"),
        ("a.bin", lambda: b"\0\1", "binary"),
        ("a.xls", lambda: b"x", "XLSX"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0", "password"),
        ("a.xlsx", lambda: b"a,b", "damaged"),
        ("a.xlsx", bomb, "Unpacked"),
        ("a.docx", bomb, "Unpacked"),
        ("a.pdf", lambda: pdf("x" * 6 * 2**20), "Unpacked"),
        ("a.pdf", lambda: pdf("x", password="p"), "password"),
        ("a.pdf", lambda: pdf(""), "scan"),
        ("a.pdf", lambda: b"%PDF-1.7 oops", "damaged"),
    ],
)
def test_a_refusal_names_its_cause(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read_text(name, make())


def test_endless_text_is_cut_with_a_mark():
    assert read_text("a.log", b"x" * 1_000_001).endswith("characters of a file are read]")


def test_a_large_image_is_shrunk_to_the_stated_size():
    noise = Image.frombytes("L", (2000, 1000), random.Random(0).randbytes(2_000_000))
    sent = base64.b64decode(read_image(saved(noise.save, "png")).partition(",")[2])
    assert len(sent) <= 400_000
    assert Image.open(io.BytesIO(sent)).width <= 1568
