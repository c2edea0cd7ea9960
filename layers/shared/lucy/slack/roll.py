"""Everyone in the workspace, to search by name or title. Slack has no search for people."""

import threading
from collections.abc import Callable

from lucy.conversation import Json, Person
from lucy.pipeline.people_search import Listing
from lucy.slack.client import Refused, Slack, SlackFailed

CACHED_SECONDS = 3_600
PAGES_AT_ONCE = 15
"""Slack gives twenty pages a minute, of up to a thousand people each."""


class Roll:
    """It decides nobody's access, so it is kept for longer than the directory keeps people."""

    def __init__(self, slack: Slack, person_of: Callable[[Json], Person]) -> None:
        self._slack, self._person_of, self._lock = slack, person_of, threading.Lock()
        self._listings: dict[str, Listing] = {}
        self._cursor: str | None = None
        """Where the listing goes on. It is None before the first page, and empty after the last."""
        self._begun_at = 0.0

    def read(self, no_older_than: float = CACHED_SECONDS) -> tuple[list[Listing], bool]:
        """The people so far, and whether those are all. The next call goes on from there."""
        with self._lock:
            now = self._slack.clock.now()
            if now >= self._begun_at + (no_older_than if self._cursor == "" else CACHED_SECONDS):
                self._listings, self._cursor, self._begun_at = {}, None, now
            for _ in range(PAGES_AT_ONCE):
                if self._cursor == "" or not self._read_a_page():
                    break
            return list(self._listings.values()), self._cursor == ""

    def _read_a_page(self) -> bool:
        try:
            page = self._slack.call("users.list", cursor=self._cursor, limit=1_000)
        except SlackFailed as error:
            if not self._listings:
                raise
            if isinstance(error, Refused):  # A cursor expires.
                self._cursor = None
            return False
        for each in filter(_works_here, page["members"]):
            self._listings[each["id"]] = _listing(self._person_of(each), each)
        self._cursor = (page.get("response_metadata") or {}).get("next_cursor") or ""
        return True


def _works_here(found: Json) -> bool:
    is_an_app = found.get("is_bot") or found["id"] == "USLACKBOT"
    return not (is_an_app or found.get("deleted") or found.get("is_stranger"))


def _listing(person: Person, found: Json) -> Listing:
    full_name = (found.get("profile") or {}).get("real_name") or found.get("real_name") or ""
    return Listing.of(person, full_name, found.get("name") or "")
