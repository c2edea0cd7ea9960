"""JSON is shown as written, and its records are a table."""

import json

import pytest

from world.files import read

RECORDS = (
    '{"id": 12345678901234567890, "cost": {"net": 1.234}, "tags": [1.50, "a"], "ok": true}',
    '{"id": 2, "cost": {"net": 0.10}, "on": "2024-03-01", "ok": null}',
)
CLEAN = """id,cost.net,tags,ok,on
12345678901234567890,1.234,"[1.50, ""a""]",true,
2,0.10,,,2024-03-01
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", f"[{', '.join(RECORDS)}]"),
        ("a.json", f'{{"page": 1, "items": [\n{", ".join(RECORDS)}], "ids": [1]}}'),
        ("a.json", "\n".join(RECORDS)),
        ("a.jsonl", "\n\n".join(RECORDS)),
    ],
)
def test_records_are_a_table_with_every_digit(name, text):
    reading = read(name, text)
    assert text in reading.text
    assert reading.tables[0].path.read_text() == CLEAN
    assert [each.type for each in reading.tables[0].columns] == [
        "text",
        "number",
        "text",
        "text",
        "date",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '[{"a": 1},]',
        '[{"a": 1}] x',
        '[{"a": 1}, 2]',
        '{"a": [{"x": 1}], "b": [{"y": 2}]}',
        "[{}]",
        "[" * 9_999,
    ],
    ids=range(6),
)
def test_anything_else_is_only_text(text):
    reading = read("a.json", text)
    assert (reading.text, reading.tables) == (text, ())


def test_a_large_list_is_described_beside_the_rest_of_its_document():
    items = [{"name": f"item{n}", "n": n} for n in range(1, 1_002)]
    reading = read("a.json", json.dumps({"currency": "EUR", "items": items, "next": None}))
    assert (
        '{"currency": "EUR", "items": [1,001 records, given below], "next": null}' in reading.text
    )
    assert "[Column 'n': integer, 1,001 filled, from 1 to 1001]" in reading.text
    assert "item10 | 10" in reading.text
    assert "item11" not in reading.text


def test_records_with_too_many_keys_are_text_and_say_why():
    reading = read("a.json", json.dumps([{f"k{n}": n} for n in range(1_001)]))
    assert "no table. It has more than 1,000 columns" in reading.text


def test_a_record_that_is_a_total_is_said_to_be_left_out():
    reading = read("a.json", '[{"a": "x", "n": 1}, {"a": "y", "n": 2}, {"a": "Total", "n": 3}]')
    assert reading.tables[0].rows == 2
    assert "totals, which the table leaves out: 1" in reading.text
