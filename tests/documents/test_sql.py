"""SQL over typed tables: it only reads, and gives a right figure or none."""

import sys

import pytest

from lucy.documents import sql
from lucy.documents.reading.formats import read
from lucy.documents.reading.limits import Unreadable

TABLE = 'id,day,n,amount,"a ""b"""\n007,2025-01-31,1,0.1,x\n012,2025-02-01,2,0.2,\n013,,2,,y\n'


@pytest.fixture
def query(tmp_path, monkeypatch):
    def run(statement):
        [result] = sql.query(statement, tables, "result", tmp_path).tables
        return result.path.read_text().splitlines()[1:], [each.type for each in result.columns]

    monkeypatch.setattr(sql._Sum, "fault", "")
    (tmp_path / "given").write_text(TABLE)
    tables = read("t.csv", tmp_path / "given", tmp_path, is_hers=True).tables
    return run


@pytest.mark.parametrize(
    ("select", "rows", "types"),
    [
        (
            "id, day, amount",
            ["007,2025-01-31,0.1", "012,2025-02-01,0.2", "013,,"],
            "text date number",
        ),
        ("sum(amount), avg(amount), count(amount)", ["0.3,0.15,2"], "number number integer"),
        ("sum(n) / count(*), max(n)", ["1.66666666666667,2"], "number integer"),
        ("min(n) / max(n), '1/2' /* / */ -- /\n", ["0.5,1/2"], "number text"),
        ("100 * n / sum(n) OVER () + 1 / 2", ["20.5", "40.5", "40.5"], "number"),
        ("sum(n) OVER (ORDER BY id)", ["1", "3", "5"], "integer"),
        (
            "id, sum(n) OVER (ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING)",
            ["007,", "012,1", "013,2"],
            "text integer",
        ),
        ("sum(DISTINCT n), sum(n) FILTER (WHERE n > 5)", ["3,"], "integer text"),
        ('max("a ""b"""), 1e-7, 1e20', ["y,0.0000001,100000000000000000000"], "text number number"),
    ],
)
def test_values_keep_their_types_and_sums_their_cents(query, select, rows, types):
    assert query(f'SELECT {select} FROM "t.csv";') == (rows, types.split())


def test_a_sum_over_many_rows_does_not_drift(query):
    rows = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 100000)"
    assert query(f"{rows} SELECT sum(0.1) FROM r")[0] == ["10000"]


@pytest.mark.parametrize(
    "statement",
    [
        'DELETE FROM "t.csv"',
        'WITH a AS (SELECT 1) UPDATE "t.csv" SET n = 0 RETURNING n',
        "CREATE TABLE other (a)",
        "ATTACH '{}/other.db' AS other",
        "VACUUM INTO '{}/other.db'",
        "PRAGMA database_list",
        "SELECT load_extension('other')",
        "SELECT 1; SELECT 2",
        "",
    ],
)
def test_nothing_but_one_select_runs(query, tmp_path, statement):
    with pytest.raises(Unreadable):
        query(statement.format(tmp_path))
    assert not (tmp_path / "other.db").exists()


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ('SELECT sum(id) FROM "t.csv"', "is text"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r", "rows"),
        ('SELECT sum(id) OVER (ORDER BY n) FROM "t.csv"', "is text"),
        ("SELECT zeroblob(100000000)", "too big"),
    ],
)
def test_what_would_be_wrong_or_endless_is_refused(query, statement, cause):
    with pytest.raises(Unreadable, match=cause):
        query(statement)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="Python 3.11 cannot ask SQLite for this.")
def test_a_misspelt_column_is_not_taken_for_a_string(query):
    with pytest.raises(Unreadable, match="no such column"):
        query('SELECT count("amuont") FROM "t.csv"')


@pytest.mark.parametrize("own", ["k,v\na,1.234\nb,2.000\nc,1\nTotal,4.234\n", "kg\n1.250\n2.500\n"])
def test_her_own_csv_keeps_its_total_and_its_three_decimals(tmp_path, own):
    (tmp_path / "given").write_text(own)

    [table] = read("sums.csv", tmp_path / "given", tmp_path, is_hers=True).tables

    assert (table.path.read_text(), table.columns[-1].type) == (own, "number")
