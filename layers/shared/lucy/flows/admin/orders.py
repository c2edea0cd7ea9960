"""An admin's orders, from `/lucy admin` or the Home tab.

Triage makes each change itself: a pause must not queue behind the work that it is to stop.
"""

import re
from dataclasses import dataclass

from lucy.config.values import as_dollars
from lucy.flows.handoff import Handoff
from lucy.pipeline.mrkdwn import inert
from lucy.pipeline.secrets import mask
from lucy.slack.interactions import Command
from lucy.slack.text import plain
from lucy.store import controls, days, ledger, spend, writes
from lucy.store.queue import Errand
from lucy.store.writes import Write

MOST_INSTRUCTIONS = 2_000
USUAL_DAYS = 30
NOT_AN_ADMIN = "Only an admin can do that. `/lucy spend` shows what you have spent."
IN_YOUR_DM = "I'm sending that to your DM with me."
USAGE = """\
`/lucy admin pause`, `resume`: stop all work and schedules at once, and start them again
`/lucy admin spend [days]`: spending by day, person, channel and model
`/lucy admin log`, `export [days]`: the latest writes, or all of them as a spreadsheet
`/lucy admin cap [#channel] 5`, or `off`: the most dollars that a channel may spend in a day
`/lucy admin instructions [#channel] …`, or `off`: how I should answer in a channel
`/lucy admin routines`: schedules whose owners have left
`/lucy admin hand ID @person`, `drop ID`: offer one of those to somebody, or delete it
My Home tab has all of this too."""
_CHANNEL = re.compile(r"<#([CG]\w+)(?:\|[^>]*)?>\s*")
_HAND = re.compile(r"(\w{1,20})\s+<@([UW]\w+)(?:\|[^>]*)?>")


class BadOrder(Exception):
    """Nothing was done. The message says what to type instead."""


def obey(handoff: Handoff, command: Command) -> str:
    """Carry out what follows `admin`, and return the answer."""
    return _Order.read(handoff, command).answer()


def obey_from_home(handoff: Handoff, command: Command) -> tuple[str, str]:
    """Return the answer, and the channel that the page is to show, if any."""
    order = _Order.read(handoff, command)
    channel, given = order.after_a_channel()
    # An empty box must not be taken for a question, whose answer would put words on the queue.
    is_only_a_look = (channel or order.verb == "show") and not given
    return "" if is_only_a_look else order.answer(), channel


@dataclass(frozen=True)
class _Order:
    handoff: Handoff
    command: Command
    verb: str
    rest: str

    @classmethod
    def read(cls, handoff: Handoff, command: Command) -> "_Order":
        _, verb, rest = [*command.text.split(maxsplit=2), "", ""][:3]
        return cls(handoff, command, verb.lower(), rest.strip())

    def after_a_channel(self) -> tuple[str, str]:
        """The channel that it names first, if any, and what follows."""
        named = _CHANNEL.match(self.rest)
        return (named[1], self.rest[named.end() :]) if named else ("", self.rest)

    def answer(self) -> str:
        if not self.handoff.presence.is_admin(self.command.user):
            return NOT_AN_ADMIN
        try:
            return self._carry_out()
        except BadOrder as error:
            return str(error)

    def _carry_out(self) -> str:
        match self.verb:
            case "pause" | "resume" if not self.rest:
                return self._pause() if self.verb == "pause" else self._resume()
            case "spend" | "log" | "export" | "routines":
                self._send(self.verb, str(self._days()))
                return IN_YOUR_DM
            case "cap":
                return self._cap(*self._channel_and_rest())
            case "instructions":
                return self._instruct(*self._channel_and_rest())
            case "hand" if given := _HAND.fullmatch(self.rest):
                self._send("offer", *given.groups())
                return "I'll offer it to them, and tell you in our DM how that goes."
            case "hand":
                raise BadOrder("Give the schedule's id and then a mention, or use my Home tab.")
            case "drop" if re.fullmatch(r"\w{1,20}", self.rest):
                self._send("drop", self.rest)
                return "I'll confirm that in our DM."
        return USAGE

    def _pause(self) -> str:
        controls.pause(self.handoff.table)
        self._note("pause")
        return "Paused. Work under way stops now, and nothing runs until `/lucy admin resume`."

    def _resume(self) -> str:
        controls.resume(self.handoff.table)
        self._send("resume")
        self._note("resume")
        return "Resumed. Each schedule that came due meanwhile runs once now."

    def _cap(self, channel: str, given: str) -> str:
        table = self.handoff.table
        if given:
            cap = None if given.lower() == "off" else _dollars(given)
            if cap is not None:  # A channel is counted only while it has a cap.
                spent = ledger.spent_today_in(table, channel)
                spend.raise_to(table, spend.DAILY.key(channel, spend.today(table)), spent)
            controls.set_rule(table, channel, "cap", cap)
            self._note("cap off" if cap is None else f"cap ${cap:,.2f}", channel)
        if (cap := controls.rules_of(table, channel).cap) is None:
            return f"<#{channel}> has no cap of its own."
        return f"<#{channel}> may spend ${cap:,.2f} a day, counted from midnight UTC."

    def _instruct(self, channel: str, given: str) -> str:
        table, text = self.handoff.table, mask(plain(given), self.handoff.settings.secrets)
        if len(text) > MOST_INSTRUCTIONS:
            raise BadOrder(f"That is over {MOST_INSTRUCTIONS:,} characters, so I changed nothing.")
        if not text:
            return inert(controls.rules_of(table, channel).instructions) or "There are none there."
        is_off = text.lower() == "off"
        controls.set_rule(table, channel, "instructions", None if is_off else text)
        self._note("instructions off" if is_off else "instructions", channel)
        if is_off:
            return f"<#{channel}> has no standing instructions."
        return f"I'll keep to that in <#{channel}>. Anyone there can ask me what it says."

    def _channel_and_rest(self) -> tuple[str, str]:
        named, rest = self.after_a_channel()
        if not named and (rest.startswith("#") or self.command.channel[:1] not in ("C", "G")):
            raise BadOrder("Pick the channel from the list that Slack shows, or type this in it.")
        return named or self.command.channel, rest

    def _days(self) -> int:
        given = self.rest or str(USUAL_DAYS)
        if not (re.fullmatch(r"[0-9]{1,3}", given) and 1 <= int(given) <= days.MOST_DAYS):
            raise BadOrder(f"Give a number of days from 1 to {days.MOST_DAYS}.")
        return int(given)

    def _send(self, what: str, *about: str) -> None:
        command, now = self.command, self.handoff.table.clock.now()
        self.handoff.queue.run(Errand(what, command.team, command.user, f"{now:.6f}", about))

    def _note(self, what: str, channel: str = "") -> None:
        table = self.handoff.table
        write = Write(table.clock.now(), self.command.user, f"admin: {what}", "done", channel)
        writes.note(table, write, f"{what}#{channel}")


def _dollars(given: str) -> float:
    try:
        return round(as_dollars(given.removeprefix("$")), 2)
    except ValueError:
        raise BadOrder("Give the cap in dollars, such as `5` or `2.50`, or say `off`.") from None
