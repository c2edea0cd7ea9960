"""A thread's files, each fetched and parsed once and then kept for as long as the session."""

import hashlib
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from lucy import parallel
from lucy.clients.apart import READING_SECONDS, Heed, read_apart
from lucy.config import Settings
from lucy.conversation import File, Thread
from lucy.documents.reading.limits import MB, Unreadable
from lucy.documents.reading.parts import Picture, Reading, Table
from lucy.pipeline.secrets import mask
from lucy.slack import clips, files
from lucy.slack.client import Slack
from lucy.slack.files import NoFile
from lucy.store import workspace
from lucy.store.table import DAY
from lucy.store.table import Table as DynamoTable
from lucy.store.workspace import Kept, Objects

SMALL_FILE = 20 * MB
OPENING_SECONDS = 30
"""Of several files, none is begun after this long, so that the last ends within a shift."""
NO_TIME = "There was no time to open it along with the others. Try it again."
LONGEST_SECONDS = files.SECONDS + READING_SECONDS
"""The most that fetching and reading one file may take."""

AnyFile = File | Kept


def is_hers(file: AnyFile) -> bool:
    return isinstance(file, Kept) or file.is_hers


def _read_as(file: AnyFile) -> str:
    """The name whose ending chooses its reader."""
    return f"{file.name}.html" if isinstance(file, File) and file.form == "canvas" else file.name


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    table: DynamoTable
    objects: Objects
    thread: Thread
    asker: str
    heed: Heed = lambda: None

    def new(self) -> Kept:
        """A file of the asker's, yet to be given bytes and saved."""
        return Kept.new(self.asker, self.table.after(self.settings.session_days * DAY))

    def save(self, kept: Kept) -> Kept:
        return workspace.save(self.table, self.thread, replace(kept, at=self.table.clock.now()))

    def copy(self, file: AnyFile) -> Kept:
        """The file as it is in the workspace. Raises `NoFile`."""
        if isinstance(file, Kept):
            return file
        # A canvas changes under one address, so it is fetched each time and known by what it says.
        page = files.fetch_canvas(file, self.settings, self.heed) if file.form == "canvas" else b""
        known_by = f"{file.url} {file.size} {file.name}"  # Its tables are named after it.
        name = hashlib.sha256(known_by.encode(errors="replace") + page).hexdigest()[:32]
        if kept := workspace.find(self.table, self.thread, name):
            if not page:
                files.check(file, self.settings)  # A file can be deleted without its message.
            return kept
        user = file.user if file.user and not file.is_hers else self.asker
        kept = replace(
            self.new(), id=name, user=user, name=self.masked(file.name), sources=(file.source,)
        )
        if page:
            self.objects.put(kept.key(), page)
            return self.save(replace(kept, size=len(page)))
        with TemporaryDirectory() as folder:
            files.download(file, self.settings, path := Path(folder, "file"), self.heed)
            self.objects.put(kept.key(), path)
            return self.save(replace(kept, size=path.stat().st_size))

    def copy_each(self, files: Sequence[AnyFile]) -> list[Kept | NoFile]:
        """Small files side by side. Large ones take turns, for the disk's sake."""

        def copy(file: AnyFile) -> Kept | NoFile:
            try:
                with turn if file.size > SMALL_FILE else nullcontext():
                    if time.monotonic() > too_late:
                        raise NoFile(NO_TIME)
                    return self.copy(file)
            except NoFile as error:
                return error

        turn, too_late = threading.Lock(), time.monotonic() + OPENING_SECONDS
        return parallel.each(copy, files)

    def add(self, kept: Kept, content: bytes | Path, reading: Reading | None = None) -> None:
        """Keep a file that she has made, with its reading if that is known."""
        self.objects.put(kept.key(), content)
        if reading:
            self._keep_reading(kept, reading)
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        self.save(replace(kept, size=size, is_read=reading is not None))

    def read(self, file: AnyFile, copy: Kept | None = None) -> Reading:
        """Each table and picture is in the bucket under its path. Raises `NoFile`, `Unreadable`."""
        if isinstance(file, File) and file.form == "clip":  # Its transcript may be yet to come.
            slack = Slack(self.settings.bot_token, self.settings.slack_url, self.table.clock)
            return Reading(self.masked(clips.transcript(file, slack, self.settings, self.heed)))
        kept = copy or self.copy(file)
        if kept.is_read:
            reading = _stored().validate_json(self.objects.get(kept.key("reading")))
        else:
            with TemporaryDirectory() as name:
                path = self.objects.fetch(kept.key(), Path(name, "file"))
                try:
                    found = read_apart(_read_as(file), path, Path(name), is_hers(file), self.heed)
                except Unreadable as error:
                    found = Reading(refusal=str(error))
                reading = self._keep_reading(kept, found)
            workspace.save(self.table, self.thread, replace(kept, is_read=True))
        if reading.refusal:
            raise Unreadable(reading.refusal)
        return reading

    def fetch(self, table: Table, path: Path) -> Table:
        return replace(table, path=self.objects.fetch(table.path.as_posix(), path))

    def masked(self, text: str) -> str:
        return mask(text, self.settings.secrets).encode(errors="replace").decode()

    def _keep_reading(self, kept: Kept, found: Reading) -> Reading:
        parts: list[Table | Picture] = [*found.tables, *found.pictures]
        parallel.each(lambda part: self.objects.put(kept.key(part.path.name), part.path), parts)
        reading = Reading(
            # Masked whole, since the edge of a page could leave half of a secret unrecognised.
            self.masked(found.text),
            tuple(replace(each, path=Path(kept.key(each.path.name))) for each in found.tables),
            tuple(replace(each, path=Path(kept.key(each.path.name))) for each in found.pictures),
            self.masked(found.refusal),
        )
        self.objects.put(kept.key("reading"), _stored().dump_json(reading))
        return reading


@cache
def _stored() -> TypeAdapter[Reading]:
    return TypeAdapter(Reading)
