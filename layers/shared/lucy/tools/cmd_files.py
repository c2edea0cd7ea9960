"""Which of a thread's files go into the sandbox, and under what names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lucy import parallel
from lucy.clients.sandbox import FILE_BYTES
from lucy.config import Settings
from lucy.conversation import File
from lucy.documents.reading import clean_table
from lucy.slack.files import NoFile, download

MOST_FILES_IN = 24
_NO_ROOM = f"A command's files may total {FILE_BYTES // 2**20} MB, and the newest go first."


@dataclass
class Folder:
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """For the model: what is not there, and why."""

    def add(self, name: str, content: bytes | NoFile) -> None:
        if isinstance(content, NoFile):
            self.notes.append(f"[{name} is not in the folder. {content}]")
        elif sum(map(len, self.files.values())) + len(content) > FILE_BYTES:
            self.add(name, NoFile(_NO_ROOM))
        else:
            self.files.setdefault(name, content)


def gather(files: Sequence[File], settings: Settings) -> Folder:
    """Download files, given newest first, into a folder. What cannot fit is not downloaded."""

    def fetch(file: File) -> bytes | NoFile:
        try:
            return download(file, settings)
        except NoFile as error:
            return error

    folder, chosen, room = Folder(), [], FILE_BYTES
    for file in files:
        if file.size <= room:
            chosen.append(file)
            room -= file.size
        else:
            folder.add(file.name, NoFile(_NO_ROOM))
    for file, content in zip(chosen, parallel.each(fetch, chosen), strict=True):
        folder.add(_on_disk(file.name), content)
    for name, content in list(folder.files.items()):
        if table := clean_table(name, content):
            folder.add(f"{name}.clean.csv", table)
    return folder


def _on_disk(name: str) -> str:
    """A file name that is safe on a disk. Slack allows more."""
    short = name.encode(errors="replace")[-200:].decode(errors="ignore")
    return re.sub(r"[/\x00-\x1f]|^\.{0,2}$", "_", short)
