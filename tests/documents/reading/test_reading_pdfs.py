"""PDFs, drawn here operator by operator in the ways that real programs draw them."""

import io

import pypdf
import pytest
from PIL import Image

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.pdf import document, drawing
from world.files import read, saved

SCAN = "q 600 0 0 800 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 40C0> EI Q "
PICTURE = SCAN.replace("600 0 0 800", "60 0 0 80")
PROSE = [
    "the tide came in at six and",
    "it was cold. Boats went on",
    "the ebb as they always did",
]


def stream(content):
    return f"<< /Length {len(content)} >> stream\n{content}\nendstream"


def pdf(*pages, annotations=(), fields="", page="", letters=""):
    """Pages of 600 by 800, in Courier. The annotations are objects 10 and up, on the first page.

    `letters` are what the codes of A, B, C and so on stand for.
    """
    codes = [x.encode("utf-16-be").hex() for x in letters]
    pairs = " ".join(f"<{65 + at:x}> <{code}>" for at, code in enumerate(codes))
    numbers = range(10, 10 + len(annotations))
    shown = " ".join(f"{n} 0 R" for n, x in zip(numbers, annotations, strict=True) if "/Rect" in x)
    kids = " ".join(f"{100 + 2 * at} 0 R" for at in range(len(pages)))
    objects = {
        1: f"<< /Type /Catalog /Pages 2 0 R {fields and f'/AcroForm << /Fields [{fields}] >>'} >>",
        2: f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        3: "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 4 0 R >>",
        4: stream(f"begincmap {len(codes)} beginbfchar {pairs} endbfchar endcmap"),
        5: stream(""),
        **{n: f"<< {x} >>" for n, x in zip(numbers, annotations, strict=True)},
    }
    for at, content in enumerate(pages):
        objects[100 + 2 * at] = (
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents {101 + 2 * at} 0 R "
            f"/Resources << /Font << /F 3 0 R >> >> /Annots [{'' if at else shown}] {page} >>"
        )
        objects[101 + 2 * at] = stream(content)
    body = "".join(f"{n} 0 obj\n{x}\nendobj\n" for n, x in objects.items())
    return f"%PDF-1.7\n{body}trailer << /Root 1 0 R /Size 999 >>\n%%EOF".encode()


def at(x, y, text, size=10, turn="1 0 0 1"):
    """At size 10, each character is 6 wide."""
    return f"BT /F {size} Tf {turn} {x} {y} Tm ({text}) Tj ET " if text else ""


def spelled(actual, drawn):
    return f"/Span << /ActualText ({actual}) >> BDC {drawn}EMC "


def line(*ends):
    return "{} {} m {} {} l S ".format(*ends)


def stack(x, y, lines):
    return "".join(at(x, y - 12 * n, text) for n, text in enumerate(lines))


