"""What has reached the inbox since the last step: more to do, a click, a stop or a ready reply."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from lucy import parallel
from lucy.agent import approvals, questions
from lucy.agent.attachments import attached_to
from lucy.agent.audience import NARROWED, Watch
from lucy.agent.choose_tone import follow_up_tone
from lucy.agent.open_task import of_message
from lucy.agent.ready_replies import post_ready_reply
from lucy.agent.scheduled_runs import allow
from lucy.agent.unwanted import is_unwanted, withdraw_before
from lucy.completion import Completion
from lucy.conversation import (
    Again,
    Click,
    Message,
    ScheduledRun,
    Stop,
    Words,
    has_ready_reply,
    needs_a_task,
)
from lucy.services import Services
from lucy.session.answer import answer_of
from lucy.session.records import Asked, Attachments, Decided, Ended, Joined
from lucy.session.reports import findings, waiting_for
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.store import inbox, under_way
from lucy.store.queue import Wake

INTERRUPTED = "You wrote while this was running, so I've held back the rest of this run."
UNANSWERED = "I hadn't yet answered what you wrote meanwhile, so ask again if you still need that."


def hear_follow_ups(
    services: Services, log: TaskLog, watch: Watch, chores: parallel.Chores
) -> None:
    """Move the asker's waiting messages into the log, ending the task if they call for that."""
    task = log.task
    said, is_interrupted = _look_and_listen(services, log, watch, chores)
    stop = next((message for message in said if isinstance(message, Stop)), None)
    # What follows a stop is a new request, and may have a stop of its own.
    if stop:
        said = list(takewhile(lambda each: not needs_a_task(each) or each.ts < stop.ts, said))

    card = task.card or task.held
    if card and (decided := _decide(services, task, card, said)):
        if decided.allows and isinstance(task.request, ScheduledRun) and not task.request.events:
            allow(services, task.request, decided.allows)
        log.append(decided)
        watch.look(is_due=True)
        if decided.verdict == "held":  # A click counts if the card turns out to stand.
            said = [message for message in said if not isinstance(message, Click)]
    ended = _stopped(services, task, stop) if stop else _declined(services, task)
    ended = ended or _cut_off(task, has_narrowed=watch.has_narrowed, is_interrupted=is_interrupted)
    if ended and not stop:
        said = [message for message in said if isinstance(message, Click)]
        ended = _with_what_held_it(services, task, ended)
    for added in filter(needs_a_task, said):
        attached = Attachments() if ended else attached_to(services, added)
        tone = follow_up_tone(services, added)
        log.append(Joined(added, attached, tone, of_message(added, attached)))
    if ended:
        _stop_its_jobs(services, task, ended)
        log.append(ended)
    if stop:
        withdraw_before(services, log.session, stop)
    _finish(services, log, said)


def _finish(services: Services, log: TaskLog, said: list[Message]) -> None:
    """A stop stays in the inbox until the last of its sender's tasks has heard it."""
    others = [each for each in log.session.tasks.open if not each.last(Ended)]
    for message in said:
        if not (isinstance(message, Stop) and any(each.is_for_it(message) for each in others)):
            inbox.finish(services.table, message)


def _look_and_listen(
    services: Services, log: TaskLog, watch: Watch, chores: parallel.Chores
) -> tuple[list[Message], bool]:
    """As `_waiting`, while the watch looks. If an answer is all that is left, its fence looks."""
    is_due = watch.is_watching and not log.session.holds_an_answer
    looking = parallel.start(watch.look) if is_due else None
    said, is_interrupted = _waiting(services, log, chores)
    if looking:
        looking.result()
    elif said:
        watch.look()
    return said, is_interrupted


def _decide(services: Services, task: Task, card: Asked, said: list[Message]) -> Decided | None:
    if card.is_live:  # The worker that held its stream has died.
        return Decided(card.card, "unanswered")
    if card.question:
        return questions.decide(services, task, card, said)
    return approvals.decide(task, card, said, services.clock.now())


