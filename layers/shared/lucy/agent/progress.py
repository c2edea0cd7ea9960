"""One message that says how the work stands, edited in place and gone at the end."""

from dataclasses import replace
from functools import partial

from lucy.agent.posts import Posts
from lucy.budget import side_call
from lucy.completion import Completion
from lucy.conversation import is_quiet
from lucy.pipeline.addressing import own_words
from lucy.pipeline.checklist import ticked
from lucy.pipeline.humanize import humanize
from lucy.services import Services
from lucy.session.records import Asked, Started, Steered
from lucy.session.reports import current_step
from lucy.session.tasks import Task
from lucy.slack.client import SlackFailed
from lucy.slack.text import plain
from lucy.telemetry import log_failure

QUIET_SECONDS = 3
"""Tool work that is over by then needs no progress message."""
EDIT_SECONDS = 4
_STAGES = ((42, "progress_final"), (9, "progress_late"), (5, "progress_mid"), (3, "progress_early"))


class Progress:
    def __init__(self, services: Services, posts: Posts, task: Task) -> None:
        self._services, self._posts, self._task = services, posts, task
        self._lines: dict[str, str] = {}
        self._shown, self._not_before = "", 0.0

    def update(self) -> None:
        now = self._services.clock.now()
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
        # It goes while a card waits, so the work after each card has a message of its own.
        name = f"progress/{len(self._task.all(Asked))}"
        post = replace(self._posts.named(name), text=text, kind="progress")
        try:
            if posted := self._posts.known(post.key):
                self._posts.session.lease.check()
                self._services.hasty.edit(post, posted.ts)
            else:
                self._posts.session.append(self._task, self._posts.make(post, self._services.hasty))
            self._shown = text
        except SlackFailed as error:
            log_failure("Could not show progress", error)

    def remove(self) -> None:
        for post in self._posts.unsettled("progress"):
            self._posts.settle(post, partial(self._services.delivery.delete, post.thread))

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
