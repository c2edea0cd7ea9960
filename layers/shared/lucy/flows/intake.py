"""Triage: decide whether a message is hers, then answer it at once or queue it.

Nothing counts as handled until it is answered or queued. Every step can be repeated, so a
failure anywhere leaves Slack's retry working.
"""

from contextlib import suppress
from dataclasses import replace

from lucy import parallel
from lucy.access import Access, access_of
from lucy.config import Settings
from lucy.conversation import HomeVisit, Stop, Vote, Words
from lucy.flows import overtaking
from lucy.flows.handoff import SLACK_SECONDS, Handoff
from lucy.pipeline.addressing import continues, masked, mentions_lucy, own_words
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.humanize import Pools
from lucy.slack.client import Refused, Slack, SlackFailed
from lucy.slack.delivery import Delivery
from lucy.slack.events import Clicked, Said, StopPressed
from lucy.slack.people import Directory
from lucy.store import dms, feedback, floors, inbox, pools, tone
from lucy.store.cache import Cached
from lucy.store.queue import Queue
from lucy.store.table import Table
from lucy.telemetry import correlate
from lucy.tone.styles import read_directive


class Intake:
    def __init__(self, settings: Settings, table: Table, queue: Queue) -> None:
        slack = Slack(settings.bot_token, settings.slack_url, table.clock, timeout=2, patience=0)
        delivery = Delivery(slack, settings.secrets)
        self.settings, self.table, self.people = settings, table, Directory(slack, settings.team)
        self.handoff = Handoff(settings, table, queue, delivery, self.people)
        self.pools: Cached[Pools] = Cached(table, pools.load, {})

    def handle(self, event: Said | Clicked | StopPressed | Vote | HomeVisit) -> None:
        match event:
            case Said():
                self._receive(event)
            case HomeVisit():
                self.handoff.queue.visit(event)
            case Vote():
                feedback.vote(self.table, event, self.settings.session_days)
            case Clicked(click, asker) if click.user != asker:
                self.handoff.whisper(
                    click, f"Only <@{asker}> can approve or cancel this, since they asked."
                )
            case Clicked(click):
                correlate(click.channel, click.card.partition("/")[0])
                self.handoff.queue_up(click)
            case StopPressed(stop):
                has_a_task = self._interrupt(stop, is_stop=True, is_addressed=True)
                if not has_a_task:  # Slack still leaves clearing the status to us.
                    self.handoff.queue_up(stop.recast(Stop))

    def _receive(self, said: Said) -> None:
        message = said.message
        correlate(message.channel, message.ts)
        is_mention = not message.is_dm and (said.is_app_mention or mentions_lucy(message))
        is_addressed = message.is_dm or is_mention or self._has_the_floor(message)
        days = self.settings.session_days
        floor = parallel.start(floors.take, self.table, message, days) if is_mention else None
        is_late = is_mention and overtaking.is_late(message, self.table.clock.now())
        slack = self.handoff.delivery.slack
        # Read meanwhile: after a slow post there would be no time left for it.
        ahead = parallel.start(overtaking.follow_ups, slack, message) if is_late else None
        try:
            if not self._handle_interrupt(message, is_addressed=is_addressed) and is_addressed:
                self._answer_or_queue(masked(message, self.settings.secrets))
        finally:
            if floor:
                floor.result()
        if ahead:
            with suppress(Refused):
                for follow_up in ahead.result():
                    self._receive(Said(follow_up, False))

    def _handle_interrupt(self, message: Words, *, is_addressed: bool) -> bool:
        """Handle a stop or a status question, which needs no mention. Return whether it was one."""
        if message.attached or (message.is_top_level and not message.is_dm):
            return False
        # Whether there is a task takes a read, so that is found out only for these two.
        action = decide_thread_interrupt(own_words(message), has_active_bg_task=True).action
        if action not in ("cancel_task", "status_reply"):
            return False
        return self._interrupt(message, is_stop=action == "cancel_task", is_addressed=is_addressed)

    def _interrupt(self, message: Words, *, is_stop: bool, is_addressed: bool) -> bool:
        from lucy.flows.interrupts import interrupt  # Reading the log takes pydantic.

        found = interrupt(
            self.table, message, self.pools.get(), is_stop=is_stop, is_addressed=is_addressed
        )
        if found is None:
            return False
        if isinstance(found.message, Words):
            self.handoff.answer(found.message)
        else:
            self.handoff.queue_up(found.message)
        for request in found.withdrawn:
            inbox.finish(self.table, request)
        return True

    def _has_the_floor(self, message: Words) -> bool:
        if message.is_top_level:
            return False
        floor = floors.get(self.table, message.thread)
        if overtaking.may_be_ahead(message, floor):
            try:
                return overtaking.had_the_floor(self.handoff.delivery.slack, message)
            except SlackFailed as error:
                if floor and floor.user == message.user:  # Slack's retries may all meet an outage.
                    return True
                if not isinstance(error, Refused):
                    raise
        if floor is None:
            return False
        if continues(floor, message):
            return True
        if not floor.until or message.ts < floor.until:
            floors.end(self.table, message)
        return False

    def _answer_or_queue(self, message: Words) -> None:
        if reply := self._choose_style(message):
            self.handoff.answer(replace(message, reply=reply))
            return
        has_context = bool(message.attached) or not message.is_top_level
        gate = evaluate_fast_path(own_words(message), has_thread_context=has_context)
        if gate.is_fast:
            # Asked again, so that only a ready reply can cost a read of the pools.
            able = self._abilities(message) if gate.reason == "help" else []
            gate = evaluate_fast_path(own_words(message), pools=self.pools.get(), abilities=able)
        if gate.response:
            self.handoff.answer(replace(message, reply=gate.response))
        elif message.is_dm:
            self.handoff.queue_up(replace(message, joins=dms.place(self.table, message)))
        else:
            self.handoff.queue_up(message)

    def _choose_style(self, message: Words) -> str:
        """Act on `!style terse`. Return the reply, if the message asks for nothing more."""
        directive = read_directive(own_words(message)) if self.settings.has_styles else None
        if directive and directive.is_lasting and directive.style:
            tone.choose(self.table, message, directive.style)
        if directive is None or (directive.style and (directive.rest or message.attached)):
            return ""
        return directive.confirmation

    def _abilities(self, message: Words) -> list[str]:
        """What "help" may claim. If Slack is slow to name the sender, only what anyone gets."""
        sender = parallel.start(self.people.person, message.user)
        from lucy.tools.toolbox import abilities  # The tools take pydantic.

        access = Access()
        with suppress(TimeoutError, SlackFailed):
            access = access_of(message, sender.result(SLACK_SECONDS / 3), self.settings)
        return abilities(message, access, self.settings)
