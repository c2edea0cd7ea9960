"""Who can read a place now, and so what a request may draw on there."""

from dataclasses import dataclass, replace

from lucy.access import Access, access_of, is_admitted, standing
from lucy.config import Settings
from lucy.conversation import Message, Person, Request, Words
from lucy.slack.client import Refused, SlackFailed
from lucy.slack.people import Directory
from lucy.store import rosters
from lucy.store.rosters import Roster
from lucy.store.table import Table
from lucy.telemetry import log_failure

FRESH_SECONDS = 60
"""For this long a message proves that its sender is in the channel, unless someone has left."""


@dataclass(frozen=True)
class Presence:
    settings: Settings
    table: Table
    people: Directory

    def admits(self, message: Message, sender: Person) -> bool:
        return is_admitted(message, sender, self.settings) and self.is_in_the_pilot(message)

    def is_in_the_pilot(self, message: Message) -> bool:
        pilot = self.settings.pilot
        is_open = not pilot or message.channel in pilot
        return is_open or self.people.groups.is_among(message.user, pilot)

    def is_admin(self, user: str) -> bool:
        """Whether someone may run her. Another organisation's admin is an admin only there."""
        person = self.people.person(user)
        if person.is_guest or person.is_stranger or person.has_left:
            return False
        is_the_workspaces = person.is_admin and self.people.is_our_team(person.team)
        return is_the_workspaces or self.people.groups.is_among(user, self.settings.admins)

    def access(self, request: Request, asker: Person, *, is_fresh: bool = True) -> Access | None:
        """A request's access as things stand, or None if it may not be served there at all.

        That is if its asker has left, or it was made of more than may now be shown there. A fresh
        message is taken at its word about the channel and its sender.
        """
        if request.is_dm:
            return access_of(request, asker, self.settings, has_outsiders=False)
        roster = rosters.get(self.table, request.thread)
        if not (is_fresh := is_fresh and self._is_fresh(request, roster)):
            place = self.people.known_place(request.channel, if_refused="shared")
            if place != "public" and not self.people.is_in(request.user, request.channel):
                return None
            request = replace(request, is_shared=request.is_shared or place == "shared")
        try:
            has_outsiders = request.is_shared or self._has_outsiders(request, roster)
        except SlackFailed as error:
            # Someone who has just asked gets less at once. All else waits out a passing fault.
            if not (is_fresh or isinstance(error, Refused)):
                raise
            log_failure("Could not learn who is in a channel", error)
            has_outsiders = True
        access = access_of(request, asker, self.settings, has_outsiders=has_outsiders)
        return access if access.includes(request.scope) else None

    def _is_fresh(self, request: Request, roster: Roster) -> bool:
        is_just_written = isinstance(request, Words) and not request.account
        is_recent = self.table.clock.now() < request.received + FRESH_SECONDS
        return is_just_written and is_recent and roster.changed_at < request.received

    def _has_outsiders(self, request: Request, roster: Roster) -> bool:
        is_known = self.table.clock.now() < roster.good_until
        if is_known and not roster.changed:
            return roster.has_outsiders
        # The comings and goings of members change nothing, so the channel is not read again.
        if is_known and not self._any_outsider(request, roster.changed):
            rosters.settle(self.table, request.thread, roster)
            return roster.has_outsiders
        found = self._any_outsider(request, self.people.members(request.channel))
        until = self.table.clock.now() + rosters.GOOD_SECONDS
        fresh = replace(roster, has_outsiders=found, good_until=until)
        rosters.settle(self.table, request.thread, fresh)
        return found

    def _any_outsider(self, request: Request, users: set[str]) -> bool:
        here = replace(request, sender_team="")
        present = (each for each in self.people.each_of(users) if not each.has_left)
        return any(standing(here, person, self.settings) != "member" for person in present)
