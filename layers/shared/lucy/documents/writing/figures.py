"""A number as it was given. Spreadsheets and charts write figures from this, and never round."""

from decimal import Decimal


def exact(number: float) -> Decimal:
    """The shortest decimal that reads back as the same number."""
    return Decimal(number) if isinstance(number, int) else Decimal(repr(number)).normalize()


def places_of(number: float) -> int:
    return max(-int(exact(number).as_tuple().exponent), 0)


def digits_of(number: float) -> int:
    return len(exact(number).as_tuple().digits)
