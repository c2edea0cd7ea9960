"""Answering in the asker's own DM. Nobody else can read that, so neither way needs a card."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field

from lucy.access import standing
from lucy.conversation import Message, Stop, Thread, Words, is_quiet
from lucy.pipeline.output import polish
from lucy.provenance import OURS
from lucy.session.erased import Erasures
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.slack.delivery import FenceInMemory, Post
from lucy.store import inbox, moves
from lucy.store.queue import Wake
from lucy.tools.channels import failure
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, always, tool

MOVED = (
    "Their request now goes on in their DM, where it will be answered. Do no more of it here, "
    "and tell them only that."
)
_NOT_FOR_THEM = "Their DM would give this person no more than they have here."


class PrivateAnswer(Arguments):
    text: str = Field(min_length=1, max_length=30_000, description="The whole answer, in Markdown")


@tool("write", "send you a DM", origin=OURS, stays_here=always, is_resumable=True)
def dm_the_asker(arguments: PrivateAnswer, context: ToolContext) -> Result:
    """Answer privately: send the asker a direct message, as for "DM me that". Then say here only
    that it was sent.
    """
    text = polish(arguments.text, context.settings.secrets).mrkdwn
    try:
        post = _post(context, f"privately/{context.starts[0].call}")
        post = replace(post, text=f"From {_where(context)}:\n{text}", origin=context.origin)
        first, *_ = context.services.delivery.reply(post, FenceInMemory(len(context.starts) > 1))
    except Refused as refusal:
        raise failure(refusal) from None
    # Without a note, the receipt would quote it to the channel.
    return Result(f"Sent: {history.permalink(post.thread, first)}", note="only you can read it")


@tool("write", "move this to your DM", origin=OURS, stays_here=always, is_resumable=True)
def continue_in_dm(arguments: Arguments, context: ToolContext) -> Result:
    """Carry on with this request in the asker's DM, if it needs notes, apps, email or channels that
    are closed to you here.
    """
    request, services = context.request, context.services
    try:
        post = _post(context, "privately/moved")
        _check_standing(moves.moved(context.task.words[0], post.thread), context)
        post = replace(post, text=f"You asked in {_where(context)}. I'll answer here.", origin=OURS)
        # The key is the request's, so a second call finds the first one's thread.
        root = services.delivery.post_once(post, FenceInMemory(_was_tried(context)))
    except Refused as refusal:
        raise failure(refusal) from None
    there, gone = replace(post.thread, ts=root), Erasures.of(context.tasks)
    moves.note(context.table, request, there)
    # Only what they wrote goes along. The model, which others may have swayed, adds no word.
    said = [each for each in context.task.words if not gone.has_any(each.provenance.sources)]
    _pass_on(said, there, context)
    # From here on triage passes on what they write. A stop that came just before is seen now.
    waiting = inbox.waiting(context.table, request.inbox)
    _pass_on(filter(context.task.is_for_it, waiting), there, context)
    services.queue.send(Wake.of(moves.moved(context.task.words[0], there)))
    return Result(MOVED, note="I'll answer there")


def _pass_on(messages: Iterable[Message], there: Thread, context: ToolContext) -> None:
    """Each keeps its `ts`, so it is stored once however often this runs."""
    for each in messages:
        if isinstance(each, Words | Stop):
            inbox.put(context.table, replace(moves.moved(each, there), received=context.now()))


def _was_tried(context: ToolContext) -> bool:
    calls = context.task.calls.values()
    return len(context.starts) > 1 or sum(each.name == continue_in_dm.name for each in calls) > 1


def _check_standing(moved: Words, context: ToolContext) -> None:
    """A guest counts as a member in a trusted channel, but not in their DM."""
    is_a_member = standing(moved, context.asker, context.settings) == "member"
    if not (is_a_member and context.services.presence.admits(moved, context.asker)):
        raise ToolFailed(_NOT_FOR_THEM)


def _post(context: ToolContext, name: str) -> Post:
    request = context.request
    dm = Thread(request.team, context.services.people.dm(request.user), "")
    return Post(dm, f"{request.ts}/{name}", "", after=request.ts)


def _where(context: ToolContext) -> str:
    thread = context.thread
    return f"<{history.permalink(thread, thread.ts)}|your thread> in <#{thread.channel}>"


FAMILY = Family(
    [dm_the_asker],
    suits=lambda request: not (request.is_dm or is_quiet(request)),
    topic="messages, DMs",
)
# A DM has no such tool, so a request moves once at most.
MOVING = Family(
    [continue_in_dm],
    scope="channel",
    suits=lambda request: isinstance(request, Words) and not request.is_dm,
)