def table(rows, align=lambda row, column: 0, width=100):
    """`align` gives 0 for the left of a cell, and 1 for the right."""
    return "".join(
        at(50 + width * x + align(y, x) * (width - 4 - 6 * len(cell)), 700 - 18 * y, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )


def barred(rows):
    return "\n".join("|" + "".join(f" {x} |" if x else " |" for x in row) for row in rows)


def text(*pages, **more):
    return read("a.pdf", pdf(*pages, **more)).text.removeprefix("[Page 1]\n")


def rewritten(change):
    writer = pypdf.PdfWriter()
    writer.append(io.BytesIO(saved(Image.new("1", (9, 9)).save, "pdf")))
    change(writer)
    return saved(writer.write)


STATEMENT = [
    ["Item", "Debit", "Credit", "Balance"],
    ["Rent", "12.00", "", "88.00"],
    ["", "", "50.00", "138.00"],
    ["Bank fee", "-1.50", "", ""],
]
ALIGNMENTS = {
    "left": lambda row, column: 0,
    "right": lambda row, column: column > 0,
    "centre": lambda row, column: 0.5,
    "only values right": lambda row, column: row > 0 and column > 0,
    "only headers centred": lambda row, column: column > 0 if row else 0.5,
}
GRID = "".join(f"{48 + 100 * x} {695 - 18 * y} 100 18 re S " for x in range(4) for y in range(4))


@pytest.mark.parametrize("rules", ["", GRID], ids=["borderless", "ruled"])
@pytest.mark.parametrize("alignment", ALIGNMENTS)
def test_a_value_stays_under_its_header(alignment, rules):
    assert text(rules + table(STATEMENT, ALIGNMENTS[alignment])) == barred(STATEMENT)


def test_a_table_that_is_drawn_a_column_at_a_time_keeps_its_rows():
    columns = enumerate(zip(*STATEMENT, strict=True))
    assert text("".join(stack(50 + 100 * x, 700, cells) for x, cells in columns)) == barred(
        STATEMENT
    )


def test_a_statement_whose_columns_are_a_little_out_of_step_keeps_its_rows():
    rows = [[f"{n:02}/07", "DELIGHTFUL BREAKFAST"] for n in range(1, 13)]
    columns = zip((50, 150), (699.2, 700), zip(*rows, strict=True), strict=True)
    assert text("".join(stack(*column) for column in columns)) == barred(rows)


def test_a_header_over_an_empty_column_is_not_given_to_its_neighbour():
    rows = [["", "Price", "Net", "Gross"], ["Fibre", "", "24.99", "29.99"], ["Tax", "", "1", "2"]]
    assert text(table(rows, ALIGNMENTS["right"])) == barred(rows)


def test_headers_that_are_evenly_spaced_are_not_one_justified_line():
    rows = [["Model", "Width", "Heads", "Depth"], ["A", "4", "6", "8"], ["B", "1", "2", "3"]]
    drawn = table([[], *rows[1:]], width=42) + "6 Tw " + at(38, 700, " ".join(rows[0]))
    assert text(drawn) == barred(rows)


def test_a_header_over_repeated_headers_says_how_far_it_spans():
    rows = [["", "Q1", "Q2", "Q1", "Q2"], ["Sales", "1", "2", "3", "4"]]
    drawn = at(195, 700, "2024") + at(440, 700, "2023") + table([[], *rows])
    years = ["", "2024 [spans 2 columns]", "", "2023 [spans 2 columns]", ""]
    assert text(drawn) == barred([years, *rows])


def test_a_range_is_not_parted_by_a_long_label_above_it():
    drawn = at(50, 700, "A label that is very long") + at(215, 700, "7") + at(300, 700, "8")
    drawn += at(350, 700, "9") + at(50, 682, "Iowa") + at(185, 682, "1.27 - 1.42")
    assert text(drawn + at(300, 682, "5")).endswith("| Iowa | 1.27 - 1.42 | 5 | |")


def test_each_table_on_a_page_has_its_own_turned_headers():
    rows = [["Tiny", "5.6", "4.0"], ["Base", "4.2", "3.1"]]
    headers = at(158, 715, "Clean", turn="0 1 -1 0") + at(258, 715, "Noisy", turn="0 1 -1 0")
    one = at(50, 715, "Model") + headers + table(rows)
    assert text(f"{one}1 0 0 1 0 -300 cm {one}").count("| Model | Clean | Noisy |") == 2


def test_a_row_of_wrapped_prose_is_not_taken_for_columns():
    drawn = table([["Before", "After"]], width=250)
    drawn += "".join(stack(x, y, PROSE) for y in (682, 640) for x in (50, 300))
    assert text(drawn) == barred([["Before", "After"], *[[" ".join(PROSE)] * 2] * 2])


def test_a_table_keeps_its_columns_on_a_page_without_its_header():
    rest = [["Pay", "", "7.00", "145.00"], ["Gift", "", "5.00", "150.00"]]
    assert text(table(STATEMENT), table(rest)).endswith(f"[Page 2]\n{barred(rest)}")


def test_a_typed_statement_is_a_table_too():
    lines = [
        "DATE  ITEM       DEBIT  CREDIT",
        "----- ---------- -----  ------",
        "03/01 RENT       54.20",
        "03/02 SALARY            900.00",
    ]
    rows = [["DATE", "ITEM", "DEBIT", "CREDIT"], ["03/01", "RENT", "54.20", ""]]
    assert text(stack(50, 700, lines)) == barred([*rows, ["03/02", "SALARY", "", "900.00"]])


def test_dashes_and_dots_that_stand_for_nothing_keep_their_cells():
    rows = [["a", "b", "c", "d", "e"], ["-", "-", "-", "-", "-5"], [".", ".", ".", ".", "7"]]
    assert text(table(rows)) == barred(rows)


def test_a_word_that_was_painted_over_and_replaced_is_said_to_be_hidden():
    drawn = at(50, 700, "500") + "1 g 48 696 30 14 re f 0 g " + at(50, 700, "725")
    assert text(drawn) == "[hidden: 500]   725"


def test_a_pages_foot_is_no_row_of_its_table():
    foot = at(50, 30, "Acme") + at(350, 30, "1")
    assert text(table(STATEMENT) + foot) == f"{barred(STATEMENT)}\nAcme   1"


def test_numbers_that_fill_their_cells_do_not_run_together():
    rows = [["123456", "654321"], ["111111", "222222"]]
    assert text(table(rows, width=38)) == barred(rows)
    assert text(table(rows, width=36.6) + line(86.3, 670, 86.3, 720)) == barred(rows)


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "bottom"])
@pytest.mark.parametrize("wrapped", [0, 1, 2])
def test_a_wrapped_cell_stays_in_its_row(wrapped, drop):
    rows = [["Item", "Note", "Owner"], ["Desk", "Oak", "Ann"], ["Lamp", "Red", "Bo"]]
    drawn = table(rows[:1])
    for x, cell in enumerate(rows[1]):
        lines, y = ([cell, "and more"], 682) if x == wrapped else ([cell], 682 - drop)
        drawn += stack(50 + 100 * x, y, lines)
    drawn += "".join(at(50 + 100 * x, 652, cell) for x, cell in enumerate(rows[2]))
    rows[1][wrapped] += " and more"
    assert text(drawn) == barred(rows)


