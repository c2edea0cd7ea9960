import pytest

from lucy.tools.arithmetic import calculate
from lucy.tools.tool import ToolFailed
from world.model import use


def result_of(expression):
    return calculate.run(calculate.check({"expression": expression}), None).removeprefix(expression)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", " = 0.3"),
        ("-(12345678901234567.89 - 0.01) * 100", " = -1234567890123456788"),
        ("2 ** 10 / 4", " = 256"),
        ("17.5% * 86420", " = 15123.5"),
        ("80 + 80*5%", " = 84"),
        ("0 * -1", " = 0"),
        ("2 / 3", f" is about 0.{'6' * 33}7"),
    ],
)
def test_a_sum_is_exact_or_says_that_it_is_not(expression, result):
    assert result_of(expression) == result


@pytest.mark.parametrize(
    "expression",
    [
        "1,000 + 1",
        "2^3",
        "200 + 10%",
        "10 % 3",
        "2 * 10%3",
        "1,000% * 2",
        "1 / 0",
        "1 / 0 ** -1",
        "9 ** 9 ** 9",
        "1e999999",
        "True",
        "0x10",
        "1 # + 2",
        "id(1)",
        "-" * 999 + "1",
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(ToolFailed):
        result_of(expression)


def test_it_needs_no_sandbox_and_leaves_no_receipt(office):
    office.model.script = use("calculate", {"expression": "48213 * 977"})
    assert office.replies(office.ask()) == ["Done."]
    assert office.model.asked[-1].results == ["48213 * 977 = 47104101"]
