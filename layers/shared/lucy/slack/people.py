"""Who people are, and who can read a channel."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from lucy import parallel
from lucy.conversation import Channel, Json, Person, Place, Thread
from lucy.slack.client import Refused, Slack, SlackFailed
from lucy.slack.groups import Groups
from lucy.telemetry import log_failure

if TYPE_CHECKING:
    from lucy.slack.roll import Roll

CACHED_SECONDS = 600
"""How long people are cached, and so the longest that a new guest keeps a member's access."""
MOST_LOOKED_UP = 80
"""Slack allows a hundred look-ups a minute, and twenty pages of the list."""


class Directory:
    def __init__(self, slack: Slack, team: str = "") -> None:
        self._slack = slack
        self.team = team
        """The id of her own workspace, once it is known."""
        self.groups = Groups(slack)
        self._people: dict[str, Person] = {}
        self._stale_at = 0.0

    @cached_property
    def roll(self) -> "Roll":
        from lucy.slack.roll import Roll  # Triage searches for nobody.

        return Roll(self._slack, _person)

    def is_our_team(self, team: str) -> bool:
        self.team = self.team or self._slack.call("auth.test")["team_id"]
        return team == self.team

    def person(self, user: str) -> Person:
        people = self._known()
        if user not in people:
            people[user] = self._look_up(user)
        return people[user]

    def is_a_person(self, user: str) -> bool:
        """Nothing in a message tells an app's bot from a person who posts through that app."""
        person = self.person(user)
        return bool(person.team) and not person.is_bot  # Whom Slack does not know has no team.

    def each_of(self, users: Collection[str]) -> list[Person]:
        """Many people are read from the workspace's list, which gives a thousand at a time."""
        people = self._known()
        if sum(user not in people for user in users) > MOST_LOOKED_UP:
            for page in self._slack.pages("users.list", "members", limit=1_000):
                people |= {found["id"]: _person(found) for found in page}
                if people.keys() >= set(users):
                    break
        parallel.each(self.person, [user for user in users if user not in people])
        return [people.get(user) or self.person(user) for user in users]

    def by_email(self, address: str) -> Person | None:
        try:
            return _person(self._slack.call("users.lookupByEmail", email=address)["user"])
        except Refused as refusal:
            if refusal.code != "users_not_found":
                raise
            return None

    def members(self, channel: str) -> set[str]:
        pages = self._slack.pages("conversations.members", "members", channel=channel, limit=1_000)
        return {str(user) for page in pages for user in page}

    def is_in(self, user: str, channel: str) -> bool:
        """Whether someone is in a channel that she is in. It is never cached."""
        joined = self._joined(user, "public_channel,private_channel,mpim")
        return any(each["id"] == channel for each in joined)

    def private_channel_id(self, name: str, user: str) -> str | None:
        """The id of the private channel with this name, if both she and the person are in it."""
        joined = self._joined(user, "private_channel")
        return next((each["id"] for each in joined if each["name"] == _as_named(name)), None)

    def _joined(self, user: str, kinds: str) -> Iterator[Json]:
        with suppress(Refused):
            for page in self._slack.pages(
                "users.conversations", "channels", user=user, types=kinds, limit=999
            ):
                yield from page

    def names(self, users: Iterable[str]) -> dict[str, str]:
        def name(user: str) -> tuple[str, str]:
            with suppress(SlackFailed):
                return user, self.person(user).name
            return user, "Someone"

        if len(wanted := set(users)) > MOST_LOOKED_UP:
            with suppress(SlackFailed):
                self.each_of(wanted)
        return dict(parallel.each(name, wanted))

    def channel_id(self, name: str) -> str | None:
        """The id of the public channel with this name, if there is one."""
        wanted = _as_named(name)
        pages = self._slack.pages(
            "conversations.list", "channels", exclude_archived=True, limit=999
        )
        return next((c["id"] for page in pages for c in page if c["name"] == wanted), None)

    def channel(self, channel: str) -> Channel:
        """Never cached, since who can read it may change at any time."""
        return _channel(self._slack.call("conversations.info", channel=channel)["channel"])

    def channel_name(self, channel: str) -> str:
        with suppress(SlackFailed):
            return self.channel(channel).name
        return "unknown"

    def dm(self, user: str) -> str:
        return str(self._slack.call("conversations.open", users=user)["channel"]["id"])

    def top_of_dm(self, team: str, user: str) -> Thread:
        return Thread(team, self.dm(user), "")

    def place(self, channel: str) -> Place:
        """As `known_place`, for a caller that would rather do without than wait out a fault."""
        try:
            return self.known_place(channel)
        except SlackFailed as error:
            log_failure("Could not learn a channel's kind", error)
            return "private"

    def known_place(self, channel: str, if_refused: Place = "private") -> Place:
        try:
            return self.channel(channel).place
        except Refused:
            return if_refused

    def _known(self) -> dict[str, Person]:
        now = self._slack.clock.now()
        if now >= self._stale_at:
            self._people, self._stale_at = {}, now + CACHED_SECONDS
        return self._people

    def _look_up(self, user: str) -> Person:
        try:
            return _person(self._slack.call("users.info", user=user)["user"])
        except Refused as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return Person(user, user, is_stranger=True)


def _as_named(channel: str) -> str:
    return channel.strip().lstrip("#").lower()


def _channel(found: Json) -> Channel:
    is_closed = found.get("is_private", True) or found.get("is_im") or found.get("is_mpim")
    is_shared = found.get("is_ext_shared") or found.get("is_pending_ext_shared")
    place: Place = "shared" if is_shared else "private" if is_closed else "public"
    return Channel(found.get("name") or "", (found.get("topic") or {}).get("value") or "", place)


def _person(found: Json) -> Person:
    user = found["id"]
    profile = found.get("profile") or {}
    name = profile.get("display_name") or profile.get("real_name") or found.get("name") or user
    return Person(
        id=user,
        name=" ".join(name.split())[:80],
        team=found.get("team_id") or "",
        organisation=(found.get("enterprise_user") or {}).get("enterprise_id") or "",
        timezone=found.get("tz") or "UTC",
        is_guest=bool(found.get("is_restricted") or found.get("is_ultra_restricted")),
        is_stranger=bool(found.get("is_stranger")),
        has_left=bool(found.get("deleted")),
        title=" ".join((profile.get("title") or "").split())[:80],
        is_bot=bool(found.get("is_bot")),
        is_admin=bool(found.get("is_admin") or found.get("is_owner")),
    )
