import csv
import io
import random
import zipfile

import openpyxl
import pytest

from lucy.documents.writing.spreadsheets import as_csv, as_xlsx


def column(*values):
    made = as_xlsx(["a"], [[value] for value in values])
    return openpyxl.load_workbook(io.BytesIO(made.content)).active["A"][1:], made


def test_every_number_is_read_back_as_it_was_given():
    chance = random.Random(0)
    numbers = [chance.uniform(-1, 1) * 10.0 ** chance.randint(-40, 14) for _ in range(200)]
    numbers += [0.1 + 0.2, 5e-324, 6.02e23, 999_999_999_999_999, 0]
    assert [cell.value for cell in column(*numbers)[0]] == numbers
    text = as_csv(["a"], [[number] for number in numbers]).content.decode("utf-8-sig")
    assert [float(field) for [field] in list(csv.reader(io.StringIO(text)))[1:]] == numbers


@pytest.mark.parametrize("number", [10**15 + 1, 10**40 + 1, 1234567890123456.0])
def test_a_whole_number_too_long_for_excel_keeps_its_digits(number):
    assert column(number)[0][0].value == str(int(number))
    assert as_csv(["a"], [[number]]).content.split()[1].decode() == str(int(number))


@pytest.mark.parametrize(
    ("numbers", "pattern", "shown"),
    [
        ([0.1234567, 0.1234568], "#,##0.00#####", "0.1234567"),
        ([1200, 0.00001], "#,##0.00000", "1,200.00000"),
        ([1.5e-40], "0.0#############E+00", "1.5E-40"),
    ],
)
def test_a_columns_format_hides_no_digit_and_has_room(numbers, pattern, shown):
    [cell, *_], made = column(*numbers)
    assert (cell.number_format, made.remarks) == (pattern, [])
    assert cell.parent.column_dimensions["A"].width > len(shown)


def test_digits_that_excel_does_not_show_are_named():
    assert column(1 / 3)[1].remarks[0].endswith("15 digits of: 0.3333333333333333.")


def test_text_that_looks_like_one_of_excels_escapes_is_not_stored_as_one():
    [cell], made = column("Order_x0020_Id")
    assert cell.value == "Order_x0020_Id"
    stored = zipfile.ZipFile(io.BytesIO(made.content))
    assert not any(b"_x0020_" in stored.read(name) for name in stored.namelist())
