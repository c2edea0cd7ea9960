"""Where the local stack keeps its files, and how another command finds it running."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from lucy.local.errors import StackError


@dataclass(frozen=True)
class Address:
    aws_url: str
    access_key: str
    table: str


def data_directory() -> Path:
    shared = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    path = Path(os.environ.get("LUCY_DATA_DIR") or shared / "lucy").expanduser()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StackError(f"Cannot write {path}: {error.strerror}. Set LUCY_DATA_DIR.") from error
    return path


@contextmanager
def published(directory: Path, address: Address) -> Iterator[None]:
    path = directory / "running.json"
    path.touch(mode=0o600)
    path.write_text(json.dumps(asdict(address)))
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def running() -> Address | None:
    path = data_directory() / "running.json"
    return Address(**json.loads(path.read_text())) if path.exists() else None
