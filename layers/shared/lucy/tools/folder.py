"""A command's folder: the thread's files go in by links, and those that it made come back."""

import re
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lucy.clients.sandbox import FILE_BYTES, LINK_SECONDS, MOST_FILES_BACK, Links, SandboxFailed
from lucy.conversation import NewFile
from lucy.documents.reading.formats import may_hold_tables
from lucy.documents.reading.limits import MB, Unreadable
from lucy.documents.reading.parts import CLEAN
from lucy.pipeline.secrets import mask_in_file
from lucy.slack.files import NoFile
from lucy.store.workspace import UNPOSTED, Kept
from lucy.telemetry import log_failure
from lucy.workspace import AnyFile, Workspace

if TYPE_CHECKING:
    from lucy.services import Services

MOST_FILES_IN = 24
MOST_BYTES_IN = 600 * MB
GATHERING_SECONDS = 60
_NO_ROOM = f"A command gets the newest {MOST_FILES_IN} files, up to {MOST_BYTES_IN // MB} MB."
_NO_TIME = "There was no time to fetch it. The next command will have it."


@dataclass(frozen=True)
class Ran:
    report: str
    files: tuple[NewFile, ...] = ()
    """Those to post."""


def execute(
    services: "Services",
    workspace: Workspace,
    command: str,
    files: Sequence[AnyFile],
    like: Kept,
    deadline: float,
) -> Ran:
    """Run a command among files, given newest first. What it makes is kept as `like` is."""
    if not services.settings.sandbox_function:
        raise SandboxFailed("The sandbox has been turned off.")
    folder, objects = _gather(workspace, files), workspace.objects
    slots = [replace(like, id=uuid.uuid4().hex) for _ in range(2 * MOST_FILES_BACK)]
    links = Links(
        {name: objects.link_to_get(key, LINK_SECONDS) for name, key in folder.keys.items()},
        [objects.link_to_put(slot.key(), LINK_SECONDS) for slot in slots],
    )
    workspace.heed()
    try:
        report, names = services.sandbox.run(workspace.thread, command, links, deadline)
    except SandboxFailed as error:
        log_failure("The sandbox gave no result", error)
        raise
    workspace.heed()
    named = zip(map(workspace.masked, names), slots, strict=False)
    made = _checked(workspace, [replace(slot, name=name) for name, slot in named])
    notes = [f"[{each.name} is kept]" for each in made if each.name.startswith(UNPOSTED)]
    posted = (_to_post(workspace, each) for each in made if not each.name.startswith(UNPOSTED))
    return Ran(workspace.masked("\n".join([*folder.notes, *notes, report])), tuple(posted))


def _checked(workspace: Workspace, made: list[Kept]) -> list[Kept]:
    """Save the files, with the sizes that the bucket gives. The sandbox's word is not taken."""
    made = [replace(each, size=workspace.objects.size(each.key())) for each in made]
    for is_posted in (True, False):
        sizes = (each.size for each in made if each.name.startswith(UNPOSTED) != is_posted)
        if sum(sizes) > FILE_BYTES:
            raise SandboxFailed("The command gave back more than it may.")
    return list(map(workspace.save, made))


def _to_post(workspace: Workspace, kept: Kept) -> NewFile:
    """A file with only her own secrets masked, since a wrong guess would spoil its data."""
    content = workspace.objects.get(kept.key())
    return NewFile(kept.name, mask_in_file(content, workspace.settings.secrets))


@dataclass
class _Folder:
    keys: dict[str, str] = field(default_factory=dict)
    """Where in the bucket each file is, by its name on the disk."""
    notes: list[str] = field(default_factory=list)
    """For the model: what is not there and why, and what is there under another name."""

    def add(self, name: str, key: str) -> None:
        if (on_disk := _on_disk(name)) in self.keys:
            self.notes.append(f"[A newer file has the name {name}, so the older is left out]")
        self.keys.setdefault(on_disk, key)


def _gather(workspace: Workspace, files: Sequence[AnyFile]) -> _Folder:
    folder, room, began, copied = _Folder(), MOST_BYTES_IN, time.monotonic(), []
    for file in files[:MOST_FILES_IN]:
        try:
            if file.size > room:
                raise NoFile(_NO_ROOM)
            if time.monotonic() - began > GATHERING_SECONDS:
                raise NoFile(_NO_TIME)
            kept = workspace.copy(file)
        except NoFile as error:
            folder.notes.append(f"[{file.name} is not in the folder. {error}]")
        else:
            folder.add(file.name, kept.key())
            copied.append((file, kept))
            room -= kept.size
    if older := len(files[MOST_FILES_IN:]):
        folder.notes.append(f"[Older files that are not in the folder: {older}. {_NO_ROOM}]")
    for file, kept in copied:
        is_late = not kept.is_read and time.monotonic() - began > GATHERING_SECONDS
        if may_hold_tables(file.name):
            _add_tables(folder, workspace, file, kept, is_late=is_late)
    return folder


def _add_tables(
    folder: _Folder, workspace: Workspace, file: AnyFile, kept: Kept, *, is_late: bool
) -> None:
    try:
        if is_late:
            raise Unreadable(_NO_TIME)
        tables = workspace.read(file, kept).tables
    except Unreadable as error:
        folder.notes.append(f"[There is no {file.name}{CLEAN}. {error}]")
        return
    for table in tables:
        folder.add(table.name + CLEAN, table.path.as_posix())
    if [table.name for table in tables] not in ([], [file.name]):
        names = ", ".join(_on_disk(table.name + CLEAN) for table in tables)
        folder.notes.append(f"[The tables of {file.name}, in its order: {names}]")


def _on_disk(name: str) -> str:
    """A file name that is safe on a disk. Slack allows more."""
    within = UNPOSTED if name.startswith(UNPOSTED) else ""
    short = name.removeprefix(within).encode(errors="replace")[-200:].decode(errors="ignore")
    # A file named as the folder of unposted ones gets an underscore too.
    return within + re.sub(r"[/\x00-\x1f]|^\.{0,2}$|(?<=^work)$", "_", short)
