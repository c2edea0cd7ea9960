"""A monitor's reads, kept from its last check and repeated with no model until one changes."""

import re
from datetime import timedelta

from lucy import parallel
from lucy.agent.run_tool import run_tool
from lucy.completion import Call
from lucy.conversation import Json, Person, ScheduledRun
from lucy.pipeline.context import local_time
from lucy.provenance import OURS
from lucy.question import Asks
from lucy.services import Services
from lucy.session.records import Entry, Opened, Started
from lucy.session.session import Session
from lucy.session.tasks import Task, Tasks
from lucy.store import schedules
from lucy.store.table import DAY
from lucy.tools.schedules import Check
from lucy.tools.tool import ToolContext, ToolFailed
from lucy.tools.toolbox import toolbox_of

MOST_ARGUMENT_CHARACTERS = 4_000
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T +]|%20)\d\d(?::|%3A)\d\d", re.IGNORECASE)
_EPOCH = re.compile(r"\d{10,}")


def reads_to_keep(task: Task, check: Check) -> Json:
    """The schedule's fields for them. None are kept unless they are all that the check rests on."""
    calls, results = task.calls, task.results
    made = [results.get(each.call) for each in task.all(Started)]
    reads = {
        calls[each.call].fingerprint: [
            calls[each.call].name,
            calls[each.call].arguments,
            each.digest,
        ]
        for each in made
        if each and each.provenance.origin != OURS
    }
    is_whole = all(each and each.digest for each in made) and not check.depends_on_time
    are_lasting = all(
        _is_lasting(arguments, task.entries[0].at) for _, arguments, _ in reads.values()
    )
    if not (is_whole and are_lasting and len(reads) <= parallel.MOST_AT_ONCE):
        return {"reads": []}
    # An argument may hold today's date, so the model looks for itself after midnight and noon.
    began = local_time(task.entries[0].at, task.opened.asker.timezone)
    half = began.replace(hour=began.hour // 12 * 12, minute=0, second=0, microsecond=0)
    return {
        "reads": list(reads.values()),
        "reads_until": int((half + timedelta(hours=12)).timestamp()),
    }


def _is_lasting(arguments: str, now: float) -> bool:
    """A read that names a moment may end there, and would never see anything later."""
    seconds = (int(digits[:10]) for digits in _EPOCH.findall(arguments))
    names_a_moment = _TIME.search(arguments) or any(abs(at - now) < 7 * DAY for at in seconds)
    return len(arguments) <= MOST_ARGUMENT_CHARACTERS and not names_a_moment


def is_unchanged(
    services: Services, session: Session, run: ScheduledRun, owner: Person, deadline: float
) -> bool:
    """Whether each kept read gives what it gave. In any doubt the run goes to the model."""
    monitor, now = schedules.get(services.table, run.user, run.schedule), services.clock.now()
    if not (monitor and monitor.reads and now < monitor.reads_until):
        return False
    if (access := services.presence.access(run, owner)) is None:
        return False
    # A task that is never logged: it shows nothing to anyone, and changes nothing.
    tasks = Tasks([Entry(0, now, run.ts, Opened(run, owner, access=access))])
    toolbox = toolbox_of(services, tasks[run.ts])
    context = ToolContext(services, tasks, tasks[run.ts], deadline, toolbox.get)

    def is_the_same(read: list[str]) -> bool:
        name, arguments, digest = read
        tool = toolbox.get(name)
        if not (tool and tool.is_repeatable and tool.risk == "read") or tool.approvers:
            return False
        call = Call("", name, arguments)
        try:
            ran = run_tool(tool, tool.check(call.parsed() or {}), context)
        except (ToolFailed, Asks):
            return False
        # If the model has to look, it sees this very result. A spike may be over by then.
        session.just_read[run.ts, call.fingerprint] = ran
        return ran[1].digest == digest

    return all(parallel.each(is_the_same, monitor.reads))
