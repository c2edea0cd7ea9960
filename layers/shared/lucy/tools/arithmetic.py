"""Sums, which models get wrong in their heads, without the wait for a sandbox."""

import ast
import decimal
import operator
import re
from collections.abc import Callable, Mapping
from decimal import Decimal

from pydantic import Field

from lucy.provenance import OURS
from lucy.tools.tool import Arguments, Family, ToolContext, ToolFailed, tool

DIGITS = 34
_OPERATORS: Mapping[type, Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
# Only as a factor: "200 + 10%" could mean 220 or 200.1.
_PERCENTAGE = re.compile(r"[\d.]+%(?= ?\*)|(?:(?<=\*)|(?<=\* ))[\d.]+%")


class Sum(Arguments):
    expression: str = Field(
        max_length=1_000,
        description="Numbers with no commas, and + - * / % ( ). Keep a percent sign, as in 5% * 80",
    )


@tool("read", "work out a sum", is_everyday=True, origin=OURS, is_repeatable=True)
def calculate(arguments: Sum, context: ToolContext) -> str:
    """Do arithmetic: add up, subtract, multiply or divide numbers."""
    text = " ".join(arguments.expression.split())
    with decimal.localcontext(prec=DIGITS, Emax=300, Emin=-300) as digits:
        digits.clear_flags()
        try:
            plain = _PERCENTAGE.sub(lambda found: f"({found[0][:-1]} / 100)", text)
            value = _value(ast.parse(plain, mode="eval").body, plain).normalize()
        except (SyntaxError, ValueError, RecursionError):
            raise ToolFailed(
                "Use only plain numbers, + - * / ** and brackets. A percentage must be a factor."
            ) from None
        except ArithmeticError:
            raise ToolFailed("That has no value: it divides by zero, or is too large.") from None
        return f"{text} {'is about' if digits.flags[decimal.Inexact] else '='} {value:zf}"


def _value(node: ast.expr, text: str) -> Decimal:
    match node:
        # From the digits as written, since a float has already lost some. `#` would hide the rest.
        case ast.Constant(int() | float()) if "#" not in text:
            return Decimal(ast.get_source_segment(text, node) or "")
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, text))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left, text), _value(right, text))
            if not value.is_finite():  # Zero to a negative power, which Decimal lets pass.
                raise ZeroDivisionError
            return value
    raise ValueError


FAMILY = Family([calculate])
