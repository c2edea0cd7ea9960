"""What comes of making a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Made:
    content: bytes
    remarks: Sequence[str] = ()
    """A sentence for the model on each way in which the file departs from what was given."""


class DoesNotFit(Exception):
    """The content is too large for the file. The message says which limit it passed."""


def remark(what: str, cases: Iterable[str], most: int = 5) -> list[str]:
    """A sentence that names the first few cases and counts the rest, or none if there are none."""
    distinct = list(dict.fromkeys(cases))
    named = ", ".join(each if len(each) <= 60 else f"{each[:59]}…" for each in distinct[:most])
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return [f"{what}: {named}{more}."] if distinct else []
