"""A command's folder: the thread's files go in by links, and those that it made come back."""

import re
import time
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lucy.clients.sandbox import FILE_BYTES, LINK_SECONDS, MOST_FILES_BACK, Links, SandboxFailed
from lucy.conversation import NewFile
from lucy.documents.reading.formats import may_hold_tables
from lucy.documents.reading.limits import LARGEST_FILE, MB, Unreadable
from lucy.documents.reading.parts import CLEAN, Table
from lucy.pipeline.secrets import mask_in_file
from lucy.slack.files import NoFile
from lucy.store.workspace import UNPOSTED, Kept
from lucy.telemetry import log_failure
from lucy.tools.thread_files import remarks_on
from lucy.workspace import NO_TIME, OPENING_SECONDS, AnyFile, Workspace, is_hers

if TYPE_CHECKING:
    from lucy.services import Services

MOST_FILES_IN = 40
MOST_BYTES_IN = 600 * MB
MOST_NAMED = 20
RETURNING_SECONDS = 30


def chosen_for(command: str, newest_first: Collection[AnyFile]) -> tuple[list[AnyFile], str]:
    """The files that fit a command's folder, and a remark that names the others.

    Those that it names come first, and people's come before hers.
    """
    chosen: list[AnyFile] = []
    left, room = [], MOST_BYTES_IN
    for file in sorted(newest_first, key=lambda f: (f.name not in command, is_hers(f))):
        if len(chosen) < MOST_FILES_IN and min(file.size, LARGEST_FILE) <= room:
            chosen.append(file)
            room -= min(file.size, LARGEST_FILE)
        else:
            left.append(file.name)
    names = ", ".join(left[:MOST_NAMED]) + (", and more" if left[MOST_NAMED:] else "")
    rule = f"It takes {MOST_FILES_IN} files and {MOST_BYTES_IN // MB} MB, and first those you name"
    return chosen, f"[Not in the folder: {names}. {rule}]\n" if left else ""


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
    """Run a command among files. What it makes is kept as `like` is."""
    if not services.settings.sandbox_function:
        raise SandboxFailed("The sandbox has been turned off.")
    folder, objects = _gather(workspace, files, command), workspace.objects
    slots = [replace(like, id=uuid.uuid4().hex) for _ in range(2 * MOST_FILES_BACK + 1)]
    links = Links(
        {name: objects.link_to_get(key, LINK_SECONDS) for name, key in folder.keys.items()},
        [objects.link_to_put(slot.key(), LINK_SECONDS) for slot in slots],
    )
    workspace.heed()
    end = deadline - RETURNING_SECONDS
    try:
        report, names = services.sandbox.run(workspace.thread, command, links, end)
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
    posted = sum(each.size for each in made if not each.name.startswith(UNPOSTED))
    # The top of the folder, work/ and the output each have the same limit.
    if posted > FILE_BYTES or sum(each.size for each in made) > 3 * FILE_BYTES:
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
            self.notes.append(f"[Two files would have the name {name}, so one is left out]")
        self.keys.setdefault(on_disk, key)

    def add_tables(self, file: str, tables: Sequence[Table]) -> None:
        for table in tables:
            self.add(table.name + CLEAN, table.path.as_posix())
        if [table.name for table in tables] not in ([], [file]):
            names = ", ".join(_on_disk(table.name + CLEAN) for table in tables)
            self.notes.append(f"[The tables of {file}, in its order: {names}]")


def _gather(workspace: Workspace, files: Sequence[AnyFile], command: str) -> _Folder:
    folder, copied = _Folder(), []
    for file, copy in zip(files, workspace.copy_each(files), strict=True):
        if isinstance(copy, NoFile):
            folder.notes.append(f"[{file.name} is not in the folder. {copy}]")
        else:
            folder.add(file.name, copy.key())
            if may_hold_tables(file.name):
                copied.append((file, copy))
    too_late, names = time.monotonic() + OPENING_SECONDS, [file.name for file in files]
    for file, copy in copied:
        try:
            if not copy.is_read and time.monotonic() > too_late:
                raise Unreadable(NO_TIME)
            reading = workspace.read(file, copy)
        except Unreadable as error:
            folder.notes.append(f"[There is no {file.name}{CLEAN}. {error}]")
            continue
        folder.add_tables(file.name, reading.tables)
        if reading.tables and file.name in command:
            folder.notes += remarks_on(file, reading, names)
    return folder


def _on_disk(name: str) -> str:
    """A file name that is safe on a disk. Slack allows more."""
    within = UNPOSTED if name.startswith(UNPOSTED) else ""
    short = name.removeprefix(within).encode(errors="replace")[-200:].decode(errors="ignore")
    # A file named as the folder of unposted ones gets an underscore too.
    return within + re.sub(r"[/\x00-\x1f]|^\.{0,2}$|(?<=^work)$", "_", short)
