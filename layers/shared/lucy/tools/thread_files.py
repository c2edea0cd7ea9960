"""Which files a task may use: those in its Slack thread, and those that she has kept beside it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from lucy.conversation import File
from lucy.documents.reading.parts import Reading
from lucy.provenance import OTHERS, Provenance, source_of
from lucy.session.erased import Erasures
from lucy.session.tasks import Tasks
from lucy.slack import history
from lucy.slack.client import SlackFailed
from lucy.slack.files import looked_up
from lucy.slack.text import files_of, told_apart
from lucy.store import deletions, workspace
from lucy.store.workspace import UNPOSTED, Kept
from lucy.text.data import as_data
from lucy.tools.tool import ToolContext, ToolFailed
from lucy.workspace import AnyFile

MOST_SOURCES = 2_000
REMARK_CHARACTERS = 3_000


def thread_files(context: ToolContext) -> dict[str, AnyFile]:
    """The files by name, newest first, hers included.

    Of two in Slack with one name the later has it, and the other is "NAME (earlier)".
    """
    dated: list[tuple[float, AnyFile]] = [*_in_slack(context), *_made(context)]
    files: dict[str, AnyFile] = {}
    for _, file in reversed(sorted(dated, key=lambda each: each[0])):  # noqa: C413  Ties too.
        while file.name in files and isinstance(file, File):
            file = replace(file, name=file.name_with("earlier"))
        files.setdefault(file.name, file)
    return files


def remarks_on(file: AnyFile, reading: Reading, files: Collection[str]) -> list[str]:
    """What the model must know of a person's file, even if it computes on it without reading it."""
    if isinstance(file, Kept):
        return []
    remarks = [] if file.is_hers else reading.remarks
    if (earlier := file.name_with("earlier")) in files:
        whose = ", which you made" if file.is_hers else ""
        remarks = [f'[This is the latest of that name{whose}. There is also "{earlier}"]', *remarks]
    return [f"=== {file.name} ===", _start_of("\n".join(remarks))] if remarks else []


def _start_of(remarks: str) -> str:
    if len(remarks) <= REMARK_CHARACTERS:
        return remarks
    return remarks[:REMARK_CHARACTERS].rpartition("\n")[0] + "\n[read_file has more remarks]"


def no_such(what: str, names: list[str]) -> ToolFailed:
    listed = as_data(f"the {what}s that there are", "\n".join(names) or "(none)")
    return ToolFailed(f"There is no {what} of that name.\n{listed}", OTHERS)


def provenance_of(*files: AnyFile) -> Provenance:
    each = (file.sources if isinstance(file, Kept) else (file.source,) for file in files)
    return Provenance(sources=tuple(sorted({source for its in each for source in its})))


def in_view(tasks: Tasks, *more: str) -> tuple[str, ...]:
    """The sources of whatever the model now makes, since it may repeat anything that it sees."""
    shown = set(tasks.provenance.sources) - Erasures.of(tasks).sources
    return tuple(sorted({*shown, *more}))[-MOST_SOURCES:]


def own_file(context: ToolContext, name: str, sources: tuple[str, ...]) -> Kept:
    """A file that the task is about to make, with all that decides who may use it later."""
    return replace(
        context.workspace.new(),
        name=name,
        sources=in_view(context.tasks, *sources),
        access=context.access,
        account=context.account,
    )


def _in_slack(context: ToolContext) -> list[tuple[float, File]]:
    said = [each for task in context.tasks.values() for each in task.words]
    # A line that joined from the top of a DM is not in the thread.
    found = [(each.channel, each.slack_ts, each.user, each.files) for each in said]
    thread, slack = context.thread, context.services.slack
    with suppress(SlackFailed):
        found += [
            (thread.channel, each["ts"], each.get("user", ""), files_of(each))
            for each in history.replies(slack, thread)
        ]
    lucy, deleted = context.request.lucy, Erasures.of(context.tasks).sources
    once = {
        (ts, file.id or file.name): replace(file, source=source, user=user, is_hers=user == lucy)
        for channel, ts, user, its in found
        if (source := source_of(channel, ts)) not in deleted
        for file in its
    }
    # A task that an earlier release logged knows its files by name alone.
    newer = {(file.source, file.name) for file in once.values() if file.id}
    listed = [each for each in once.values() if each.id or (each.source, each.name) not in newer]
    by_message = groupby(looked_up(sorted(listed, key=_posted_at), slack), _posted_at)
    return [(at, file) for at, its in by_message for file in told_apart(its)]


def _posted_at(file: File) -> float:
    return float(file.source.partition("/")[2])


def _made(context: ToolContext) -> list[tuple[float, Kept]]:
    """Slack shows an upload only after a while, so hers count until their request is over."""
    made = [
        each
        for each in workspace.of(context.table, context.thread)
        if each.name.startswith(UNPOSTED) or each.account == context.account
        if each.account and context.access.covers(each.access)
    ]
    deleted = deletions.among(context.table, provenance_of(*made).sources)
    return [(each.at, each) for each in made if deleted.isdisjoint(each.sources)]
