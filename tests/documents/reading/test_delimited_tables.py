"""CSV and its relatives: shown as written, and typed only where a column settles it."""

import csv
import io
import random
from datetime import date, timedelta

import pytest

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.tables import grid
from world.files import read

CLEAN = "id,vendor,amount\n007,Müller,1234.50\n012,Acme,-20.25\n"


def typed(text, name="a.csv"):
    return read(name, text).tables[0].path.read_text(encoding="utf-8")


def column(*cells, name="n"):
    """The typed cells, the type and the text for a column beside one of labels."""
    reading = read("a.csv", f"a;{name}\n" + "".join(f"x;{cell}\n" for cell in cells))
    (table,) = reading.tables
    rows = csv.reader(io.StringIO(table.path.read_text(encoding="utf-8")))
    return [row[1] for row in rows], table.columns[1].type, reading.text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,,1214.25\n",
        CLEAN + "Total,,1214.25\nPrinted by Ann\n",
        CLEAN + "\nSource: the ledger\n",
        CLEAN.replace("1234", "１２３４"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "^"),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN.replace("007", '="007"'),
        "Account,Operating,EUR\nFrom,2025-03-01,2025-03-31\n\n" + CLEAN,
        "Account:,Operating\nOpening,100.00\nClosing,1314.25\n\n" + CLEAN,
        "Spend, 2024\n\nid;vendor;amount\n007;Müller;1.234,50\n;;\n012;Acme;-20,25\n",
        "sep=;\nid;vendor;amount;\n007;Müller;1\xa0234,50;\n012;Acme;−20,25;\n",
        ',Spend,,\n,id, vendor ,amount\n,007,Müller,"1,234.50"\n\n,012,Acme,(20.25)',
    ],
)
def test_a_table_is_typed_the_same_however_it_was_saved(text):
    assert typed(text, "spend.CSV") == CLEAN


DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]
MARKS = [("", "."), (",", "."), (".", ","), ("\xa0", ","), ("'", "."), ("", ",")]


@pytest.mark.parametrize("seed", range(60))
def test_any_table_saved_again_in_any_way_gives_the_same_values(seed):
    chance = random.Random(seed)
    names = ["Café Lumière", "Smith, Jones", 'The "Oak"', "a;b", "Besançon", "Crêperie"]
    rows = [
        (chance.choice(names), date(2024, 3, 13) + timedelta(n and chance.randrange(400)), cents)
        for n, cents in enumerate(chance.sample(range(-(10**8), 10**8), chance.randint(1, 30)))
    ]
    spelling, marks = chance.choice(DAYS), dict(zip(b",.", chance.choice(MARKS), strict=True))
    lines = [*chance.choice([[], [["Spend, by day"]], [["Spend"], [], ["By:", "Ann"], []]])]
    lines.append(["Payee à", "Day", "Amount"])
    for name, day, cents in rows:
        lines += [chance.choice([[], ["", "", ""]])] * (chance.random() < 0.2)
        lines.append([name, day.strftime(spelling), f"{cents / 100:,.2f}".translate(marks)])
    quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(out := io.StringIO(), delimiter=chance.choice(",;\t|"), quoting=quoting).writerows(
        lines
    )

    saved = out.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))

    expected = [[name, day.isoformat(), f"{cents / 100:.2f}"] for name, day, cents in rows]
    assert list(csv.reader(io.StringIO(typed(saved)))) == [["Payee à", "Day", "Amount"], *expected]


def test_the_model_sees_values_as_written_and_is_told_what_was_changed():
    saved = "Relevé de mars\r\nClient;Solde\r\nCafé Lumière;1 240,50 €\r\nCrêperie;-87,00 €\r\n"
    text = read("a.csv", saved.encode("cp1252")).text
    assert "It is not UTF-8" in text
    assert (
        "[Above the header: Relevé de mars]\n[Rows below the header: 2]\nClient | Solde\n" in text
    )
    assert "Café Lumière | 1 240,50 €" in text
    assert "'Solde': named 'Solde (€)', a comma is its decimal mark" in text


