"""Triage: decide whether a message is hers, then answer it at once or queue it.

Nothing counts as handled until it is answered or queued. Every step can be repeated, so a
failure anywhere leaves Slack's retry working.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import HomeVisit, Message, Vote
from lucy.pipeline.addressing import (
    continues,
    is_admitted,
    masked,
    mentions_lucy,
    own_words,
    reach_of,
)
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.humanize import Pools
from lucy.slack.client import Slack, SlackFailed
from lucy.slack.delivery import Delivery, canned_post
from lucy.slack.events import Clicked, Said, StopPressed
from lucy.slack.people import Directory
from lucy.store import dms, feedback, floors, inbox, pools, tone
from lucy.store.cache import Cached
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table
from lucy.telemetry import correlate, log_failure, logger
from lucy.tone.styles import read_directive

SLACK_SECONDS = 1.5
"""All that triage spends on Slack's API for one message, out of the three that Slack allows."""


@dataclass(frozen=True)
class Intake:
    settings: Settings
    table: Table
    queue: Queue
    delivery: Delivery
    people: Directory
    pools: Cached[Pools]

    @classmethod
    def connect(cls, settings: Settings, table: Table, queue: Queue) -> "Intake":
        slack = Slack(settings.bot_token, settings.slack_url, table.clock, timeout=2, patience=0)
        delivery = Delivery(slack, settings.secrets)
        return cls(
            settings,
            table,
            queue,
            delivery,
            Directory(slack, settings.team),
            Cached(table, pools.load, {}),
        )

    def handle(self, event: Said | Clicked | StopPressed | Vote | HomeVisit) -> None:
        match event:
            case Said():
                self._receive(event)
            case HomeVisit():
                self.queue.visit(event)
            case Vote():
                feedback.vote(self.table, event, self.settings.session_days)
            case Clicked(click, asker) if click.user != asker:
                self._whisper(
                    click, f"Only <@{asker}> can approve or cancel this, since they asked."
                )
            case Clicked(click):
                correlate(click.channel, click.card.partition("/")[0])
                self._queue(click)
            case StopPressed(stop) if not self._interrupt(stop, is_stop=True, is_addressed=True):
                self._queue(stop)  # Nothing runs, but Slack leaves clearing the status to us.

    def _receive(self, said: Said) -> None:
        message = said.message
        correlate(message.channel, message.ts)
        is_mention = not message.is_dm and (said.is_app_mention or mentions_lucy(message))
        is_addressed = message.is_dm or is_mention or self._has_the_floor(message)
        days = self.settings.session_days
        floor = parallel.start(floors.take, self.table, message, days) if is_mention else None
        try:
            if not self._is_an_interrupt(message, is_addressed=is_addressed) and is_addressed:
                self._gate(masked(message, self.settings.secrets))
        finally:
            if floor:
                floor.result()

    def _is_an_interrupt(self, message: Message, *, is_addressed: bool) -> bool:
        """Handle a stop or a question about a task. Its asker needs neither floor nor mention."""
        if message.attached or (message.is_top_level and not message.is_dm):
            return False
        action = decide_thread_interrupt(own_words(message), has_active_bg_task=True).action
        if action not in ("cancel_task", "status_reply"):
            return False
        return self._interrupt(message, is_stop=action == "cancel_task", is_addressed=is_addressed)

    def _interrupt(self, message: Message, *, is_stop: bool, is_addressed: bool) -> bool:
        from lucy.flows.interrupts import interrupt  # Reading the log takes pydantic.

        found = interrupt(
            self.table, message, self.pools.get(), is_stop=is_stop, is_addressed=is_addressed
        )
        if found is None:
            return False
        if found.message.kind == "canned":
            self._answer(found.message)
        else:
            self._queue(found.message)
        for request in found.withdrawn:
            inbox.finish(self.table, request)
        return True

    def _has_the_floor(self, message: Message) -> bool:
        floor = None if message.is_top_level else floors.get(self.table, message.thread)
        if floor is None:
            return False
        if continues(floor, message):
            return True
        if not floor.until or message.ts < floor.until:
            floors.end(self.table, message)
        return False

    def _gate(self, message: Message) -> None:
        if reply := self._choose_style(message):
            self._answer(replace(message, kind="canned", reply=reply))
            return
        has_context = bool(message.attached) or not message.is_top_level
        gate = evaluate_fast_path(own_words(message), has_thread_context=has_context)
        if gate.is_fast:
            # Asked again, so that only a canned reply can cost a read of the pools.
            reach = self._reach(message) if gate.reason == "help" else ()
            gate = evaluate_fast_path(own_words(message), pools=self.pools.get(), reach=reach)
        if gate.response:
            self._answer(replace(message, kind="canned", reply=gate.response))
        elif message.is_dm:
            self._queue(replace(message, joins=dms.place(self.table, message)))
        else:
            self._queue(message)

    def _choose_style(self, message: Message) -> str:
        """Act on `!style terse`. Return the reply, if the message asks for nothing more."""
        directive = read_directive(own_words(message)) if self.settings.has_styles else None
        if directive and directive.is_lasting and directive.style:
            tone.choose(self.table, message, directive.style)
        if directive is None or (directive.style and (directive.rest or message.attached)):
            return ""
        return directive.confirmation

    def _reach(self, message: Message) -> tuple[str, ...]:
        """If Slack is slow to say who is asking, help claims only what anyone gets."""
        with suppress(TimeoutError, SlackFailed):
            sender = parallel.start(self.people.person, message.user).result(SLACK_SECONDS / 3)
            return reach_of(message, sender, self.settings)
        return ()

    def _queue(self, message: Message) -> None:
        if not inbox.put(self.table, message) and message.joins:
            message = inbox.find(self.table, message.thread, message.ts) or message
        # Sent for a known message too: the attempt that stored it may have died right after.
        self.queue.send(Wake.of(message))
        logger.info("Queued", kind=message.kind)

    def _whisper(self, to: Message, text: str) -> None:
        with suppress(TimeoutError):
            parallel.start(self.delivery.whisper, to, text).result(SLACK_SECONDS)

    def _answer(self, message: Message) -> None:
        """Post a ready reply. In any doubt it is left to a worker, which looks before it posts."""
        sender = parallel.start(self.people.person, message.user)
        is_home = parallel.start(self.people.is_home, message.team)
        if inbox.put(self.table, message):
            deadline = self.table.clock.now() + SLACK_SECONDS
            try:
                is_welcome = is_admitted(message, sender.result(SLACK_SECONDS), self.settings)
                if is_welcome and is_home.result(deadline - self.table.clock.now()):
                    post = parallel.start(self.delivery.send, canned_post(message))
                    post.result(deadline - self.table.clock.now())
                    inbox.finish(self.table, message)
                    logger.info("Answered at once")
                    return
            except (TimeoutError, SlackFailed) as error:
                log_failure("An instant reply goes to the agent", error)
        elif not inbox.find(self.table, message.thread, message.ts):
            return
        self.queue.send(Wake.of(message))
