"""Triage: decide whether a message is hers, then answer it at once or queue it.

Nothing counts as handled until it is answered or queued. Every step can be repeated, so a
failure anywhere leaves Slack's retry working.
"""

from dataclasses import dataclass, replace

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import Message
from lucy.pipeline.addressing import continues, is_admitted, mentions_lucy, own_words
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.secrets import mask
from lucy.slack.client import Slack, SlackFailed
from lucy.slack.delivery import Delivery, canned_post
from lucy.slack.events import Said
from lucy.slack.people import Directory
from lucy.store import floors, inbox
from lucy.store.pools import PoolCache
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table
from lucy.telemetry import log_failure

SLACK_SECONDS = 1.5
"""All that triage spends on Slack's API for one message, out of the three that Slack allows."""


@dataclass(frozen=True)
class Intake:
    settings: Settings
    table: Table
    queue: Queue
    delivery: Delivery
    people: Directory
    pools: PoolCache

    @classmethod
    def connect(cls, settings: Settings, table: Table, queue: Queue) -> "Intake":
        slack = Slack(settings.bot_token, settings.slack_url, table.clock, timeout=2, patience=0)
        delivery = Delivery(slack, settings.secrets)
        return cls(settings, table, queue, delivery, Directory(slack), PoolCache(table))

    def receive(self, said: Said) -> None:
        message = said.message
        is_mention = not message.is_dm and (said.is_app_mention or mentions_lucy(message))
        if not (message.is_dm or is_mention or self._has_the_floor(message)):
            return
        days = self.settings.session_days
        floor = parallel.start(floors.take, self.table, message, days) if is_mention else None
        try:
            self._handle(self._masked(message))
        finally:
            if floor:
                floor.result()

    def _has_the_floor(self, message: Message) -> bool:
        floor = None if message.is_top_level else floors.get(self.table, message.thread)
        if floor is None:
            return False
        if continues(floor, message):
            return True
        if not floor.until or message.ts < floor.until:
            floors.end(self.table, message)
        return False

    def _masked(self, message: Message) -> Message:
        secrets = self.settings.secrets
        text, attached = mask(message.text, secrets), mask(message.attached, secrets)
        return replace(message, text=text, attached=attached)

    def _handle(self, message: Message) -> None:
        has_context = bool(message.attached) or not message.is_top_level
        gate = evaluate_fast_path(own_words(message), has_thread_context=has_context)
        if gate.is_fast:
            # Asked again, so that only a canned reply can cost a read of the pools.
            gate = evaluate_fast_path(own_words(message), pools=self.pools.get())
        if gate.response:
            self._answer(replace(message, kind="canned", reply=gate.response))
        else:
            inbox.put(self.table, message)
            # Sent for a known message too: the attempt that stored it may have died right after.
            self.queue.send(Wake(message.thread, message.ts))

    def _answer(self, message: Message) -> None:
        """Post a ready reply. In any doubt it is left to a worker, which looks before it posts."""
        sender = parallel.start(self.people.person, message.user)
        if inbox.put(self.table, message):
            deadline = self.table.clock.now() + SLACK_SECONDS
            try:
                if is_admitted(message, sender.result(SLACK_SECONDS), self.settings):
                    post = parallel.start(self.delivery.send, canned_post(message))
                    post.result(deadline - self.table.clock.now())
                    inbox.finish(self.table, message)
                    return
            except (TimeoutError, SlackFailed) as error:
                log_failure("An instant reply goes to the agent", error)
        elif not inbox.is_waiting(self.table, message):
            return
        self.queue.send(Wake(message.thread, message.ts))