@pytest.mark.parametrize(
    ("cells", "plain", "kind"),
    [
        (["1.234", "5,5"], ["n", "1234", "5.5"], "number"),
        (["1.234", "5.5"], ["n", "1.234", "5.5"], "number"),
        (["1.234", "0.500"], ["n", "1.234", "0.500"], "number"),
        (["1,234,567", "1,200"], ["n", "1234567", "1200"], "integer"),
        (["12,34,567.5", "20-", ".5"], ["n", "1234567.5", "-20", "0.5"], "number"),
        (["1.5E+03", "2.5e-05"], ["n", "1500", "0.000025"], "number"),
        (["€5,50", "€7"], ["n (€)", "5.50", "7"], "number"),
        (["$1,234", "($5)", "-$6", "$-7"], ["n ($)", "1234", "-5", "-6", "-7"], "integer"),
        (["$1,234", "$1,5"], ["n ($)", "1.234", "1.5"], "number"),
        (["1,200.00 CR", "800.00DR", "0.00"], ["n", "1200.00", "-800.00", "0.00"], "number"),
        (["£5.00", "£7.00 CR"], ["n (£)", "5.00", "-7.00"], "number"),
        (["12,50-", "3,00+"], ["n", "-12.50", "3.00"], "number"),
        (["000123.45", "000000.50-"], ["n", "123.45", "-0.50"], "number"),
        (["25/01/55", "24/02/31"], ["n", "1955-01-25", "2031-02-24"], "date"),
        (["7.25%", "-3 %"], ["n (%)", "7.25", "-3"], "number"),
        (["5 kg", "7kg"], ["n (kg)", "5", "7"], "integer"),
        (["€5", "$7"], ["n", "5 €", "7 $"], "text"),
        (["50%", "0.5"], ["n", "50 %", "0.5"], "text"),
        (["1.234", "5"], ["n [ambiguous]", "1.234", "5"], "text"),
        (["6,718"] * 10 + ["776"], ["n", *["6718"] * 10, "776"], "integer"),
        (["101,102", "305,306,307"], ["n [ambiguous]", "101,102", "305,306,307"], "text"),
        (["25/03/2024", "1/2/2024"], ["n", "2024-03-25", "2024-02-01"], "date"),
        (
            ["3/25/24 2:05 PM", "1/2/24"],
            ["n", "2024-03-25 14:05:00", "2024-01-02 00:00:00"],
            "date",
        ),
        (["3. März 2024", "Tue, May 7th, 2024"], ["n", "2024-03-03", "2024-05-07"], "date"),
        (["2024-03-01T10:00:00.5+0100"], ["n", "2024-03-01 10:00:00.5+01:00"], "date"),
    ],
)
def test_a_column_is_respelt_where_it_settles_what_it_means(cells, plain, kind):
    assert column(*cells)[:2] == (plain, kind)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["192.168.100.200", "172.16.4.9"],
        ["1.2.10", "2.1", "3.4"],
        ["1,2", "1,2,3", "4"],
        ["1234567890123456", "2"],
        ["+4915112345678", "+33612345678"],
        ["12 Main", "5 Oak"],
        ["18+", "50+"],
        ["-5.00 DR", "3.00 CR"],
        ["01.10", "01.20"],
        ["01/02/2024", "03/04/2024"],
        ["25/03/2024", "03/25/2024"],
        ["2024-02-30", "2024-03-01"],
    ],
)
def test_what_is_no_quantity_or_is_in_doubt_stays_as_written(cells):
    assert column(*cells)[:2] == (["n", *cells], "text")


def test_a_version_is_known_by_its_name():
    assert column("2.10", "2.1", name="Firmware")[1] == "text"


def test_a_doubt_names_the_row_the_value_and_both_readings():
    assert "'1.234' in row 3 of column 'n' may be 1.234 or 1234" in column("5", "1.234")[2]
    assert (
        "'01/02/2024' in row 2 of column 'n' may have the day or the month first: "
        "2024-02-01 or 2024-01-02"
    ) in column("01/02/2024")[2]


