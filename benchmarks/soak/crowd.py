"""People writing to her, and Slack's Events API delivering what they write."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue

import httpx2

from benchmarks.soak.faults import Faults
from benchmarks.soak.plan import Conversation, Line
from lucy.local.slack import LUCY, Change, Channel, Message, Workspace, forms
from lucy.local.slack.records import Json
from lucy.local.slack.workspace import root_of

THREADS_AT_ONCE = 8
RETRY_PAUSES = (0, 3, 10)
"""Slack's three retries, with its one minute and five minutes shortened."""
PATIENCE_SECONDS = 40


@dataclass
class Sent:
    line: Line
    message: Message
    offered: float = math.inf
    accepted: float = math.inf
    """When triage first answered 200 to it."""

    @property
    def root(self) -> str:
        return root_of(self.message)


class Crowd:
    def __init__(self, slack: Workspace, faults: Faults, people: int) -> None:
        self.sent: dict[str, Sent] = {}
        self.retries: list[int] = []
        self._slack, self._faults = slack, faults
        self._people = [slack.add_person(f"Person{number}") for number in range(people)]
        self._dms = [slack.add_channel(person.name, "dm") for person in self._people]
        self._channels = [slack.add_channel(f"team-{number}") for number in range(10)]
        self._heard: dict[str, str] = {}
        """The `ts` of her latest post, by thread and by channel."""
        self._cards: SimpleQueue[Message | None] = SimpleQueue()
        slack.watch(self._hear)

    @contextmanager
    def answering_cards(self, url: str, filed: Sequence[str]) -> Iterator[None]:
        """Have each asker look in the tracker, and approve only a ticket that is not there."""

        def answer() -> None:
            with httpx2.Client(base_url=url, trust_env=False, timeout=15) as http:
                while card := self._cards.get():
                    people = {person.mention: person for person in self._slack.people()}
                    asker = people[card["blocks"][0]["text"]["text"].partition(",")[0]]
                    is_filed = any(title in str(card) for title in filed)
                    self.post(http, forms.click(asker, card, "Cancel" if is_filed else "Approve"))

        clicking = threading.Thread(target=answer)
        clicking.start()
        try:
            yield
        finally:
            self._cards.put(None)
            clicking.join()

    def talk(self, url: str, conversations: list[Conversation], deadline: float) -> None:
        with (
            httpx2.Client(base_url=url, trust_env=False, timeout=15) as http,
            ThreadPoolExecutor(THREADS_AT_ONCE) as pool,
        ):
            list(pool.map(lambda each: self._converse(http, each, deadline), conversations))

    def has_reply_since(self, place: str, ts: str) -> bool:
        return self._heard.get(place, "") > ts

    def _hear(self, change: Change) -> None:
        post = change.message
        if change.kind == "posted" and tag_of(post).get("kind") == "card":
            self._cards.put(post)
        if change.kind == "posted" and is_reply(post):
            self._heard[root_of(post)] = self._heard[post["channel"]] = post["ts"]

    def _converse(self, http: httpx2.Client, conversation: Conversation, deadline: float) -> None:
        number = conversation.person
        place: Channel | Message = (
            self._dms[number] if conversation.is_dm else self._channels[number % 10]
        )
        for burst in conversation.bursts:
            if time.monotonic() > deadline:
                return
            written = []
            for line in burst:
                text = f"{LUCY.mention} {line.words}" if line.has_mention else line.words
                place = self._slack.write(self._people[number], place, text)
                written.append(self.sent.setdefault(line.marker, Sent(line, place)))
            self._announce(http, written, deadline)

    def _announce(self, http: httpx2.Client, burst: list[Sent], deadline: float) -> None:
        pending = [(sent, event) for sent in burst for event in self._slack.events(sent.message)]
        if len(burst) > 1 and self._faults.strikes("bursts reordered"):
            pending.reverse()
        for sent, event in pending:
            self._deliver(http, sent, event)
        last = burst[-1].message
        place = root_of(last) if "thread_ts" in last or last["channel"][0] == "C" else ""
        deadline = min(deadline, time.monotonic() + PATIENCE_SECONDS)
        while time.monotonic() < deadline:
            if self.has_reply_since(place or last["channel"], last["ts"]):
                break
            time.sleep(0.1)
        # After her answer, when forgetting a message would show.
        for sent, event in pending:
            if self._faults.strikes("events repeated"):
                self._deliver(http, sent, event)

    def _deliver(self, http: httpx2.Client, sent: Sent, event: Json) -> None:
        sent.offered = min(sent.offered, time.monotonic())
        if self.post(http, event):
            sent.accepted = min(sent.accepted, time.monotonic())

    def post(self, http: httpx2.Client, event: Json | str) -> bool:
        def send(retry: int) -> httpx2.Response:
            signed = self._slack.sign(event, retry=retry)
            return http.post("/slack/events", content=signed.body, headers=signed.headers)

        response = self.retried(send)
        return bool(response and response.raise_for_status())

    def retried(self, send: Callable[[int], httpx2.Response]) -> httpx2.Response | None:
        """The first answer that is not a 5xx, if one comes."""
        for retry, pause in enumerate((0, *RETRY_PAUSES)):
            time.sleep(pause)
            if retry:
                self.retries.append(retry)
            with suppress(httpx2.TransportError):
                if (response := send(retry)).status_code < 500:
                    return response
        return None


def tag_of(post: Message) -> Json:
    return dict(post.get("metadata", {}).get("event_payload", {}))


def is_reply(post: Message) -> bool:
    return bool(post["user"] == LUCY.id) and tag_of(post).get("kind") == "reply"