def test_a_merged_cell_says_how_far_it_spans():
    rules = "48 695 200 18 re S 48 677 100 18 re S 148 677 100 18 re S 248 677 100 36 re S "
    drawn = at(130, 700, "2024") + at(250, 700, "All") + table([[], ["1", "2", "3"]])
    assert text(rules + drawn) == "| 2024 [spans 2 columns] | | All |\n| 1 | 2 | 3 |"


@pytest.mark.parametrize("count", [2, 3])
def test_columns_of_prose_are_read_one_after_the_other(count):
    columns = [[f"{words} {n}" for words in PROSE * 2] for n in range(count)]
    title = "A title that is long enough to lie across the columns"
    drawn = "".join(stack(20 + 192 * n, 700, lines) for n, lines in enumerate(columns))
    assert text(at(60, 730, title) + drawn).split("\n") == [title, *(x for c in columns for x in c)]


def test_columns_of_prose_that_are_drawn_across_the_page_are_read_one_after_the_other():
    rows = [[f"{words} a", f"{words} b"] for words in PROSE * 2]
    assert text(table(rows, width=250)).split("\n") == [row[n] for n in (0, 1) for row in rows]


def test_short_lines_do_not_hide_columns_that_are_drawn_across():
    rows = [[f"{words} a", f"{words} b"] for words in PROSE * 2]
    rows[3:3] = [["at sea.", "in port."]] * 2
    assert text(table(rows, width=250)).split("\n") == [row[n] for n in (0, 1) for row in rows]


