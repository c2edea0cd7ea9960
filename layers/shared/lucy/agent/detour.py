"""When a reply cannot go to its thread, the asker gets it in their DM."""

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
    why: str,
    fence: Fence,
    receipt: str = "",
) -> bool:
    """Post a refused reply at the top of the asker's DM. Return whether that was taken."""
    where = f"<{history.permalink(request.thread, request.thread_ts)}|your thread>"
    where += "" if request.is_dm else f" in <#{request.channel}>"
    text = f"I couldn't post this in {where}, because {why}.\n\n{post.text}"
    try:
        dm = _their_dm(services, request)
        moved = replace(post, thread=dm, key=f"{post.key}/dm", text=text, is_broadcast=False)
        services.delivery.reply(moved, fence, receipt)
    except Refused as again:
        log_failure("Slack refused the asker's DM too", again)
        return False
    return True


def notify(services: Services, request: Request, text: str) -> None:
    """Tell the asker about a request in their DM, since its channel may be the very trouble."""
    try:
        post = Post(_their_dm(services, request), f"{request.ts}/owner", text, request.ts)
        services.delivery.post_once(post, lambda _: True)
    except Refused as refusal:
        log_failure("Slack refused a notice in the asker's DM", refusal)


def _their_dm(services: Services, request: Request) -> Thread:
    return services.people.top_of_dm(request.team, request.user)


def trouble(code: str) -> str:
    return f"I couldn't post there, because {cause(code)}."


def cause(code: str) -> str:
    return _CAUSES.get(code, f"Slack says `{code}`")