def test_odd_cells_among_numbers_move_to_a_column_of_their_own():
    reading = read("a.csv", "n,a\n1.5,w\nn/a,x\n-,y\n2,z\n")
    assert reading.tables[0].path.read_text() == "n,a,n (text)\n1.5,w,\n,x,n/a\n,y,-\n2,z,\n"
    assert "such as 'n/a' in row 3" in reading.text


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("a,n\n,$\nx,1", "a,n ($)\nx,1\n"),
        ("n\n12,50\n3,25", "n\n12.50\n3.25\n"),
        ("name\nAnn\nSmith, Bo\nCy\nDi", 'name\nAnn\n"Smith, Bo"\nCy\nDi\n'),
        ("a,tags\nx,p;q;r\ny,s;t;u\nz,v;w;x", "a,tags\nx,p;q;r\ny,s;t;u\nz,v;w;x\n"),
        (",n\nx,1\ny,2", "column 1,n\nx,1\ny,2\n"),
        ("n,N,n\n1,2,3", "n,N 2,n 3\n1,2,3\n"),
        ("a,b\n", "a,b\n"),
        ("x,6:30 PM\ny,7:45 am", "column 1,column 2\nx,6:30 PM\ny,7:45 am\n"),
        ("a,n\nx,1\n,2\n,4\n,7", "a,n\nx,1\n,2\n,4\n"),
        ("x,3\n", "column 1,column 2\nx,3\n"),
        ("1,234.50\n12.00\n", "column 1\n1234.50\n12.00\n"),
        ("x,10,20\ny,5,30", "column 1,column 2,column 3\nx,10,20\ny,5,30\n"),
        ("x,6:30\ny,7:45", "column 1,column 2\nx,6:30\ny,7:45\n"),
        ("a,9:00,10:00\nx,1,2", "a,9:00,10:00\nx,1,2\n"),
        (
            "2024-01-01,2024-01-05\n2024-02-01,2024-02-05",
            "column 1,column 2\n2024-01-01,2024-01-05\n2024-02-01,2024-02-05\n",
        ),
        ("a,n\nw,5\nx,6,p,q\ny,7,r,s", "a,n,column 3,column 4\nw,5,,\nx,6,p,q\ny,7,r,s\n"),
        ("a,n,b\nw,1,\nx,2,\n\ny,due,p\nz,4,q", "a,n,b,n (text)\nw,1,,\nx,2,,\ny,,p,due\nz,4,q,\n"),
        (
            "a,2023,2023,2024,2024\n,p,q,p,q\nx,1,2,3,4\ny,5,6,7,8",
            "a,2023 / p,2023 / q,2024 / p,2024 / q\nx,1,2,3,4\ny,5,6,7,8\n",
        ),
        ("a,b,c\nd,e,f\n\ng,h,i\nj,k,3", "a,b,c\nd,e,f\ng,h,i\nj,k,3\n"),
        ("a,n\nw,5\nx,6\n\ny,absent\nz,7", "a,n,n (text)\nw,5,\nx,6,\ny,,absent\nz,7,\n"),
        (
            ",n,n,m,m\nq,a,b,a,b\nx,1,2,3,4\n,5,6,7,8",
            "q,n / a,n / b,m / a,m / b\nx,1,2,3,4\n,5,6,7,8\n",
        ),
        ("Region,2023,2024\nNorth,5,6", "Region,2023,2024\nNorth,5,6\n"),
        (
            "2024-03-01,x,5.5\n2024-03-02,y,6",
            "column 1,column 2,column 3\n2024-03-01,x,5.5\n2024-03-02,y,6\n",
        ),
        (
            "a,H1,,H2,\n,p,q,p,q\nx,1,2,3,4\ny,5,6,7,8",
            "a,H1 / p,H1 / q,H2 / p,H2 / q\nx,1,2,3,4\ny,5,6,7,8\n",
        ),
        ("a,n\nBP,1\nEni,2\nTotal,7", "a,n\nBP,1\nEni,2\nTotal,7\n"),
        ("a,n\nx,1\ny,2\nz,4\n,7", "a,n\nx,1\ny,2\nz,4\n"),
        ('a\tb\n"12" pipe\t3', 'a,b\n"""12"" pipe",3\n'),
        ('a,b\n"say \\"hi\\"",3', 'a,b\n"say ""hi""",3\n'),
    ],
)
def test_the_header_and_the_rows_are_found(text, clean):
    assert typed(text) == clean


@pytest.mark.parametrize("size", [2, 1_500])
@pytest.mark.parametrize("label", ["{} Total", "Total for {}", "Subtotal", ""])
def test_subtotals_that_add_up_are_left_out_so_that_a_sum_is_right(label, size):
    groups = "".join(f"{g},12.5\n" * size + f"{label.format(g)},{12.5 * size}\n" for g in "NS")
    reading = read("a.csv", f"a,n\n{groups}Grand Total,{25 * size}\n")
    assert reading.tables[0].path.read_text() == "a,n\n" + "N,12.5\n" * size + "S,12.5\n" * size
    assert "and 3 totals, which the typed table leaves out" in reading.text
    assert f"Grand Total | {25 * size} [a total]" in reading.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,n\nx,10\ny,20\nTotal sales,30\nz,5\nProfit,25", "'Total sales' in row 4"),
        ("a,n\nx,10\ny,25\n,35\nz,5\nw,6", "mind it in a sum: row 4"),
        ("a,n,m\nBP,10,1\nEni,20,1\nTotal,70,2", "'Total' in row 4"),
        ("a,n,b,m\nx,10,p,5\ny,20,q,6\nTotal,30,r,7", "'Total' in row 4"),
        ("a,b,n\n" + "x,y,1\n" * 1_500 + "x,Total,9\nx,y,1", "'Total' in row 1502"),
        ("a,n\nEverywhere,60\nx,10\ny,20\nz,30", "60 is the sum of other rows"),
        ("a,n\nx,10\ny,20\nNet,30\nVAT,6\nDue,36", "36 is the sum of other rows"),
        ("a,n,m\nx,10,1\ny,20,2\n\nRate,1.08", "row 5 may be notes or another table"),
        ("a,n\nx,1\ny,2\n\nwho,age\nAnn,30", "row 5 may be notes or another table"),
        ("a,n\nUSD,5\nJPY,700", "several currencies (JPY, USD)"),
        ("a,n\nDebit,5\nCredit,7", "tells debits from credits"),
        ("a,n\nx,5.00 CR\ny,7.00 DR", "with DR as negative"),
        ("a,n\nx,5.00\ny,7.00 Cr", "mixes units (none, Cr)"),
        ("a,n\nx,1.2M\ny,300K\nz,12", "typed as text, as it also holds '1.2M'"),
        ("a,n\n" + "x,12\n" * 50 + "y,007", "typed as text, as it also holds '007'"),
        ("a,n\nx,1:30\ny,2:45", "hours and minutes as text"),
        ('a,n\nx,12.50\ny,"1,5"', "in some cells, as in '1,5' in row 3"),
        ('a,n\nx,"$1,234"', "so '$1,234' is 1234"),
        ("a,n\n24/01/15,1", "so '24/01/15' is 2015-01-24"),
        ("a,n,note\nw,5,\nx,1,234.50,\ny,6,\nz,7,", "Row 3 has more separators than most"),
        ("Rent,2000\nFood,300", "If that row is data, the typed table lacks it"),
    ],
    ids=lambda each: each[:40],
)
def test_whatever_could_make_a_sum_wrong_is_said_and_no_row_is_lost(text, said):
    reading = read("a.csv", text)
    assert said in reading.text
    assert reading.tables[0].rows == len(list(filter(None, text.split("\n")))) - 1


