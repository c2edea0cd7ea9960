"""Where the local stack keeps its files, and how another command finds it running."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from lucy.local.errors import StackError


@dataclass(frozen=True)
class Address:
    aws_url: str
    access_key: str
    names: dict[str, str]
    """The agent's variables, which name the table, the queues, the schedules and the bucket."""


def data_directory() -> Path:
    shared = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    path = Path(os.environ.get("LUCY_DATA_DIR") or shared / "lucy").expanduser()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StackError(f"Cannot write {path}: {error.strerror}. Set LUCY_DATA_DIR.") from error
    return path


def state_file(directory: Path, *, is_slack_played: bool) -> Path:
    """The state file. Played Slack has its own, or `lucy chat` would use up real reminders."""
    return directory / ("state.db" if is_slack_played else "state-slack.db")


def shelf_of(state: Path) -> Path:
    """The folder that stands in for the knowledge bucket. moto would hold it all in memory."""
    return state.absolute().with_name(f"{state.stem}-knowledge")


@contextmanager
def claimed(directory: Path) -> Iterator[bool]:
    """Whether this process is now the directory's one writer. The claim dies with the process."""
    path = directory / "state.lock"
    with ExitStack() as held:
        try:
            with suppress(FileExistsError):  # Closing a file drops the process's locks on it.
                path.touch(mode=0o600, exist_ok=False)
            # SQLite's lock, because it works on every system.
            held.enter_context(closing(sqlite3.connect(path, timeout=0.2))).execute(
                "BEGIN EXCLUSIVE"
            )
            (directory / "running.json").unlink(missing_ok=True)  # A killed stack leaves it.
            is_ours = True
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                raise StackError(f"Cannot lock {path}: {error}. Set LUCY_DATA_DIR.") from error
            is_ours = False
        yield is_ours


@contextmanager
def published(directory: Path, address: Address) -> Iterator[None]:
    path, draft = directory / "running.json", directory / "running.new"
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(asdict(address)))
    draft.replace(path)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def running() -> Address | None:
    """The running stack's address. Trust it only while another process holds the claim."""
    try:
        return Address(**json.loads((data_directory() / "running.json").read_text()))
    except (OSError, ValueError, TypeError):
        return None
