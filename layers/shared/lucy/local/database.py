"""The file that the local stack's state is kept in.

SQLite, so that a change costs one row however much is stored, and a kill loses none.
"""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lucy.local.errors import StackError

FORMAT = 2
"""Raised when an earlier release could not read what is saved, so that it refuses the file."""
_APPLICATION = int.from_bytes(b"Lucy")
_SCHEMA = f"""
    CREATE TABLE records (kind TEXT, key TEXT, value BLOB, checksum INT, UNIQUE (kind, key));
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT};
    PRAGMA journal_mode = WAL;
"""
_UPSERT = """
    INSERT INTO records VALUES (?, ?, ?, ?)
    ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value, checksum = excluded.checksum
"""


class Database:
    """Values by kind and key, each kind in the order first written. Safe between threads."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        with self._explained():
            if not path.exists():
                _create(path)
            self._format = self._check()
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute("PRAGMA secure_delete = ON")  # What is forgotten is gone.

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def put(self, kind: str, key: str, value: Any) -> None:
        self.change(kind, {key: value})

    def change(self, kind: str, values: Mapping[str, Any]) -> None:
        """Write all or none. A value is bytes or fit for JSON, and None deletes its key."""
        with self._lock, self._explained(), self._connection as connection:
            if self._format < FORMAT:
                connection.execute(f"PRAGMA user_version = {FORMAT}")
                self._format = FORMAT
            for key, value in values.items():
                if value is None:
                    connection.execute("DELETE FROM records WHERE kind=? AND key=?", (kind, key))
                else:
                    data = value if isinstance(value, bytes) else json.dumps(value).encode()
                    connection.execute(_UPSERT, (kind, key, data, zlib.crc32(data)))

    def read(self, kind: str) -> dict[str, Any]:
        return {key: json.loads(data) for key, data in self.read_bytes(kind).items()}

    def read_bytes(self, kind: str) -> dict[str, bytes]:
        query = "SELECT key, value FROM records WHERE kind = ? ORDER BY rowid"
        with self._lock, self._explained():
            return dict(self._connection.execute(query, (kind,)))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Have several reads agree with each other while another process writes."""
        with self._connection:
            self._connection.execute("BEGIN")
            yield

    def _check(self) -> int:
        """The file's format. One that is foreign, newer or damaged is refused, and not touched."""
        with closing(sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise sqlite3.DatabaseError("it is not a state file")
            if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise StackError(
                    f"{self._path} was written by a newer Lucy (format {found}; this one reads "
                    f"{FORMAT}). Upgrade, or set LUCY_DATA_DIR to another directory."
                )
            rows = db.execute("SELECT CAST(IFNULL(value, '') AS BLOB), checksum FROM records")
            is_whole = db.execute("PRAGMA quick_check").fetchone() == ("ok",)
            if not is_whole or any(zlib.crc32(data) != checksum for data, checksum in rows):
                raise sqlite3.DatabaseError("it fails its integrity check")
        return int(found)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError, sqlite3.ProgrammingError) as error:
            raise StackError(f"Cannot use {self._path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise StackError(
                f"{self._path} is damaged ({error}) and was left as it is. "
                "Move it away to start afresh."
            ) from error


def _create(path: Path) -> None:
    """Create the file under another name first, so that a kill leaves no half-made one."""
    draft = path.with_suffix(".new")
    for leftover in (draft, Path(f"{path}-wal"), Path(f"{path}-shm")):
        leftover.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_SCHEMA)
    draft.replace(path)
