"""User groups, such as @finance."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from lucy.conversation import Words
from lucy.slack.client import Refused, Slack, SlackFailed
from lucy.slack.text import UNNAMED_GROUP, with_handles
from lucy.telemetry import log_failure

CACHED_SECONDS = 60
"""The longest that someone who was taken out of a group still counts as in it."""


@dataclass(frozen=True)
class Group:
    id: str
    handle: str
    name: str
    members: tuple[str, ...]


class Groups:
    def __init__(self, slack: Slack) -> None:
        self._slack = slack
        self._groups: dict[str, Group] = {}
        self._stale_at = 0.0

    def by_id(self) -> dict[str, Group]:
        now = self._slack.clock.now()
        if now >= self._stale_at:
            self._groups, self._stale_at = self._listed(), now + CACHED_SECONDS
        return self._groups

    def people_in(self, named: Collection[str]) -> set[str]:
        """The people among a setting's ids, and the members of the groups among them."""
        groups = (self.by_id().get(each) for each in named if each[0] == "S")
        members = (user for group in groups if group for user in group.members)
        return {*(each for each in named if each[0] in "UW"), *members}

    def is_among(self, user: str, named: Collection[str]) -> bool:
        return user in named or user in self.people_in(named)

    def handles_in(self, text: str) -> dict[str, str]:
        """By id, the handles that a text needs. None if Slack cannot say, and the ids then stay."""
        with suppress(SlackFailed):
            if UNNAMED_GROUP.search(text):
                return {each.id: each.handle for each in self.by_id().values()}
        return {}

    def named_in(self, message: Words) -> Words:
        handles = self.handles_in(message.text + message.attached)
        text, attached = (with_handles(each, handles) for each in (message.text, message.attached))
        return replace(message, text=text, attached=attached)

    def _listed(self) -> dict[str, Group]:
        try:
            found = self._slack.call("usergroups.list", include_users=True)["usergroups"]
        except Refused as refusal:  # A free workspace has none.
            log_failure("Slack would not list the user groups", refusal)
            return {}
        return {
            each["id"]: Group(each["id"], each["handle"], each["name"], (*each.get("users", ()),))
            for each in found
        }
