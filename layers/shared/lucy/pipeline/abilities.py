"""What she can do for one asker in this deployment, in words."""

from collections.abc import Collection

from lucy.pipeline.english import listed
from lucy.pipeline.mrkdwn import inert


def abilities(reach: Collection[str] = ()) -> str:
    """Verb phrases to follow "I can", as mrkdwn."""
    able = ["answer questions", "write and edit", "catch up on a thread"]
    if "channel" in reach:
        able += ["remember things", "track to-dos", "run reminders, routines and monitors"]
    if apps := [inert(each.removeprefix("mcp:")) for each in reach if each.startswith("mcp:")]:
        able.append(f"work in {listed(apps)}")
    return listed(able)
