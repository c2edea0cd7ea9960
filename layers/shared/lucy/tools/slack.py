"""Slack beyond the thread. Only public channels and the one at hand, so no audience widens."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.conversation import Json, Remark, Thread
from lucy.pipeline.context import excerpt, local_time, write_out
from lucy.pipeline.output import process_output_sync
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.slack.delivery import Post
from lucy.slack.text import plain
from lucy.store.table import DAY
from lucy.tools.tool import Arguments, Result, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

CHARACTERS = 40_000
MOST_MESSAGES = 200
_LINK = re.compile(r"/archives/([CGD][A-Z0-9]+)(?:/p(\d{10})(\d{6})(?:\S*thread_ts=([\d.]+))?)?")
_ID = re.compile(r"<?[#@]?([CGDUW][A-Z0-9]{5,})(?:\|[^>]*)?>?")
_CLOSED = "She may read only public channels and this conversation, and that is neither."
_NOT_THERE = "She is not in that channel. Someone in it can invite her."


class ReadSlack(Arguments):
    where: str = Field(description="A channel's id or #name, or the link to a message")
    days: float = Field(7, gt=0, le=366, description="For a channel, how far back")


@tool("read", "read Slack")
def read_slack(arguments: ReadSlack, run: "Run") -> str:
    """Read a public channel's recent messages, or the whole thread behind a message link."""
    link, slack = _LINK.search(arguments.where), run.services.slack
    channel = link[1] if link else _channel(arguments.where, run)
    if channel != run.task.request.channel and not _is_public(channel, run):
        raise ToolFailed(_CLOSED)
    root = (link[4] or f"{link[2]}.{link[3]}") if link and link[2] else ""
    place = Thread(run.task.request.team, channel, root)
    try:
        if root:
            return _written(history.replies(slack, place), place, run)
        since = f"{run.services.clock.now() - arguments.days * DAY:.6f}"
        newest = list(islice(history.top_level(slack, place, since), MOST_MESSAGES + 1))
    except Refused as refusal:
        raise _failure(refusal) from None
    cut = f"[only the newest {MOST_MESSAGES} are shown]\n" * (len(newest) > MOST_MESSAGES)
    return cut + _written(reversed(newest[:MOST_MESSAGES]), place, run)


class SearchSlack(Arguments):
    query: str = Field(min_length=1, max_length=500)


@tool("read", "search Slack")
def search_slack(arguments: SearchSlack, run: "Run") -> str:
    """Search the messages of public channels."""
    messages = (message for task in run.session.tasks.values() for message in task.words)
    tokens = [m.action_token for m in messages if m.action_token and m.user == run.asker]
    if not tokens:
        raise ToolFailed(
            "Slack lets her search only after a mention or a DM. Read a channel instead."
        )
    try:
        found = run.services.slack.call(
            "assistant.search.context",
            query=arguments.query,
            action_token=tokens[-1],
            channel_types="public_channel",
            content_types="messages",
            limit=20,
        )
    except Refused as refusal:
        raise ToolFailed(f"Slack says {refusal.code}. Read a likely channel instead.") from None
    timezone = run.task.opened.asker.timezone
    lines = [
        f"[{local_time(float(each['message_ts']), timezone):%Y-%m-%d %H:%M}] "
        f"<#{each['channel_id']}> {each.get('author_name') or each.get('author_user_id')}: "
        f"{plain(each.get('content') or '')[:1_000]} ({each.get('permalink')})"
        for each in (found.get("results") or {}).get("messages") or []
    ]
    return "\n".join(lines) or "Nothing matches."


class SendMessage(Arguments):
    to: str = Field(description="A person's id, or a public channel's id or #name")
    text: str = Field(min_length=1, max_length=3_000)


def _preview(arguments: SendMessage, run: "Run") -> Json:
    target = _recipient(arguments.to, run)
    name = run.services.people.person(target).name if target[0] in "UW" else None
    name = name or f"#{run.services.people.channel_name(target)}"
    return {"to": f"{name} ({target})", "from": run.task.opened.asker.name, "text": arguments.text}


@tool("approve", "send a Slack message", preview=_preview)
def send_slack_message(arguments: SendMessage, run: "Run") -> Result:
    """Message another person or a public channel on the asker's behalf. Not for replying here."""
    request, target = run.task.request, _recipient(arguments.to, run)
    text = f"On behalf of <@{request.user}>:\n{process_output_sync(arguments.text)}"
    try:
        channel = run.services.people.dm(target) if target[0] in "UW" else target
        key = f"{request.ts}/sent/{run.session.seq}"
        post = Post(Thread(request.team, channel, ""), key, text, after=request.ts)
        attempts = iter([False])  # After the first, an attempt looks before it posts.
        ts = run.services.delivery.post_once(post, lambda _: next(attempts, True))
    except Refused as refusal:
        raise _failure(refusal) from None
    return Result(
        f"Sent: {history.permalink(post.thread, ts)}", note=f"to {_preview(arguments, run)['to']}"
    )


def _recipient(name: str, run: "Run") -> str:
    target = _channel(name, run)
    if target[0] not in "UW" and not _is_public(target, run):
        raise ToolFailed("She may post only to people and to public channels.")
    return target


def _channel(name: str, run: "Run") -> str:
    if given := _ID.fullmatch(name.strip()):
        return given[1]
    if run.task.opened.access.includes("workspace") and (
        found := run.services.people.channel_id(name)
    ):
        return found
    raise ToolFailed(f"No public channel is named {name[:80]!r}. For a person, give their id.")


def _is_public(channel: str, run: "Run") -> bool:
    return (
        run.task.opened.access.includes("workspace")
        and run.services.people.place(channel) == "public"
    )


def _written(messages: Iterable[Json], place: Thread, run: "Run") -> str:
    def linked(message: Json) -> Remark:
        remark, replies = history.remark(message), message.get("reply_count")
        more = f", {replies} replies" if replies and not place.ts else ""
        return replace(remark, text=f"({history.permalink(place, remark.ts)}{more}) {remark.text}")

    part = excerpt(map(linked, messages), CHARACTERS)
    names = run.services.people.names(each.user for each in part.remarks if not each.bot_name)
    return write_out(part, names, run.task.opened.asker.timezone) or "There are no messages."


def _failure(refusal: Refused) -> ToolFailed:
    return ToolFailed(
        _NOT_THERE if refusal.code == "not_in_channel" else f"Slack says {refusal.code}."
    )
