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


def test_a_total_is_shown_and_a_subtotal_is_pointed_out():
    text = read("a.csv", "a,n,m\nx,1,1\nSubtotal,1,\ny,2,2\nTotal,3,3\n").text
    assert "3, and then a total, which the typed table leaves out" in text
    assert "Total | 3 | 3" in text
    assert "mind it in a sum: row 3]" in text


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
