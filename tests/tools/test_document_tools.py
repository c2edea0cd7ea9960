import csv
import io
import subprocess
import sys

import openpyxl
import pypdf
import pytest
from PIL import Image, ImageColor

from lucy.documents.writing import charts
from world.model import use
from world.office import MODEL_KEY

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"]
TOKEN = "ghp_" + "a8Kq2LmZ9xT4vB7nC1dE5fG3hJ6kP0rS"


def make(office, tool, **arguments):
    """What the model is told, and the files in the thread by name."""
    office.model.script = use(f"make_{tool}", arguments)
    replies = office.slack.replies(office.ask("put it in a file"))
    files = [file for reply in replies for file in reply.get("files", [])]
    contents = {file["name"]: office.slack.download(file["id"]) for file in files}
    assert len(contents) == len(files)
    return office.model.asked[-1].results[-1], contents


def sheet(office, columns, rows):
    _, files = make(office, "spreadsheet", name="a.xlsx", columns=columns, rows=rows)
    return openpyxl.load_workbook(io.BytesIO(files["a.xlsx"])).active


def pdf(office, markdown):
    told, files = make(office, "pdf", name="a", title="Review", markdown=markdown)
    return told, pypdf.PdfReader(io.BytesIO(files["a.pdf"]), strict=True).pages


def plot(kind, values, labels=None):
    labels = labels or [f"n{index}" for index in range(len(values))]
    return {
        "name": "a",
        "title": "From $5 to $9",
        "kind": kind,
        "labels": labels,
        "series": [{"values": values}],
    }


def chart(office, *what):
    return Image.open(io.BytesIO(make(office, "chart", **plot(*what))[1]["a.png"]))


def area(image, colour=0):
    counts = {rgb: count for count, rgb in image.getcolors(1 << 20)}
    return counts.get(ImageColor.getrgb(charts.COLOURS[colour]), 0)


def test_text_in_a_workbook_stays_text(office):
    texts = [*FORMULAS, "#N/A", "007"]
    cells = sheet(office, ["=A2"], [[text] for text in texts])["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(t, "s") for t in ["=A2", *texts]]


def test_numbers_in_a_workbook_get_formats_that_fit(office):
    row = [2026, 48211, 12000, -1234.5, 12345678901234567, True, None, "東京\x00\x1b" * 9]
    made = sheet(office, ["Year", "Order id", "Seats", "Spend", *"abcd"], [row])
    assert [cell.value for cell in made[2]] == [*row[:4], str(row[4]), True, None, "東京" * 9]
    assert [cell.number_format for cell in made[2][:4]] == ["0", "0", "#,##0", "#,##0.00"]
    assert (made.freeze_panes, made["A1"].font.bold) == ("A2", True)
    assert made.column_dimensions["H"].width > 36


def test_a_csv_disarms_formulas_and_keeps_negative_numbers(office):
    values = [*FORMULAS, "a;=1+1", -5, "-5.5", 0.1 + 0.2, 'Яндекс, "東京"']
    rows = [[value] for value in values]
    told, files = make(office, "spreadsheet", name="a.CSV", columns=["x"], rows=rows)
    assert "Given an apostrophe" in told
    assert files["a.csv"].startswith(b"\xef\xbb\xbfx\r\n")
    _, *read = (cell for [cell] in csv.reader(io.StringIO(files["a.csv"].decode("utf-8-sig"))))
    assert all(cell.startswith("'") for cell in read[: len(FORMULAS)])
    assert read[len(FORMULAS) :] == ["a;'=1+1", "-5", "-5.5", "0.30000000000000004", values[-1]]


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("../../up/отчёт.csv", "отчёт.csv"),
        ("<!here>\u202e.exe", "here_.exe.xlsx"),
        ("..", "file.xlsx"),
    ],
)
def test_a_files_name_is_made_safe(office, wanted, name):
    assert list(make(office, "spreadsheet", name=wanted, columns=["x"], rows=[])[1]) == [name]


@pytest.mark.parametrize("text", [TOKEN, f"{MODEL_KEY[:9]}\x00{MODEL_KEY[9:]}"])
@pytest.mark.parametrize("tool", ["spreadsheet", "pdf", "chart", "name"])
def test_no_file_is_made_with_a_credential_or_its_mask(office, tool, text):
    arguments = {
        "spreadsheet": {"name": "a", "columns": ["x"], "rows": [[text]]},
        "pdf": {"name": "a", "title": "A", "markdown": text},
        "chart": {"name": "a", "title": "A", "kind": "bar", "labels": [text]},
        "name": {"name": text, "columns": ["x"], "rows": []},
    }[tool] | ({"series": [{"values": [1]}]} if tool == "chart" else {})
    told, files = make(office, tool.replace("name", "spreadsheet"), **arguments)
    assert ("would hold a credential" in told, files) == (True, {})


