"""How a message leaves triage: queued for a worker, or answered at once."""

from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import (
    Again,
    Click,
    Message,
    Sighting,
    Stop,
    Words,
    asked_at,
    has_ready_reply,
)
from lucy.line import Line
from lucy.presence import Presence
from lucy.slack.client import SlackFailed
from lucy.slack.delivery import Delivery, ready_post
from lucy.slack.people import Directory
from lucy.slack.text import UNNAMED_GROUP
from lucy.store import inbox, pace, sightings, under_way
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table
from lucy.telemetry import count, log_failure, logger

SLACK_SECONDS = 1.5
"""All that triage spends on Slack's API for one message, out of the three that Slack allows."""
CLOSING_SECONDS = 0.05
"""The time that a post which was cut off is given to close its socket."""
FLOOD = (
    "That's over {most} messages in a minute, so I'm skipping this one and any others past that "
    "rate. Send again what matters once I've caught up. I won't repeat this for ten minutes."
)


@dataclass(frozen=True)
class Handoff:
    settings: Settings
    table: Table
    queue: Queue
    delivery: Delivery
    people: Directory

    @property
    def presence(self) -> Presence:
        return Presence(self.settings, self.table, self.people)

    def _store(self, message: Message) -> Literal["new", "known", "dropped"]:
        """Put a message in the inbox. Past its sender's rate, drop it or make it the one notice."""
        if isinstance(message, Stop | Click):  # These always count.
            return "new" if inbox.put(self.table, message) else "known"
        most = self.settings.messages_a_minute
        counted = replace(message, ts=asked_at(message))
        in_rate = parallel.start(pace.is_within_rate, self.table, counted, most)
        is_new = inbox.put(self.table, message)
        if in_rate.result():
            return "new" if is_new else "known"
        if self._may_hold_back_a_write(message):
            return "new" if is_new else "known"
        if pace.claim_notice(self.table, message):
            reply = FLOOD.format(most=most)
            notice = replace(message, reply=reply, joins="", received=0)
            inbox.move(self.table, notice)
            self.queue.send(Wake.of(notice))
        else:
            inbox.finish(self.table, message)
        count("Throttled")
        return "dropped"

    def _may_hold_back_a_write(self, message: Message) -> bool:
        """Whether its sender has a task open in its thread. If so it joins that, and opens none."""
        if not isinstance(message, Words) or message.is_top_level or message.reply:
            return False
        if has_a_task := any(not work.is_job for work in under_way.of(self.table, message)):
            inbox.move(self.table, replace(message, is_aside=True))
        return has_a_task

    def queue_up(self, message: Message) -> None:
        message = self._with_groups_named(message) if isinstance(message, Words) else message
        if (stored := self._store(message)) == "dropped":
            return
        if stored == "known" and isinstance(message, Words):
            self._keep_what_it_adds(message)
        if stored == "known" and message.joins:
            message = inbox.find(self.table, message.thread, message.ts) or message
        # Sent for a known message too: the attempt that stored it may have died right after.
        self.queue.send(Wake.of(message))
        logger.info("Queued", kind=message.kind, is_ready=has_ready_reply(message))

    def _with_groups_named(self, message: Words) -> Words:
        """If Slack is slow to say, a group keeps its id, by which the model can look it up."""
        if UNNAMED_GROUP.search(message.text + message.attached):
            with suppress(TimeoutError):
                return parallel.start(self.people.groups.named_in, message).result(SLACK_SECONDS)
        return message

    def _keep_what_it_adds(self, twin: Words) -> None:
        """A mention's two events differ, and a worker may have the first one already.

        So what only the second shows follows as a message of its own. That joins the task and
        opens none, unless the first was taken for a bare greeting.
        """
        if twin.is_dm or twin.edits or not (twin.action_token or twin.attached):
            return
        first = inbox.meet_twin(self.table, twin)
        if first and first.lacks_some_of(twin):
            rest = replace(twin, ts=twin.ts + Again.TWIN, account=twin.ts)
            rest = rest if first.is_ready else replace(rest, text="", is_aside=True)
            inbox.put(self.table, rest)
            # If that task is over, the next one reads the message again.
            seen = Sighting(rest.thread, rest.ts, rest.ts)
            sightings.note(self.table, seen, self.settings.session_days)
            self.queue.send(Wake.of(rest))

    def whisper(self, to: Message, text: str) -> None:
        with suppress(TimeoutError):
            self._within(SLACK_SECONDS, lambda delivery: delivery.whisper(to, text))

    def _within(self, seconds: float, post: Callable[[Delivery], object]) -> None:
        """Post, or raise `TimeoutError`. Either way, nothing of it is sent once this returns."""
        line = Line()
        posting = parallel.start(post, replace(self.delivery, slack=self.delivery.slack.on(line)))
        try:
            posting.result(seconds)
        finally:
            line.hang_up()
            wait([posting], CLOSING_SECONDS)

    def answer(self, message: Words) -> None:
        """Post a ready reply. In any doubt it is left to a worker, which looks before it posts."""
        admits = self.presence.admits
        is_welcome = parallel.start(lambda: admits(message, self.people.person(message.user)))
        is_our_team = parallel.start(self.people.is_our_team, message.team)
        if (stored := self._store(message)) == "new":
            deadline = self.table.clock.now() + SLACK_SECONDS
            try:
                may_answer = is_welcome.result(SLACK_SECONDS)
                if may_answer and is_our_team.result(deadline - self.table.clock.now()):
                    left = deadline - self.table.clock.now()
                    self._within(left, lambda delivery: delivery.send(ready_post(message)))
                    inbox.finish(self.table, message)
                    logger.info("Answered at once")
                    return
            except (TimeoutError, SlackFailed) as error:
                log_failure("An instant reply goes to the agent", error)
        elif stored == "dropped" or not inbox.find(self.table, message.thread, message.ts):
            return
        self.queue.send(Wake.of(message))
