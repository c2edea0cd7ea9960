"""A task's posts that change later: its cards, and the one message that shows its progress."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from lucy.budget import side_call
from lucy.completion import Completion
from lucy.conversation import is_quiet
from lucy.pipeline.addressing import own_words
from lucy.pipeline.checklist import ticked
from lucy.pipeline.humanize import humanize
from lucy.services import Services
from lucy.session.records import Asked, Posted, Posting, Started, Steered
from lucy.session.reports import current_step
from lucy.session.session import TaskLog
from lucy.session.writes import tools_in_doubt
from lucy.slack.client import Refused, SlackFailed
from lucy.slack.delivery import Delivery, Post
from lucy.slack.text import plain
from lucy.telemetry import log_failure

QUIET_SECONDS = 3
"""Tool work that is over by then needs no progress message."""
EDIT_SECONDS = 4
_STAGES = ((42, "progress_final"), (9, "progress_late"), (5, "progress_mid"), (3, "progress_early"))


def named(log: TaskLog, name: str) -> Post:
    """An empty post in the task's thread, with a key that every worker would give it."""
    tasks = log.session.tasks
    post = Post(log.session.thread, f"{log.task.id}/{name}", "", after=log.task.id)
    in_doubt = tuple(sorted(tools_in_doubt(tasks))) if log.task.request.is_dm else ()
    return replace(
        post,
        origin=tasks.origin_of_input(log.task),
        others_since=tasks.others_since,
        in_doubt=in_doubt,
    )


def unsettled(log: TaskLog, kind: Literal["card", "progress"]) -> list[Post]:
    """The posts that may be in Slack and have not had their last edit or deletion."""
    tried = dict.fromkeys(posting.key for posting in log.task.all(Posting))
    settled = {posted.key for posted in log.task.all(Posted) if posted.is_settled}
    keys = [key for key in tried if key.startswith(f"{log.task.id}/{kind}/")]
    return [replace(named(log, ""), key=key) for key in keys if key not in settled]


def settle(delivery: Delivery, log: TaskLog, post: Post, change: Callable[[str], None]) -> None:
    """Make a post's last change, given its `ts`. It may be made twice, so it needs no fence."""
    log.session.lease.check()
    ts = log.task.posted.get(post.key, "")
    with suppress(Refused):  # Someone has deleted it, say.
        ts = ts or delivery.find(post) or ""
        if ts:
            change(ts)
    log.append(Posted(post.key, ts, is_settled=True))


def remove_progress(delivery: Delivery, log: TaskLog) -> None:
    for post in unsettled(log, "progress"):
        settle(delivery, log, post, partial(delivery.delete, post.thread))


class Progress:
    """Posts how the work stands, and edits that message as the work goes on."""

    def __init__(self, services: Services, log: TaskLog) -> None:
        self._services, self._log, self._task = services, log, log.task
        self._lines: dict[str, str] = {}
        self._shown, self._not_before = "", 0.0

    def update(self) -> None:
        now, hasty = self._services.clock.now(), self._services.hasty
        if is_quiet(self._task.request):
            return
        if now < self._not_before or now - self._tool_work_began(now) < QUIET_SECONDS:
            return
        step = current_step(self._task)
        lines = (self._headline(), ticked(self._task.checklist), f"_{step[:1].upper()}{step[1:]}…_")
        text = "\n".join(filter(None, lines))
        if text == self._shown:
            return
        self._not_before = now + EDIT_SECONDS
        # It is removed while a card waits, so the work after each card has a message of its own.
        name = f"progress/{len(self._task.all(Asked))}"
        post = replace(named(self._log, name), text=text, kind="progress")
        try:
            if ts := self._task.posted.get(post.key):
                self._log.session.lease.check()
                hasty.edit(post, ts)
            else:
                self._log.append(Posted(post.key, hasty.post_once(post, self._log.fence)))
            self._shown = text
        except SlackFailed as error:
            log_failure("Could not show progress", error)

    def _tool_work_began(self, now: float) -> float:
        since = self._task.latest(Asked).seq
        entries = (e for e in self._task.entries if e.seq > since and isinstance(e.record, Started))
        return next((entry.at for entry in entries), now)

    def _headline(self) -> str:
        steps = len(self._task.all(Completion))
        stage = next((name for least, name in _STAGES if steps >= least), "task_background_ack")
        steered = self._task.latest(Steered, Completion).record
        if not self._shown:
            stage = "task_background_ack"
        elif isinstance(steered, Steered) and steered.trouble:
            stage = "supervisor_replan"
        if stage not in self._lines:
            line = self._services.line(stage)
            self._lines[stage] = line if self._shown else self._about_this_task(fallback=line)
        return self._lines[stage]

    def _about_this_task(self, fallback: str) -> str:
        request = self._task.request
        return humanize(
            "I have started on this, and it will take a moment.",
            task_hint=plain(own_words(request))[:500],
            ask=partial(side_call, self._services.budget, request, "line"),
            fallback=fallback,
        )
