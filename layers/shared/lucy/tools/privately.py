"""Answering in the asker's own DM. Nobody else can read that, so it needs no card."""

from pydantic import Field

from lucy.conversation import is_quiet
from lucy.pipeline.output import polish
from lucy.provenance import OURS
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.slack.delivery import FenceInMemory, Post
from lucy.tools.channels import failure
from lucy.tools.tool import Arguments, Family, Result, ToolContext, always, tool


class PrivateAnswer(Arguments):
    text: str = Field(min_length=1, max_length=30_000, description="The whole answer, in Markdown")


@tool("write", "send you a DM", origin=OURS, stays_here=always, is_resumable=True, is_private=True)
def dm_the_asker(arguments: PrivateAnswer, context: ToolContext) -> Result:
    """Answer privately: send the asker a direct message, as for "DM me that". Then say here only
    that it was sent.
    """
    request, services, here = context.request, context.services, context.thread
    where = f"<{history.permalink(here, here.ts)}|your thread> in <#{here.channel}>"
    text = f"From {where}:\n{polish(arguments.text, context.settings.secrets).mrkdwn}"
    try:
        dm = services.people.top_of_dm(request.team, request.user)
        key = f"{request.ts}/privately/{context.starts[0].call}"
        post = Post(dm, key, text, after=request.ts, origin=context.origin)
        first, *_ = services.delivery.reply(post, FenceInMemory(len(context.starts) > 1))
    except Refused as refusal:
        raise failure(refusal) from None
    return Result(f"Sent: {history.permalink(dm, first)}", note="only you can read it")


FAMILY = Family(
    [dm_the_asker],
    suits=lambda request: not (request.is_dm or is_quiet(request)),
    topic="messages, DMs",
)