def test_long_labels_and_values_are_not_taken_for_columns():
    rows = [[f"name of the insured party {n}", f"Northwind Traders Limited {n}"] for n in range(8)]
    assert text(table(rows, width=250)) == barred(rows)
    labels, values = zip(*rows, strict=True)
    assert text(stack(50, 700, labels) + stack(300, 700, values)) == barred(rows)


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (at(50, 700, "10") + at(62, 704, "6", 6) + at(66, 700, " cells"), "10^6 cells"),
        (at(62, 704, "-3", 6) + at(50, 600, "x") + at(50, 700, "10"), "10^-3\nx"),
        (at(50, 700, "4,512") + at(80, 704, "1, 2", 6), "4,512^(1, 2)"),
        (at(50, 704, "1", 6) + at(54, 700, "2021 estimate"), "^1 2021 estimate"),
        (
            at(50, 700, "48") + at(62, 704, "1", 6) + at(65.6, 700, "/") + at(71.6, 700, "2", 6),
            "48 1/2",
        ),
        (at(50, 700, "48") + at(62, 704, "1", 6) + at(65.6, 700, "/2", 6), "48 1/2"),
        (at(50, 700, "10") + at(62, 704, "3", 6) + at(65.6, 700, "/2"), "10^3/2"),
        (at(50, 700, "3") + at(56, 704, "rd", 6), "3rd"),
        (at(50, 700, "H") + at(56, 698, "2", 6) + at(59.6, 700, "O"), "H2O"),
        (at(50, 700, "was 90 now 80") + line(74, 703, 86, 703), "was ~~90~~ now 80"),
        (at(50, 700, "was 90 now 80") + "74 702.5 12 0.6 re f", "was ~~90~~ now 80"),
        (at(50, 700, "now 80") + line(50, 699, 86, 699) + line(0, 709, 600, 709), "now 80"),
        ("0.9 G 14 w " + line(48, 703, 90, 703) + at(50, 700, "now 80"), "now 80"),
        (at(50, 700, "Tax") + spelled(". . . . .", at(68, 700, "...")), "Tax"),
        (spelled("12 500", at(50, 700, "AB")), "12 500"),
        (at(50, 700, "Total 1100") + at(50.3, 700, "Total 1100"), "Total 1100"),
        (at(50, 700, "Tax........75"), "Tax   75"),
        (at(50, 700, "A long description") + at(120, 700, "45"), "A long description   45"),
        (at(50, 700, "Total") + at(200, 700, "$") + at(260, 700, "75"), "Total   $ 75"),
        (
            at(50, 700, "4000 $") + at(150, 700, "75.00 $") + at(250, 700, "-"),
            "4000   $ 75.00   $ -",
        ),
        (at(50, 700, "75,00 $") + at(150, 700, "20%"), "75,00 $   20%"),
        ("2 Tc " + at(50, 700, "TOTAL"), "TOTAL"),
        (stack(50, 700, ["a well-", "known fact"]), "a well-known\nfact"),
        (stack(50, 700, ["a har-", "bour is a harbour"]), "a harbour\nis a harbour"),
        (stack(50, 700, ["pages 10-", "12"]), "pages 10-\n12"),
        (at(50, 700, "Pay ") + "1 g " + at(74, 700, "nothing"), "Pay [hidden: nothing]"),
        (at(50, 700, "Pay 900") + "72 696 24 14 re f", "Pay [hidden: 900]"),
        (
            at(50, 700, "Sales") + at(20, 300, "Up", turn="0 1 -1 0"),
            "Sales\n[Written at an angle:]\nUp",
        ),
        (at(50, 700, "Logo") + PICTURE, "Logo\n[a picture on this page, not shown]"),
    ],
    ids=lambda value: "" if "BT" in value else value,
)
def test_text_reads_as_it_looks(drawn, expected):
    assert text(drawn) == expected


@pytest.mark.parametrize(
    ("letters", "drawn", "expected"),
    [
        ("ﬁ−", "Ane B5", "fine -5"),
        ("東京😀", "AB C", "東京 😀"),
        ("שלום", "1,250.50 DCBA", "שלום 1,250.50"),
        ("שלום", "we say DCBA here", "we say שלום here"),
    ],
)
def test_other_scripts_and_ligatures_are_spelled_out(letters, drawn, expected):
    assert text(at(50, 700, drawn), letters=letters) == expected


