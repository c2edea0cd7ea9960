"""A browser connects an account: it follows a link, signs in with Slack, and then consents.

Who it is comes from Slack and is kept under its cookie. Nothing in a URL is believed, so a link
that is forwarded, at any step, does nothing in another person's browser.
"""

import hashlib
import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lucy.accounts import Accounts
from lucy.clients.mcp_oauth import Account, NotConnected
from lucy.config import Settings
from lucy.conversation import Click
from lucy.slack.client import Refused
from lucy.slack.sign_in import SignIn
from lucy.store import inbox, links
from lucy.store.links import Link
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table

EXPIRED = "This link has been used, or has expired. Ask me again in Slack if you need a new one."
START_AGAIN = "This step is over, or began in another browser. Open the link in Slack again."
NOT_THEIRS = "This link was made for somebody else. Ask me in Slack, and I'll send you your own."


@dataclass(frozen=True)
class Connecting:
    """Each step raises `NotConnected`, with words for the person, if the browser can't go on."""

    settings: Settings
    table: Table
    queue: Queue
    kms: Callable[[], Any]
    base_url: str

    def follow(self, user: str, name: str) -> tuple[str, str]:
        """Return the browser's cookie, and where it signs in."""
        if (link := links.get(self.table, user, name)) is None:
            raise NotConnected(EXPIRED)
        cookie = secrets.token_urlsafe(32)
        links.begin_visit(self.table, cookie, link)
        state, nonce = _drawn_from(cookie, "state"), _drawn_from(cookie, "nonce")
        return cookie, self._sign_in.url(link.thread.team, state, nonce)

    def signed_in(self, cookie: str, state: str, code: str) -> str:
        """Return where the browser consents, if it is that of the link's person."""
        is_its_own = hmac.compare_digest(state.encode(), _drawn_from(cookie, "state").encode())
        link = links.move_on(self.table, cookie, "begun", "back") if is_its_own and code else None
        if link is None:
            raise NotConnected(START_AGAIN)
        try:
            who = self._sign_in.who(code, _drawn_from(cookie, "nonce"))
        except Refused as refusal:
            raise NotConnected(f"Slack could not sign you in ({refusal.code}).") from refusal
        if who != (link.thread.team, link.user):
            raise NotConnected(NOT_THEIRS)
        links.move_on(self.table, cookie, "back", "known")
        return self._account(link).start(link.challenge, _drawn_from(cookie, "session"))

    def consented(self, cookie: str, callback_url: str) -> tuple[str, bool]:
        """Store the tokens, and wake what waits. Return the server, and whether any task did.

        It is safe to repeat, so after a fault the person has only to load the page again.
        """
        if (link := links.visiting(self.table, cookie, "known")) is None:
            raise NotConnected(START_AGAIN)
        self._account(link).finish(callback_url, _drawn_from(cookie, "session"))
        waiting = links.to_server(self.table, link.user, link.server)
        for each in waiting:
            self._wake(each)
        return link.server, bool(waiting)

    def _wake(self, link: Link) -> None:
        thread, now = link.thread, self.table.clock.now()
        # A `ts` names one message of a channel, and several links may be woken at one moment.
        ts = f"{now:.6f}{int(link.name, 16)}"
        click = Click(
            thread.team, thread.channel, ts, thread.ts, link.user, now, link.card, "connected"
        )
        inbox.put(self.table, click)
        self.queue.send(Wake.of(click))
        links.delete(self.table, link)

    def _account(self, link: Link) -> Account:
        server = self.settings.server(link.server)
        if server is None or server.oauth is None:
            raise NotConnected(f"An admin has since taken {link.server} out of my settings.")
        return Accounts(self.settings, self.table, self.kms).of(link.user, server, self.base_url)

    @property
    def _sign_in(self) -> SignIn:
        return SignIn(self.settings, self.table.clock, f"{self.base_url}/slack")


def _drawn_from(cookie: str, purpose: str) -> str:
    """A value that only this browser's visit has, and that does not give its cookie away."""
    return hashlib.sha256(f"{purpose}/{cookie}".encode(errors="replace")).hexdigest()
