"""An export as JSON Lines: a header, an item a line in DynamoDB's notation, and a checksum."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from lucy.conversation import Json
from lucy.store import backup
from lucy.store.backup import Saved
from lucy.store.table import FORMAT, key_of, plain, typed

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, ArithmeticError, RecursionError)


class BadExport(Exception):
    """The message says what is wrong, and where."""


def dump(saved: Iterable[Saved]) -> Iterator[str]:
    yield json.dumps({"lucy_export": FORMAT})
    digest = hashlib.sha256()
    for each in saved:
        row = {"item": typed(each.item)} | ({} if each.html is None else {"html": each.html})
        digest.update(_canonical(row))
        yield json.dumps(row, sort_keys=True)
    yield json.dumps({"sha256": digest.hexdigest()})


def load(lines: Iterable[str]) -> list[Saved]:
    """The checksum is of the values, so a change of line endings or spacing does no harm."""
    rows = ((number, _row(number, line)) for number, line in enumerate(lines, 1) if line.strip())
    _check_format(next(rows, (0, {}))[1].get("lucy_export"))
    saved: list[Saved] = []
    digest = hashlib.sha256()
    for number, row in rows:
        if "sha256" in row:
            if row["sha256"] != digest.hexdigest():
                raise BadExport("Its checksum does not match: it was changed after the export.")
            if extra := next(rows, None):
                raise BadExport(f"Line {extra[0]} comes after the end of the export.")
            return saved
        saved.append(_saved(number, row))
        digest.update(_canonical(row))
    raise BadExport("It is cut short: the last line, with the checksum, is missing.")


def _row(number: int, line: str) -> Json:
    try:
        row = json.loads(line)
    except _MALFORMED:
        row = None
    if not isinstance(row, dict):
        raise BadExport(f"Line {number} is not one whole JSON object.")
    return row


def _saved(number: int, row: Json) -> Saved:
    try:
        item = plain(row["item"])
        key_of(item)
        _check_format(int(item["format"]))
        backup.page_of(item)
        backup.trigger_of(item)
    except _MALFORMED as error:
        raise BadExport(f"Line {number} is not an item of Lucy's table.") from error
    return Saved(item, row.get("html"))


def _check_format(found: object) -> None:
    if not isinstance(found, int):
        raise BadExport("It does not start as a file from `lucy export` does.")
    if found > FORMAT:
        raise BadExport(f"It has format {found}, and this Lucy reads up to {FORMAT}. Upgrade her.")


def _canonical(row: Json) -> bytes:
    return json.dumps(row, sort_keys=True).encode()
