"""The approval card."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from lucy.conversation import Json, Message
from lucy.pipeline.actions import render
from lucy.pipeline.mrkdwn import escape

ALLOW = "Allow in this thread"
MOST_CALLS = 20
MOST_CHARACTERS = 11_000
"""The most characters of arguments on one card, so that all fit in one message."""
_PIECE_CHARACTERS = 2_500
"""With a title and a fence, this fits the 3,000 characters of a section."""


@dataclass(frozen=True)
class Proposal:
    wording: str
    arguments: Json

    @property
    def exact(self) -> str:
        """The arguments as JSON that hides nothing and cannot end its code block."""
        text = json.dumps(self.arguments, indent=2, ensure_ascii=False)
        return escape("".join(map(_visible, text)))


def asking(
    request: Message,
    card: str,
    proposals: Sequence[Proposal],
    why: str,
    deadline: float,
    *,
    may_allow: bool,
) -> list[Json]:
    value = json.dumps(
        {"team": request.team, "thread": request.thread_ts, "asker": request.user, "card": card}
    )
    utc = f"{datetime.fromtimestamp(deadline, UTC):%H:%M:%S} UTC"
    until = f"<!date^{int(deadline)}^{{time_secs}}|{utc}>"
    buttons = [
        _button("Approve", value) | {"style": "primary"},
        *[_button(ALLOW, value)] * may_allow,
        _button("Cancel", value),
    ]
    return [
        _section(f"<@{request.user}>, I need your OK before I do this. {why}".rstrip()),
        *_listing(proposals),
        {"type": "actions", "elements": buttons},
        _footnote(f"Open until {until}. A new message from you withdraws it."),
    ]


def settled(proposals: Sequence[Proposal], verdict: str) -> list[Json]:
    return [*_listing(proposals), _footnote(verdict)]


def _listing(proposals: Sequence[Proposal]) -> list[Json]:
    blocks = []
    for proposal in proposals:
        title = render("*{Do}*\n", proposal.wording)
        for piece in _pieces(proposal.exact):
            blocks.append(_section(f"{title}```{piece}```"))
            title = ""
    return blocks


def _pieces(text: str) -> list[str]:
    pieces = []
    while len(text) > (end := _PIECE_CHARACTERS):
        entity = text.rfind("&", end - 4, end)
        end = end if entity < 0 else entity
        pieces.append(text[:end])
        text = text[end:]
    return [*pieces, text]


def _visible(character: str) -> str:
    if character == "`":
        return "\\u0060"
    return (
        character if character.isprintable() or character == "\n" else json.dumps(character)[1:-1]
    )


def _button(label: str, value: str) -> Json:
    text = {"type": "plain_text", "text": label}
    return {"type": "button", "text": text, "action_id": label.split()[0].lower(), "value": value}


def _section(text: str) -> Json:
    return {"type": "section", "text": _mrkdwn(text)}


def _footnote(text: str) -> Json:
    return {"type": "context", "elements": [_mrkdwn(text)]}


def _mrkdwn(text: str) -> Json:
    # Without `verbatim`, Slack makes a ping of a plain @everyone and a link of any URL.
    return {"type": "mrkdwn", "text": text, "verbatim": True}
