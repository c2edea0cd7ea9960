"""What the asker has said since the last step: more to do, a click, or stop."""

from functools import partial
from itertools import takewhile

from lucy.agent import approvals
from lucy.agent.choose_tone import tone_for
from lucy.agent.ready_reply import post_for_triage
from lucy.agent.shift import Run
from lucy.conversation import Click, Message, Words, has_ready_reply, needs_a_task
from lucy.session.records import Decided, Ended, Joined
from lucy.session.reports import receipt
from lucy.store import inbox
from lucy.tools.files import read_attachments

NOW_SHARED = "People from outside have joined this channel since you asked, so I haven't run that."


def listen(run: Run) -> None:
    """Move the asker's waiting messages into the log, ending the task if they call for that."""
    table, said = run.services.table, _waiting(run)
    stop = next(filter(run.is_stop, said), None)
    # What follows a stop is a new request, and may have a stop of its own.
    if stop:
        said = list(takewhile(lambda m: not needs_a_task(m) or m.ts < stop.ts, said))

    if (card := run.task.card) and (verdict := approvals.verdict(card, said, table.clock.now())):
        run.record(Decided(card.card, verdict))
    ended = _stopped(run) if stop else _declined(run)
    if ended and not stop:
        said = [message for message in said if isinstance(message, Click)]
    for message in said:
        if needs_a_task(message):
            # A stop does not wait for downloads.
            files = message.files if isinstance(message, Words) and not ended else ()
            run.record(
                Joined(
                    message, read_attachments(files, run.settings), tone_for(run.services, message)
                )
            )
    if ended:
        run.record(ended)
    for message in said:
        inbox.finish(table, message)


def _waiting(run: Run) -> list[Message]:
    said = []
    for message in run.session.waiting():
        if has_ready_reply(message):  # A status answer is no use once the task is over.
            post_for_triage(run.services, run.session, message)
        elif run.session.tasks.has_heard(message.ts):
            run.meanwhile(partial(inbox.finish, run.services.table, message))
        elif run.task.is_for_it(message):
            said.append(message)
    return said


def _stopped(run: Run) -> Ended:
    so_far = (
        "Here's what I had done by then:" if receipt(run.task) else "I hadn't changed anything."
    )
    return Ended("stopped", f"{run.services.line('task_cancelled')} {so_far}")


def _declined(run: Run) -> Ended | None:
    has_just_been_answered = isinstance(run.task.entries[-1].record, Decided)
    match run.task.last(Decided):
        case Decided(verdict="cancelled"):
            return Ended("stopped", run.services.line("hitl_cancelled", user=f"<@{run.asker}>"))
        case Decided(verdict="expired"):
            return Ended("expired", run.services.line("hitl_expired"))
        case Decided() if has_just_been_answered and _outsiders_have_joined(run):
            return Ended("failed", NOW_SHARED)
    return None


def _outsiders_have_joined(run: Run) -> bool:
    """A card can wait long enough for that, and the task's access was fixed when it opened."""
    request = run.task.request
    is_inside = not request.is_dm and run.task.opened.access.includes("workspace")
    return is_inside and run.services.people.place(request.channel) == "shared"
