"""What she can do for one asker in this deployment, in words."""

from lucy.access import Access
from lucy.config import Settings
from lucy.pipeline.mrkdwn import inert
from lucy.text.english import listed


def abilities(access: Access, settings: Settings) -> list[str]:
    inside = access.includes("workspace")
    able = {
        "read web pages": settings.has_web,
        "run code on your files": settings.sandbox_function,
        "keep notes, to-dos, reminders and monitors": access.includes("channel"),
        "search public channels": inside,
        "send email": inside and settings.mail_key,
        "publish a web page": inside and settings.spaces_url,
        f"work in {listed(list(map(inert, access.servers)))}": access.servers,
    }
    return [ability for ability, is_able in able.items() if is_able]
