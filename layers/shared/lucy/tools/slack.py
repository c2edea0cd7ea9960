"""Slack beyond the thread. Only public channels and the one at hand, so no audience widens."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from pydantic import Field

from lucy.conversation import Json, Remark, Thread
from lucy.pipeline.context import excerpt, local_time, provenance_of_remarks, quotes
from lucy.pipeline.output import convert
from lucy.provenance import OURS, Provenance, source_of
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.slack.delivery import FenceInMemory, Post
from lucy.slack.text import plain, unescaped
from lucy.store.table import DAY
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

CHARACTERS = 40_000
MOST_MESSAGES = 200
_LINK = re.compile(r"/archives/([CGD][A-Z0-9]+)(?:/p(\d{10})(\d{6})(?:\S*thread_ts=([\d.]+))?)?")
_ID = re.compile(r"<?[#@]?([CGDUW][A-Z0-9]{5,})(?:\|[^>]*)?>?")
_CLOSED = "She may read only public channels, and this conversation while the asker is in it."
_NOT_THERE = "She is not in that channel. Someone in it can invite her."


class ReadSlack(Arguments):
    where: str = Field(description="A channel's id or #name, or the link to a message")
    days: float = Field(7, gt=0, le=366, description="For a channel, how far back")


@tool("read", "read Slack")
def read_slack(arguments: ReadSlack, context: ToolContext) -> Result:
    """Read a public channel's recent messages, or the whole thread behind a message link."""
    link, slack = _LINK.search(arguments.where), context.services.slack
    channel = link[1] if link else _channel(arguments.where, context)
    if not _may_read(channel, context):
        raise ToolFailed(_CLOSED)
    root = (link[4] or f"{link[2]}.{link[3]}") if link and link[2] else ""
    place = Thread(context.request.team, channel, root)
    try:
        if root:
            return _written(history.replies(slack, place), place, context)
        since = f"{context.now() - arguments.days * DAY:.6f}"
        newest = list(islice(history.top_level(slack, place, since), MOST_MESSAGES + 1))
    except Refused as refusal:
        raise _failure(refusal) from None
    cut = f"[only the newest {MOST_MESSAGES} are shown]\n" if len(newest) > MOST_MESSAGES else ""
    result = _written(reversed(newest[:MOST_MESSAGES]), place, context)
    return replace(result, text=cut + result.text)


def _may_read(channel: str, context: ToolContext) -> bool:
    request, people = context.request, context.services.people
    if channel != request.channel:
        return context.is_public(channel)
    return request.is_dm or people.place(channel) == "public" or people.is_in(request.user, channel)


class SearchSlack(Arguments):
    query: str = Field(min_length=1, max_length=500)


@tool("read", "search Slack", is_withheld=True)  # Slack's terms forbid keeping its results.
def search_slack(arguments: SearchSlack, context: ToolContext) -> Result:
    """Search the messages of public channels."""
    messages = (message for task in context.tasks.values() for message in task.words)
    tokens = [m.action_token for m in messages if m.action_token and m.user == context.asker.id]
    if not tokens:
        raise ToolFailed(
            "Slack lets her search only after a mention or a DM. Read a channel instead."
        )
    try:
        found = context.services.slack.call(
            "assistant.search.context",
            query=arguments.query,
            action_token=tokens[-1],
            channel_types="public_channel",
            content_types="messages",
            limit=20,
        )
    except Refused as refusal:
        raise ToolFailed(f"Slack says {refusal.code}. Read a likely channel instead.") from None
    timezone, hits = context.asker.timezone, (found.get("results") or {}).get("messages") or []
    lines = [
        f"[{local_time(float(each['message_ts']), timezone):%Y-%m-%d %H:%M}] "
        f"<#{each['channel_id']}> {each.get('author_name') or each.get('author_user_id')}: "
        f"{plain(each.get('content') or '')[:1_000]} ({each.get('permalink')})"
        for each in hits
    ]
    sources = tuple(source_of(each["channel_id"], each["message_ts"]) for each in hits)
    theirs = (each for each in hits if each.get("author_user_id") != context.request.lucy)
    return Result(
        "\n".join(lines) or "Nothing matches.",
        provenance=Provenance(sources=sources),
        supplied="\n".join(each.get("content") or "" for each in theirs),
    )


class SendMessage(Arguments):
    to: str = Field(description="A person's id, or a public channel's id or #name")
    text: str = Field(min_length=1, max_length=3_000)


def _preview(arguments: SendMessage, context: ToolContext) -> Json:
    target = _recipient(arguments.to, context)
    name = context.services.people.person(target).name if target[0] in "UW" else None
    name = name or f"#{context.services.people.channel_name(target)}"
    text = unescaped(convert(arguments.text))
    return {"to": f"{name} ({target})", "from": context.asker.name, "text": text}


@tool(
    "approve",
    "send a Slack message",
    preview=_preview,
    destinations={"to": lambda to, context: _recipient(str(to), context)},
    is_resumable=True,
    origin=OURS,
)
def send_slack_message(arguments: SendMessage, context: ToolContext) -> Result:
    """Message another person or a public channel on the asker's behalf. Not for replying here."""
    request, target = context.request, _recipient(arguments.to, context)
    text = f"On behalf of <@{request.user}>:\n{convert(arguments.text)}"
    recipient, starts = _preview(arguments, context)["to"], context.starts
    try:
        channel = context.services.people.dm(target) if target[0] in "UW" else target
        key = f"{request.ts}/sent/{starts[0].call}"
        post = Post(Thread(request.team, channel, ""), key, text, after=request.ts, is_exact=True)
        post = replace(post, origin=context.origin)
        ts = context.services.delivery.post_once(post, FenceInMemory(len(starts) > 1))
    except Refused as refusal:
        raise _failure(refusal) from None
    return Result(f"Sent: {history.permalink(post.thread, ts)}", note=f"to {recipient}")


def _recipient(name: str, context: ToolContext) -> str:
    target = _channel(name, context)
    if target[0] not in "UW" and not context.is_public(target):
        raise ToolFailed("She may post only to people and to public channels.")
    return target


def _channel(name: str, context: ToolContext) -> str:
    if given := _ID.fullmatch(name.strip()):
        return given[1]
    if context.access.includes("workspace") and (found := context.services.people.channel_id(name)):
        return found
    raise ToolFailed(f"No public channel is named {name[:80]!r}. For a person, give their id.")


def _written(messages: Iterable[Json], place: Thread, context: ToolContext) -> Result:
    def linked(message: Json) -> Remark:
        remark, replies = history.remark(message, context.request.lucy), message.get("reply_count")
        more = f", {replies} replies" if replies and not place.ts else ""
        return replace(remark, text=f"({history.permalink(place, remark.ts)}{more}) {remark.text}")

    part = excerpt(map(linked, messages), CHARACTERS)
    names = context.services.people.names(each.user for each in part.remarks if not each.bot_name)
    lines = (each.text for each in quotes(part, place.channel, names, context.asker.timezone))
    return Result(
        "\n".join(lines) or "There are no messages.",
        provenance=replace(provenance_of_remarks(part.remarks, place.channel), urls=()),
        supplied="\n".join(each.text for each in part.remarks if not each.is_hers),
    )


def _failure(refusal: Refused) -> ToolFailed:
    return ToolFailed(
        _NOT_THERE if refusal.code == "not_in_channel" else f"Slack says {refusal.code}."
    )


READING = Family([read_slack], scope="channel", topic="Slack messages")
FAMILY = Family(
    [search_slack, send_slack_message],
    scope="workspace",
    topic="Slack messages",
    ability="search public channels",
)