def _waiting(
    services: Services, log: TaskLog, chores: parallel.Chores
) -> tuple[list[Message], bool]:
    """The messages for this task, and whether one holds it up without joining it.

    Ready replies, twins and unwanted messages are dealt with on the way.
    """
    said: list[Message] = []
    task, waiting = log.task, log.session.waiting()
    for message in waiting:
        if has_ready_reply(message):  # A status answer is no use once the task is over.
            post_ready_reply(services, log.session.lease, message)
        elif log.session.tasks.has_heard(message.ts):
            chores.start(partial(inbox.finish, services.table, message))
        elif is_unwanted(services, message):
            inbox.finish(services.table, message)
        elif task.is_for_it(message):
            said.append(message)
    is_about_to_write = any(call.change for call in task.unanswered) or task.card is not None
    return said, is_about_to_write and any(map(task.is_interrupted_by, waiting))


def _stopped(services: Services, task: Task, stop: Stop) -> Ended:
    if stop.deletes:
        return Ended("deleted", "")
    has_acted = any(map(task.has_started, task.calls.values()))
    opening = services.line("task_cancelled") + ("" if has_acted else " I hadn't changed anything.")
    found = findings(task)
    paragraphs = (opening, found and f"What I had found:\n{found}", "What I had done:" * has_acted)
    return Ended("stopped", "\n\n".join(filter(None, paragraphs)))


def _with_what_held_it(services: Services, task: Task, ended: Ended) -> Ended:
    """Cancel is about the card, so the words that had put it on hold must not go with it.

    Those that the model has not read become a request, as if they had come with the click.
    """
    asked, decided = task.latest(Asked), task.last(Decided)
    if not (decided and decided.verdict == "cancelled"):
        return ended
    joined = [(e.seq, e.record.message) for e in task.entries if isinstance(e.record, Joined)]
    held_by = [
        (seq, m) for seq, m in joined if seq > asked.seq and isinstance(m, Words) and not m.is_aside
    ]
    read_to = task.latest(Completion).seq
    for message in (message for seq, message in held_by if seq > read_to):
        again = replace(message, ts=message.ts + Again.UNREAD, account=message.paid_by)
        inbox.put(services.table, again)
        services.queue.send(Wake.of(again))
    is_unanswered = any(seq < read_to for seq, _ in held_by)
    return replace(ended, reply=f"{ended.reply} {UNANSWERED}") if is_unanswered else ended


def _stop_its_jobs(services: Services, task: Task, ended: Ended) -> None:
    """Triage has stopped those that it could see. A job may have begun since."""
    if ended.outcome in ("stopped", "deleted"):
        for work in under_way.of(services.table, task.request):
            if work.is_job and work.account == task.request.paid_by:
                under_way.stop(services.table, work, task.id)


def _declined(services: Services, task: Task) -> Ended | None:
    """The task's end, if its last card was decided in a way that calls for that."""
    question = getattr(task.last(Asked), "question", None)
    match task.last(Decided):
        case Decided(verdict="expired") if question:
            return Ended("expired", f"I've stopped {waiting_for(question)}.")
        case Decided(verdict="cancelled", by=by) if by not in ("", task.request.user):
            return Ended("stopped", f"<@{task.request.user}>, <@{by}> declined, so it didn't run.")
        case Decided(verdict="cancelled"):
            return Ended("stopped", services.line("hitl_cancelled", user=f"<@{task.request.user}>"))
        case Decided(verdict="expired"):
            return Ended("expired", services.line("hitl_expired"))
    return None


def _cut_off(task: Task, *, has_narrowed: bool, is_interrupted: bool) -> Ended | None:
    if has_narrowed and not answer_of(task):  # An answer that is ready goes to their DM.
        return Ended("failed", NARROWED)
    return Ended("stopped", INTERRUPTED) if is_interrupted else None
