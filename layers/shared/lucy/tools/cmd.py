"""A shell with Python, so that totals are computed and not guessed."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.clients import sandbox
from lucy.completion import Completion
from lucy.conversation import File, JobResult, ScheduledRun, Thread, Words
from lucy.provenance import OTHERS, OURS, Provenance, mixed
from lucy.session.tasks import Task
from lucy.slack import files as downloads
from lucy.store import under_way
from lucy.store.queue import Job
from lucy.store.workspace import Kept
from lucy.tools.folder import chosen_for, execute
from lucy.tools.thread_files import in_view, own_file, provenance_of, thread_files
from lucy.tools.tool import (
    ON_FILES,
    Arguments,
    Family,
    Result,
    ToolContext,
    ToolFailed,
    always,
    failing_on,
    tool,
)
from lucy.workspace import AnyFile

if TYPE_CHECKING:
    from lucy.services import Services

MOST_IN_BACKGROUND = 5
"""The most jobs for one request of a person's, with all the tasks that their results open."""
STARTED = (
    "Started in the background. Its result will come to you by itself, so do not wait for it. "
    "If the asker calls it off, run the tool stop_commands."
)
_LONGEST = downloads.SECONDS + sandbox.WAKING_SECONDS + sandbox.COMMAND_SECONDS


class Command(Arguments):
    command: str = Field(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")
    background: bool = Field(False, description="For long work")


@tool(
    "read",
    "run a command",
    seconds=lambda arguments: 0 if arguments.background else _LONGEST,
    abort=lambda arguments, context: abort(context.services, context.thread, arguments.command),
    is_everyday=True,
    **ON_FILES,  # Each also takes one of the account's Lambdas, which triage may need.
)
def cmd(arguments: Command, context: ToolContext) -> Result:
    """Run a bash command. It has only coreutils, grep, sed, awk and python3 with pandas: no
    find, xargs or network. Its folder has this thread's files, and NAME.clean.csv for a table NAME.
    Files written there are posted; those in work/ are only kept.
    """
    files, left_out = chosen_for(arguments.command, thread_files(context).values())
    origin = mixed([context.origin, OTHERS if files else OURS])
    provenance = replace(provenance_of(*files), origin=origin)
    if arguments.background:
        _allow_in_background(context, arguments.command)
        _start_job(context, arguments.command, files, provenance, left_out)
        return Result(STARTED, provenance=Provenance(OURS))
    like = own_file(context, "", provenance.sources)
    with failing_on(sandbox.SandboxFailed):
        ran = execute(
            context.services, context.workspace, arguments.command, files, like, context.deadline
        )
    return Result(left_out + ran.report, files=ran.files, provenance=provenance)


def _start_job(
    context: ToolContext,
    command: str,
    files: Sequence[AnyFile],
    provenance: Provenance,
    left_out: str,
) -> None:
    # Its result repeats the command, which may repeat anything that is in view.
    provenance = replace(provenance, sources=in_view(context.tasks, *provenance.sources))
    report = replace(
        _report(context.task, command), provenance=provenance, scope=context.scope, output=left_out
    )
    in_slack = tuple(each for each in files if isinstance(each, File))
    kept = tuple(each.id for each in files if isinstance(each, Kept))
    under_way.begin(context.table, report, is_job=True)
    context.services.queue.start(Job(report, command, in_slack, kept, context.access))


@tool("write", "stop the background commands", origin=OURS, stays_here=always)
def stop_commands(arguments: Arguments, context: ToolContext) -> str:
    """Call off the commands that are running in the background for the asker in this thread."""
    jobs = [work for work in under_way.of(context.table, context.request) if work.is_job]
    if not (running := [job for job in jobs if not job.stopped_by]):
        raise ToolFailed("None is running.")
    for job in running:
        under_way.stop(context.table, job, context.task.id)
    return "Stopped."


def abort(services: "Services", thread: Thread, command: str) -> None:
    if services.settings.sandbox_function:
        services.sandbox.abort(thread, command)


def _report(task: Task, command: str) -> JobResult:
    """The message that will carry the result. Its `ts` is the same if the call is repeated."""
    step = task.latest(Completion)
    digest = hashlib.sha256(f"{task.request.thread.key}/{step.seq}/{command}".encode()).hexdigest()
    return task.request.recast(
        JobResult,
        # Just before the step, so that every post about the job comes after it.
        ts=f"{int(step.at) - 1}.{int(digest, 16) % 1_000_000:06d}",
        received=step.at,
        text="Report the result of the background command",
        joins="",
        account=task.request.paid_by,
    )


def _allow_in_background(context: ToolContext, command: str) -> None:
    # Its result would open a task that is free of the schedule's limits.
    if isinstance(context.request, ScheduledRun):
        raise ToolFailed("A scheduled run cannot use the background. Run it in the foreground.")
    own = _in_background(context.task)
    before = max((at for at, each in enumerate(own) if each == command), default=len(own))
    if before + _started_by_earlier_tasks(context) >= MOST_IN_BACKGROUND:
        raise ToolFailed(f"One request may start {MOST_IN_BACKGROUND} background commands at most.")


def _started_by_earlier_tasks(context: ToolContext) -> int:
    """How many were started since the last task that the asker's own words opened."""
    opened, started = context.task.entries[0].seq, 0
    tasks = sorted(context.tasks.values(), key=lambda task: -task.entries[0].seq)
    for task in tasks:
        request = task.request
        is_own = request.user == context.asker.id and not isinstance(request, ScheduledRun)
        if task.entries[0].seq > opened or not is_own:
            continue
        if task is not context.task:
            started += len(_in_background(task))
        if isinstance(request, Words):
            return started
    return MOST_IN_BACKGROUND  # The start has been compacted away, so the chain is long enough.


def _in_background(task: Task) -> list[str]:
    """The commands that it has started or is about to start, in order."""
    commands, results = [], task.results
    for call in task.calls.values():
        if call.name == cmd.name and (call.id not in results or results[call.id].outcome == "done"):
            arguments = call.parsed() or {}
            if arguments.get("background"):
                commands.append(str(arguments.get("command")))
    return commands


FAMILY = Family(
    [cmd, stop_commands],
    is_configured=lambda settings: bool(settings.sandbox_function),
    ability="run code on your files",
)
