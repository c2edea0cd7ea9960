"""What she can do for one asker in this deployment, in words."""

from collections.abc import Collection

from lucy.pipeline.mrkdwn import inert
from lucy.text.english import listed

_BY_REACH = {
    "web": "read web pages",
    "sandbox": "run code on your files",
    "channel": "keep notes, to-dos, reminders and monitors",
    "workspace": "search public channels",
    "email": "send email",
    "spaces": "publish a web page",
}


def abilities(reach: Collection[str] = ()) -> str:
    """Verb phrases to follow "I can", as mrkdwn."""
    able = ["answer questions", "catch up on a thread", "read and make documents"]
    able += [ability for name, ability in _BY_REACH.items() if name in reach]
    if apps := [inert(each.removeprefix("mcp:")) for each in reach if each.startswith("mcp:")]:
        able.append(f"work in {listed(apps)}")
    return listed(able)
