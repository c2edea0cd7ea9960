"""When a place refuses her reply for good, the asker gets it in their DM."""

from dataclasses import replace

from lucy.conversation import Request, Thread
from lucy.services import Services
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.slack.delivery import Fence, Post
from lucy.telemetry import log_failure

_CAUSES = {
    "is_archived": "it is archived",
    "not_in_channel": "I'm no longer in it",
    "channel_not_found": "I'm no longer in it, or it is gone",
}


def tell_asker(
    services: Services,
    post: Post,
    request: Request,
    refusal: Refused,
    fence: Fence,
    receipt: str = "",
) -> bool:
    """Post a refused reply at the top of the asker's DM. Return whether that was taken."""
    where = f"<{history.permalink(request.thread, request.thread_ts)}|your thread>"
    where += "" if request.is_dm else f" in <#{request.channel}>"
    text = f"I couldn't post this in {where}, because {_cause(refusal.code)}.\n\n{post.text}"
    try:
        dm = Thread(request.team, services.people.dm(request.user), "")
        moved = replace(post, thread=dm, key=f"{post.key}/dm", text=text, is_broadcast=False)
        services.delivery.reply(moved, fence, receipt)
    except Refused as again:
        log_failure("Slack refused the asker's DM too", again)
        return False
    return True


def trouble(code: str) -> str:
    return f"I couldn't post there, because {_cause(code)}."


def _cause(code: str) -> str:
    return _CAUSES.get(code, f"Slack says `{code}`")