def test_the_model_is_told_what_was_taken_out_of_a_file(office):
    told, _ = pdf(office, "12\x0034")
    assert "Control characters were left out" in told
    assert "Say so" not in pdf(office, "5*8*2")[0]


def test_a_pdf_prints_every_block_and_many_scripts(office):
    words = ["Привет", "Καλημέρα", "你好世界", "こんにちは", "안녕하세요", "office", "x = 1"]
    told, [page] = pdf(office, "# {}\n- {}\n\n3. {}\n\n> {}\n\n{} **{}**\n```\n{}".format(*words))
    assert [word for word in [*words, "3.", "1 / 1"] if word not in page.extract_text()] == []
    assert "No font" not in told


def test_a_long_table_repeats_its_header_and_loses_no_row(office):
    rows = "".join(f"| v{n}x | {n} |\n" for n in range(100))
    texts = [page.extract_text() for page in pdf(office, f"| Vendor | Sum |\n|-|-|\n{rows}")[1]]
    assert len(texts) > 2
    assert all("Vendor" in t and f"{n} / {len(texts)}" in t for n, t in enumerate(texts, 1))
    assert all("".join(texts).count(f"v{n}x") == 1 for n in range(100))


def test_a_pdf_links_to_the_web_and_takes_in_no_image(office, tmp_path):
    Image.new("RGB", (9, 9)).save(path := tmp_path / "logo.png")
    markdown = f'![logo]({path}) <img src="{path}"> [a](https://example.com/a) [b]({path})'
    told, [page] = pdf(office, markdown)
    assert [each.get_object()["/A"]["/URI"] for each in page["/Annots"]] == [
        "https://example.com/a"
    ]
    assert not list(page.images)
    assert "[logo]" in page.extract_text()
    assert "Images were left out" in told


def test_a_character_that_no_font_has_is_reported(office):
    told, [page] = pdf(office, "a &#x1F984; b")
    assert "U+1F984" in told
    assert "a □ b" in page.extract_text()
    assert "U+1F984" in make(office, "chart", **plot("pie", [1], ["🦄"]))[0]


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar"])
def test_bars_are_as_long_as_their_values_either_side_of_zero(office, kind):
    whole, part = (area(chart(office, kind, [100, -100, last])) for last in (100, -50))
    assert part / whole == pytest.approx(250 / 300, abs=0.01)


def test_a_pie_is_divided_by_its_values(office):
    image = chart(office, "pie", [1, 3])
    assert area(image, 0) / area(image, 1) == pytest.approx(3, abs=0.1)


def test_a_gap_breaks_a_line(office):
    assert area(chart(office, "line", [1, None, 3])) < area(chart(office, "line", [1, 2, 3])) / 5


def test_many_bars_each_get_room_for_a_label(office):
    labels = [f"Поставщик 東京 {n}" for n in range(60)]
    assert chart(office, "bar", list(range(60)), labels).height > 60 * charts.LEADING


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar", "line"])
@pytest.mark.parametrize("values", [[0], [5, 5], [-3, -9], [1e-300, 0], [9e14, -0.001, None]])
def test_awkward_values_are_drawn_and_a_bar_of_nothing_is_not(kind, values):
    made = charts.draw(charts.Chart("t", kind, [""] * len(values), [("", values)])).content
    has_length = abs(values[0]) >= 1
    assert bool(area(Image.open(io.BytesIO(made)))) == (has_length or kind == "line")


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("spreadsheet", {"columns": ["a", "b"], "rows": [[1]]}, "Row 1 has 1 values"),
        ("spreadsheet", {"columns": ["a"], "rows": [["x" * 32_768]]}, "32,767"),
        ("spreadsheet", {"columns": ["a"] * 100, "rows": [[]] * 2_001}, "200,000 cells"),
        ("pdf", {"title": "t", "markdown": "x" * 100_001}, "100000"),
        ("pdf", {"title": "t", "markdown": "# x\n" * 2_500}, "100 pages"),
        ("pdf", {"title": "t", "markdown": ">" * 200 + " x"}, "nested"),
        ("pdf", {"title": "t", "markdown": "|a" * 13 + "\n" + "|-" * 13}, "12 columns"),
        ("chart", plot("pie", [1, -1]), "no negatives"),
        ("chart", plot("bar", [1] * 201), "200 bars"),
        ("chart", plot("bar", [1] * 200, ["word " * 40] * 200), "too tall"),
        ("chart", plot("line", [None]), "no value"),
        ("chart", plot("line", [1], ["a", "b"]), "2 values"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_reason(office, tool, arguments, why):
    told, files = make(office, tool, **{"name": "a", **arguments})
    assert why in told
    assert not files


def test_offering_the_tools_loads_no_writer():
    code = "import sys, lucy.tools.documents; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "openpyxl", "uharfbuzz", "pymupdf_fonts"} & set(loaded)
