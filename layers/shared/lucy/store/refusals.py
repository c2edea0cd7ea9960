"""AWS's expected refusals, known by their codes."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import ClientError


@contextmanager
def ignoring(code: str) -> Iterator[None]:
    """Not by class: threads that meet a client's first errors at once each get their own."""
    try:
        yield
    except ClientError as error:
        if error.response["Error"]["Code"] != code:
            raise
