"""The blocks of a card, which asks for approval or for an answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from lucy.conversation import Json, Message
from lucy.slack.blocks import button, footnote, section
from lucy.slack.proposals import Proposal

ALLOW = "Allow in this thread"
REFER = "Send for approval"
MOST_CALLS = 20
_ACTIONS = {"Approve": "approve", REFER: "approve", ALLOW: "allow"}
_ANSWERS = {"Send": "answer", "Done": "answer", "Decline": "decline"}


@dataclass(frozen=True)
class Card:
    request: Message
    name: str
    proposals: Sequence[Proposal]
    deadline: float

    def for_the_asker(self, why: str, *yes: str) -> list[Json]:
        """`yes` are the labels of the buttons that agree."""
        asker = self.request.user
        opening = f"<@{asker}>, I need your OK before I do this. {why}".rstrip()
        return self._blocks(opening, asker, *yes, "Cancel")

    def while_referred(self, approvers: str) -> list[Json]:
        return self._blocks(
            f"I've sent this to {approvers} for approval.", self.request.user, "Cancel"
        )

    def for_an_approver(self, approver: str, warning: str) -> list[Json]:
        opening = f"<@{self.request.user}> has asked me to do this, and it needs your approval."
        return self._blocks(f"{opening} {warning}".rstrip(), approver, "Approve", "Decline")

    def with_a_question(self, opening: str, body: list[Json], *labels: str) -> list[Json]:
        first, *rest = self._blocks(opening, self.request.user, *labels, actions=_ANSWERS)
        return [first, *body, *rest]

    def settled(self, verdict: str) -> list[Json]:
        return [*self._listing(), footnote(verdict)]

    def _blocks(
        self, opening: str, decider: str, *labels: str, actions: Mapping[str, str] = _ACTIONS
    ) -> list[Json]:
        request = self.request
        where = {"team": request.team, "channel": request.channel, "thread": request.thread_ts}
        value = json.dumps(where | {"asker": decider, "card": self.name})
        first, *rest = (button(each, actions.get(each, "cancel"), value) for each in labels)
        utc = f"{datetime.fromtimestamp(self.deadline, UTC):%d %b %H:%M} UTC"
        until = f"<!date^{int(self.deadline)}^{{date_short_pretty}} at {{time}}|{utc}>"
        buttons = [first | {"style": "primary"}, *rest] if rest else [first]
        return [
            section(opening),
            *self._listing(),
            {"type": "actions", "elements": buttons},
            footnote(f"Open until {until}."),
        ]

    def _listing(self) -> list[Json]:
        return [section(text) for proposal in self.proposals for text in proposal.sections]
