"""One person's direct message with Lucy: sends what they say, and follows what she does."""

import html
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from urllib.request import ProxyHandler, Request, build_opener

from lucy.cli.terminal import questions
from lucy.cli.terminal.history import Session, id_of, own_name
from lucy.cli.terminal.posts import buttons_of, is_open_card, kind_of
from lucy.conversation import NewFile
from lucy.local.errors import StackError
from lucy.local.slack import LUCY, Change, Message, Workspace, events, forms
from lucy.local.slack.records import Json
from lucy.local.slack.workspace import root_of
from lucy.local.stack import Stack
from lucy.slack.cards import ALLOW

RETRY_PAUSES = (0, 0, 1, 2)
"""Seconds before each attempt to deliver an event. Slack tries as often, but waits longer."""
GLANCE_SECONDS = 0.05
BUTTONS = {"/approve": "Approve", "/allow": ALLOW, "/cancel": "Cancel"}
NO_CARD = "Nothing is waiting for approval."
NO_QUESTION = "No question is waiting for an answer."


class Conversation:
    def __init__(self, stack: Stack, workspace: Workspace, resumed: Session | None) -> None:
        self.card: Message | None = None
        """The open card. It is set when `next_change` returns it, so none is approved unseen."""
        self.attached: list[NewFile] = []
        """The files to send with the next message."""
        self.progress = ""
        """The text of her progress message, while there is one."""
        self._stack = stack
        self._workspace = workspace
        # The same person on every run, so that she remembers them.
        self._person = resumed.person if resumed else workspace.member(own_name())
        name = self._person.name
        self._dm = workspace.dm_of(self._person) or workspace.add_channel(name, "dm")
        self._root = resumed.messages[0] if resumed else None
        self._latest_thread = ""
        self._is_stopping = False
        self._changes: SimpleQueue[Change] = SimpleQueue()
        self._http = build_opener(ProxyHandler({}))
        for card in filter(is_open_card, resumed.messages if resumed else []):
            self._changes.put(Change("posted", card))
        workspace.watch(self._notice)

    @property
    def session(self) -> str:
        return id_of(self._root) if self._root else ""

    @property
    def is_busy(self) -> bool:
        return self._stack.is_busy

    @property
    def can_stop(self) -> bool:
        """Whether there is a task that has not been told to stop."""
        return (self.is_busy or self.card is not None) and not self._is_stopping

    def say(self, text: str, on_written: Callable[[Message], None] = lambda _: None) -> None:
        """Send a message, and return once triage has answered or queued it."""
        readable = text.encode(errors="replace").decode()
        place = self._root or self._dm
        files = [self._workspace.attach(file.name, file.content) for file in self.attached]
        shared = {"files": files, "subtype": "file_share"} if files else {}
        self.attached = []
        escaped = html.escape(readable, quote=False)
        message = self._workspace.write(self._person, place, escaped, **shared)
        self._root = self._root or message
        self._latest_thread, self._is_stopping = root_of(message), False
        on_written(message)
        for payload in self._workspace.events(message):
            self._deliver(payload)

    def press(self, label: str) -> bool:
        """Press a button of the open card, if there is one."""
        card = self.card
        if card is None:
            return False
        offered = buttons_of(card)
        if label == "Cancel":  # A question's word for it may be Decline.
            label = offered[-1]
        elif questions.is_a_question(card) or questions.is_for_elsewhere(card):
            return False
        label = label if label in offered else offered[0]
        self.card = None
        try:
            self._deliver(forms.click(self._person, card, label))
        except StackError:
            self.card = card
            raise
        return True

    def answer(self, line: str) -> str:
        """Send what `/answer` gives, or return why not. The card stays until she accepts it."""
        card = self.card
        if card is None or not questions.is_a_question(card):
            return NO_QUESTION
        try:
            filled = questions.filled_by(line, card)
            form = forms.click(self._person, card, buttons_of(card)[0], filled)
        except ValueError as error:
            return str(error)
        self._deliver(form)
        return ""

    def stop(self) -> None:
        """Press Slack's stop button. After `/new`, the task may be in an earlier thread."""
        threads = {root for _, root in self._workspace.working}
        if card := self.card:
            threads.add(root_of(card))
        for thread in threads or {self._latest_thread}:
            self._deliver(events.stop(self._person, self._dm.id, thread))
        self._is_stopping = True

    def start_thread(self) -> None:
        self._root = None

    def next_change(self, seconds: float) -> Change | None:
        try:
            change = self._changes.get(timeout=seconds)
        except Empty:
            return None
        if is_open_card(change.message):
            self.card = change.message
        elif (card := self.card) and card["ts"] == change.message["ts"]:
            self.card = None
        return change

    def follow(self) -> Iterator[Change]:
        """Yield each change that she makes, until she has nothing left to do."""
        while self.is_busy or not self._changes.empty():
            if change := self.next_change(GLANCE_SECONDS):
                yield change

    def _notice(self, change: Change) -> None:
        if change.kind in ("working", "idle") or change.message["user"] != LUCY.id:
            return
        if change.message["channel"] != self._dm.id:
            return
        if kind_of(change.message) == "progress":
            self.progress = "" if change.kind == "deleted" else change.message["text"]
        else:
            self._changes.put(change)

    def _deliver(self, payload: Json | str) -> None:
        url = f"{self._stack.url}/slack/events"
        for retry, pause in enumerate(RETRY_PAUSES):
            time.sleep(pause)
            signed = self._workspace.sign(payload, retry=retry)
            try:
                self._http.open(Request(url, signed.body.encode(), signed.headers)).close()
            except OSError as error:
                failure = error
            else:
                return
        raise StackError(f"The message did not reach Lucy ({failure}).")