def test_japanese_that_runs_down_the_page_is_read_from_the_right():
    drawn = "".join(at(500 - 20 * (n // 3), 700 - 10 * (n % 3), x) for n, x in enumerate("ABCDEF"))
    assert text(drawn, letters="東京都大阪府") == "東京都\n大阪府"


@pytest.mark.parametrize("page", ["", "/Rotate 90", "/Rotate 180"])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 800 0", "-1 0 0 -1 600 800"])
def test_a_turned_page_reads_the_same(turn, page):
    assert text(f"{turn} cm {GRID}{table(STATEMENT)}", page=page) == barred(STATEMENT)


def test_a_chart_is_named():
    bars = "".join(f"{50 + 40 * n} 500 20 {30 + 20 * n} re f " for n in range(3))
    assert "[a chart or a drawing" in text(at(50, 700, "Sales") + bars)


def test_a_drawing_that_is_too_large_to_follow_is_named(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_OBJECTS", 2)
    drawn = at(50, 700, "Sales") + line(0, 9, 99, 9)
    assert text(drawn) == "Sales"
    assert "[cut: too much is drawn on this page" in text(drawn + PICTURE)


def widget(x, y, entries, width=12):
    return f"/Subtype /Widget /Rect [{x} {y - 3} {x + width} {y + 9}] {entries}"


def box(state, on="Yes"):
    return f"/AS /{state} /AP << /N << /{on} 5 0 R /Off 5 0 R >> >>"


def test_a_forms_values_stand_with_their_labels():
    labels = [(50, 700, "Name:"), (50, 600, "City"), (50, 500, "Country"), (66, 400, "I agree")]
    labels += [(50, 300, "Paid"), (66, 200, "Small"), (166, 200, "Large")]
    fields = [
        widget(100, 700, "/FT /Tx /T (f1) /V (Ann Lee)", 90),
        widget(50, 586, "/FT /Tx /T (f2) /V (Lagos)", 90),
        widget(100, 500, "/FT /Ch /Ff 131072 /T (f3) /V (DE) /Opt [[(DE) (Germany)]]", 90),
        widget(50, 400, f"/FT /Btn /T (f4) /V /Yes {box('Yes')}"),
        widget(100, 300, f"/FT /Btn /T (f5) {box('Off')}"),
        "/FT /Btn /Ff 32768 /T (size) /V /L /Kids [16 0 R 17 0 R]",
        widget(50, 200, f"/Parent 15 0 R {box('Off', 'S')}"),
        widget(150, 200, f"/Parent 15 0 R {box('L', 'L')}"),
    ]
    listed = " ".join(f"{n} 0 R" for n in range(10, 16))
    assert text("".join(at(*x) for x in labels), annotations=fields, fields=listed).split("\n") == [
        "Name:   Ann Lee",
        "City",
        "City: Lagos",
        "Country   Germany",
        "I agree: ticked",
        "Paid   not ticked",
        "Small: not ticked [in the group size]   Large: ticked [in the group size]",
    ]


def test_what_was_added_to_a_page_is_read():
    def over(left, right):
        corners = f"{left} 709 {right} 709 {left} 697 {right} 697"
        return f"/Rect [{left} 697 {right} 709] /QuadPoints [{corners}]"

    added = [
        f"/Subtype /StrikeOut {over(74, 86)}",
        f"/Subtype /Highlight {over(110, 128)} /T (Ann) /Contents (Too late)",
        "/Subtype /Link /Rect [134 697 164 709] /A << /S /URI /URI (https://example.com/t) >>",
        "/Subtype /FreeText /Rect [50 600 200 620] /Contents (Approved)",
    ]
    assert text(at(50, 700, "Pay 90 by May terms"), annotations=added).split("\n") == [
        "Pay ~~90~~ by May terms (https://example.com/t)",
        "[note: Approved]",
        '[Highlight by Ann on "May": Too late]',
    ]


def test_an_attached_file_is_read_in_its_turn():
    content = rewritten(lambda writer: writer.add_attachment("note.md", b"Gate code 4411"))
    assert read("a.pdf", content).text.endswith("=== note.md ===\nGate code 4411")


@pytest.mark.parametrize(
    ("drawn", "kind", "rest"),
    [
        (SCAN, "a scan with no text", ""),
        (SCAN + at(50, 20, "Page 7"), "a scan or a picture with little text on it", "\nPage 7"),
        (
            SCAN + "3 Tr " + at(50, 700, "Total 12"),
            "a scan whose text is from OCR and may be wrong",
            "\nTotal 12",
        ),
        (at(50, 700, "AAA"), "its text cannot be decoded", ""),
    ],
    ids=["bare", "stamped", "recognised", "undecodable"],
)
def test_a_scan_is_given_as_a_picture(drawn, kind, rest):
    reading = read("a.pdf", pdf("", drawn, letters="\ue000"))
    remark = f"[{kind}, so it is given as a picture]"
    assert reading.text == f"[Page 1]\n[blank]\n[Page 2]\n{remark}{rest}"
    (picture,) = reading.pictures
    with Image.open(picture.path) as image:
        assert (picture.label, image.size) == ("page 2", (1176, 1568))


def test_the_pages_and_pictures_past_the_limits_are_named(monkeypatch):
    monkeypatch.setattr(document, "MOST_PICTURES", 1)
    monkeypatch.setattr(document, "MOST_PAGES", 2)
    reading = read("a.pdf", pdf(SCAN, SCAN, SCAN))
    assert len(reading.pictures) == 1
    assert reading.text.split("\n")[-2:] == [
        "[a scan with no text. Its picture is left out, since only 1 are given]",
        "[cut: only 2 of 3 pages are read]",
    ]


def test_a_pdf_that_opens_with_no_password_is_read():
    assert read("a.pdf", rewritten(lambda writer: writer.encrypt("", "owner"))).pictures


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rewritten(lambda writer: writer.encrypt("secret")), "password-protected"),
        (lambda: b"%PDF-1.7 oops", "damaged"),
    ],
)
def test_a_refusal_of_a_pdf_names_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.pdf", make())
