"""A server needs something of the asker. That is a card too, so waiting for it holds no Lambda.

Only an older server, which asks on its open stream, is waited for: see `OpenLine`.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue

from lucy.agent import approvals, card_posts, posts
from lucy.agent.write_log import note_writes
from lucy.conversation import Click, Message
from lucy.pipeline.mrkdwn import inert
from lucy.pipeline.questions import BadAnswer, accepted
from lucy.question import LIVE_SECONDS, MOST_LINKS, Answer, Question
from lucy.services import Services
from lucy.session.records import Asked, Decided
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.slack.client import Refused
from lucy.store import inbox

POLL_SECONDS = 1
IN_VAIN = (
    "Failed: the app still refuses, though the asker has connected their account several times."
)


def is_in_vain(task: Task, question: Question) -> bool:
    asked = (each.question for each in task.all(Asked) if each.question)
    links = sum(each.way == "connect" and each.call == question.call for each in asked)
    return question.way == "connect" and links >= MOST_LINKS


def ask(services: Services, log: TaskLog, question: Question) -> Asked:
    task, now = log.task, services.clock.now()
    if question.was_refused:  # Its start is about to leave the task.
        note_writes(services.table, task, only=question.call, unfinished="failed")
    deadline = now + LIVE_SECONDS if question.way == "live" else approvals.deadline(services, task)
    card = posts.named(log, f"card/{len(task.all(Asked))}").key
    log.append(asked := Asked(card, (), (), (), deadline, question=question))
    return asked


def decide(services: Services, task: Task, asked: Asked, said: Sequence[Message]) -> Decided | None:
    """As for any card, but for what a click brings. The asker's words withdraw a question."""
    answers = {m.ts: _answer(services, asked, m) for m in said if isinstance(m, Click)}
    counted = [m for m in said if not isinstance(m, Click) or m.kind == "cancel" or answers[m.ts]]
    decided = approvals.decide(task, asked, counted, services.clock.now())
    match decided:
        case Decided(verdict="approved"):
            first = min((m for m in counted if isinstance(m, Click)), key=lambda m: m.received)
            return replace(decided, verdict="answered", answer=answers[first.ts])
        case Decided(verdict="held"):
            return replace(decided, verdict="withdrawn")
        case Decided(verdict="expired") if asked.is_live:
            return replace(decided, verdict="unanswered")
    return decided


def _answer(services: Services, asked: Asked, click: Click) -> Answer | None:
    """None for a form that is filled in wrongly, which stays open."""
    if click.kind == "decline":
        return Answer("decline")
    if asked.question is None or click.kind not in ("answer", "connected"):
        return None
    try:
        return accepted(asked.question.prompts, click.filled)
    except BadAnswer as faults:
        services.delivery.whisper(click, f"I haven't sent that yet.\n{inert(str(faults))}")
        return None


class OpenLine:
    """Takes questions from the threads that run calls to the one that writes the log."""

    def __init__(self, services: Services, log: TaskLog, deadline: float) -> None:
        self._services, self._log, self._deadline = services, log, deadline
        self._waiting: SimpleQueue[tuple[Question, Future[Answer]]] = SimpleQueue()

    def ask(self, call: str, question: Question) -> Answer:
        answer = Future[Answer]()
        self._waiting.put((replace(question, call=call), answer))
        with suppress(TimeoutError):
            return answer.result(2 * LIVE_SECONDS)
        answer.cancel()  # The worker has left.
        return Answer("cancel")

    def attend(self) -> None:
        while not self._waiting.empty():
            question, waiting = self._waiting.get()
            has_time = self._services.clock.now() + 2 * LIVE_SECONDS < self._deadline
            answer = None
            if waiting.set_running_or_notify_cancel():
                try:
                    answer = self._put_to_the_asker(question) if has_time else None
                finally:
                    waiting.set_result(answer or Answer("cancel"))

    def _put_to_the_asker(self, question: Question) -> Answer | None:
        services, log = self._services, self._log
        asked, decided = ask(services, log, question), None
        try:
            log.append(card_posts.show(services, log, asked))
        except Refused:
            decided = Decided(asked.card, "unanswered")
        while decided is None:
            services.clock.sleep(POLL_SECONDS)
            said = log.unheard()
            decided = decide(services, log.task, asked, said)
            # Words and a stop stay, for the loop to hear once the call is over.
            for click in (each for each in said if isinstance(each, Click)):
                inbox.finish(services.table, click)
        log.append(decided)
        return decided.answer
