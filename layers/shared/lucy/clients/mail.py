"""Her inbox at AgentMail."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lucy.clock import Clock
from lucy.conversation import Json

SECONDS = 15
PAUSES = (1, 3)
PAGE = 100
MOST_PAGES = 5


class MailFailed(Exception):
    """Nothing was sent. The message says why, for the model."""


class MailInDoubt(MailFailed):
    """No attempt got a clear answer, so a mail may have gone out."""


class _NotFound(MailFailed):
    """No such message, or no such inbox."""


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Sent(_Reply):
    message_id: str
    thread_id: str


class Email(Sent):
    sender: str = Field(alias="from")
    timestamp: str
    to: list[str] | None = None
    cc: list[str] | None = None
    reply_to: list[str] | None = None
    subject: str | None = None
    preview: str | None = None
    text: str | None = None
    html: str | None = None
    attachments: list[Json] | None = None


class _Page(_Reply):
    messages: list[Email]
    next_page_token: str | None = None


R = TypeVar("R", bound=_Reply)


@dataclass(frozen=True, repr=False)
class Mailbox:
    url: str
    key: str
    address: str
    clock: Clock

    def pages(self) -> Iterator[list[Email]]:
        """Yield the mailbox a page at a time, newest first. The mails have no bodies."""
        query: Json = {"limit": PAGE}
        for _ in range(MOST_PAGES):
            page = self._call(_Page, "", query=query)
            yield page.messages
            if not page.next_page_token:
                return
            query["page_token"] = page.next_page_token

    def read(self, message_id: str) -> Email | None:
        with suppress(_NotFound):
            return self._call(Email, f"/{_segment(message_id)}")
        return None

    def send(self, mail: Json, once: str, answering: str = "") -> Sent:
        """Send a mail or a reply. `once` is an idempotency key: repeating it sends no more."""
        path = f"/{_segment(answering)}/reply" if answering else "/send"
        return self._call(Sent, path, body=mail, once=once)

    def _call(
        self,
        reply: type[R],
        path: str,
        query: Json | None = None,
        body: Json | None = None,
        once: str = "",
    ) -> R:
        url = f"{self.url.rstrip('/')}/v0/inboxes/{_segment(self.address)}/messages{path}"
        headers = {"Authorization": f"Bearer {self.key}"}
        headers |= {"Idempotency-Key": once} if once else {}
        method, is_in_doubt, why = "POST" if body else "GET", False, "cannot be reached"
        for pause in (0, *PAUSES):
            if pause:
                self.clock.sleep(pause)
            try:
                response = httpx2.request(
                    method, url, params=query, json=body, headers=headers, timeout=SECONDS
                )
                if response.is_success:
                    return reply.model_validate_json(response.content)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
            except (httpx2.HTTPError, ValidationError):
                is_in_doubt, why = True, "gave no usable answer"
                continue
            status = response.status_code
            why = f"answered with HTTP {status}"
            if status == 404 and not is_in_doubt:
                raise _NotFound(f"AgentMail {why}.")
            # 409 says that the key is taken, perhaps by an attempt that is still running.
            if status >= 500 or status in (408, 409):
                is_in_doubt = True
            elif status != 429:
                break
        raise (MailInDoubt if is_in_doubt and once else MailFailed)(f"AgentMail {why}.")


def _segment(name: str) -> str:
    """Quote a name for a URL's path. Bare dots are quoted too, since `..` would leave the inbox."""
    return quote(name, safe="@") if name.strip(".") else name.replace(".", "%2E")