def test_a_plain_table_needs_no_remark():
    text = read("a.csv", "id,2023,2024\n1,10,1\n2,20,1\n\n3,30,2\n4,45,4\n").text
    assert text.count("[") == 2


def test_a_summary_under_a_large_table_is_not_added_to_it():
    reading = read("a.csv", "a,n\n" + "x,1\n" * 3_000 + "\nStaff\nwho,age\nAnn,30\nBo,40\n")
    assert [table.rows for table in reading.tables] == [3_000, 2]


def test_a_second_table_further_down_is_not_added_to_the_first():
    reading = read("a.csv", "a,n\nx,1\ny,2\n\nStaff\nwho,age\nAnn,30\nBo,40\n")
    tables = [table.path.read_text() for table in reading.tables]
    assert tables == ["a,n\nx,1\ny,2\n", "who,age\nAnn,30\nBo,40\n"]


def test_cells_never_run_together():
    text = read("a.csv", 'a,b\n"1\n2",x|y\n3,4,5\n').text
    assert "1 ⏎ 2 | x\\|y" in text
    assert "Row 3 has more cells than the header" in text


def test_a_large_table_is_described_and_typed_by_all_its_rows():
    rows = "".join(f"item{n},{n},01/02/2024\n" for n in range(1, 4_500))
    reading = read("a.csv", f"name,n,on\n{rows}last,0.5,25/12/2024\n")
    assert "[Column 'n': number, 4,500 filled, from 0.5 to 4499]" in reading.text
    assert "[Column 'on': date, 4,500 filled, from 2024-02-01 to 2024-12-25]" in reading.text
    assert "item10 |" in reading.text
    assert "item11" not in reading.text
    assert "last" not in reading.text
    assert (
        reading.tables[0].rows == len(reading.tables[0].path.read_text().splitlines()) - 1 == 4_500
    )


@pytest.mark.parametrize(
    "text",
    [
        "Dear Bo, hello\nSee you, Ann\n",
        "2024-01-01 10:00:00,123 INFO up\n2024-01-01 10:00:01,456 INFO down\n",
        "\tindented\n\tlines\n",
        "x = 1;\ny = 2;\n",
        "a,b\n1,2\n3\n",
        'a,b\n"1,2\n',
    ],
)
def test_a_text_file_stays_text(text):
    reading = read("a.txt", text)
    assert (reading.text, reading.tables) == (text.rstrip(), ())


def test_a_text_file_that_is_surely_a_table_is_one():
    assert (
        typed(CLEAN.replace(",", "\t").encode("utf-16"), "a.txt") == typed(CLEAN, "a.txt") == CLEAN
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: 'a,b\n"x,1\ny,2\n', "line 2. Check its quotes"),
        (lambda: "x," * 1_001, "1,000 columns"),
        (lambda: "x" * 5 * 2**20, "A line is over"),
        (lambda: "a,b" + "\n" * 10_000_002, "10,000,000 lines"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.csv", make())


def test_tables_past_their_size_are_refused(monkeypatch):
    monkeypatch.setattr(grid, "LARGEST_TABLES", 30)
    with pytest.raises(Unreadable, match="Its tables come to over"):
        read("a.csv", CLEAN)
