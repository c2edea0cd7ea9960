"""`lucy chat` with a question or piped lines: each is sent once the one before is settled."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from rich.text import Text

from lucy.cli.terminal import questions
from lucy.cli.terminal.conversation import (
    BUTTONS,
    GLANCE_SECONDS,
    NO_CARD,
    NO_QUESTION,
    Conversation,
)
from lucy.cli.terminal.files import load
from lucy.cli.terminal.mrkdwn import harmless
from lucy.cli.terminal.posts import is_last_part, outcome_of
from lucy.cli.terminal.view import View
from lucy.local.errors import StackError
from lucy.local.slack import Change, Message

NOT_RUN = "Not run: it needs approval. Ask at a terminal, or pipe /approve as the next line."
NOT_WAITED_FOR = "Not run: a script cannot wait for that. Ask in `lucy chat` at a terminal."


class Script:
    def __init__(self, conversation: Conversation, view: View, log: str) -> None:
        self._conversation, self._view, self._log = conversation, view, log
        self._lines = _piped()
        self._put_back: str | None = None

    def run(self, question: str) -> bool:
        """Send the question, or else the piped lines. Return whether each ended in an answer."""
        self._catch_up()
        if question:
            return self._ask(question)
        are_answered = True
        while line := self._next_line():
            if line == "/new":
                self._conversation.start_thread()
            elif line.startswith("/attach "):
                self._conversation.attached.append(load(line.removeprefix("/attach ").strip()))
            elif line in BUTTONS:
                self._view.notes.print(NO_CARD)
            elif questions.is_an_answer(line):
                self._view.notes.print(NO_QUESTION)
            else:
                are_answered &= self._ask(line)
        if self._conversation.attached:  # No message followed, so they go by themselves.
            are_answered &= self._ask("")
        return are_answered

    def _catch_up(self) -> None:
        """Let work from an earlier run finish, so that it is not taken for an answer."""
        for change in self._conversation.follow():
            self._view.print_overdue(change)
        if self._conversation.card:  # An earlier run's card, which this script cannot answer.
            self._await(partial(self._conversation.press, "Cancel"), [])
            self._view.notes.print("Cancelled an approval that an earlier run left open.")

    def _ask(self, request: str) -> bool:
        outcome = self._settle(request)
        self._view.print_end(self._conversation.session, outcome)
        return outcome == "answered"

    def _settle(self, request: str) -> str:
        on_written = partial(self._view.print_sent, text=request)
        changes = self._show(partial(self._conversation.say, request, on_written))
        while card := self._conversation.card:
            if questions.is_a_question(card):
                changes = self._show(partial(self._answer, self._answer_line(card)))
                continue
            is_for_elsewhere = questions.is_for_elsewhere(card)
            if (label := self._decision(is_for_elsewhere)) is None:
                # If the card stayed open, the next line would be a follow-up to its task.
                self._await(partial(self._conversation.press, "Cancel"), [])
                self._view.notes.print(
                    NOT_WAITED_FOR if is_for_elsewhere else NOT_RUN, soft_wrap=True
                )
                return "not_approved"
            changes = self._show(partial(self._conversation.press, label))
        outcomes = {outcome_of(change.message) for change in changes if is_last_part(change)}
        if not outcomes:
            raise StackError(f"Lucy did not answer. The log is {self._log}")
        return min(outcomes - {"answered"}, default="answered")

    def _decision(self, is_for_elsewhere: bool) -> str | None:
        """The label of the button to press on the open card, or None if nobody has chosen one."""
        if not sys.stdin.isatty():
            line = self._next_line()
            if line not in BUTTONS:
                self._put_back = line
            return BUTTONS.get(line)
        if is_for_elsewhere or not sys.stderr.isatty():  # They cannot approve it, or cannot see it.
            return None
        _drop_typed_ahead()
        self._view.notes.print(Text("Approve? [y/N] ", "bold yellow"), end="")
        is_yes = sys.stdin.readline().strip().lower() in ("y", "yes", "/approve")
        return "Approve" if is_yes else "Cancel"

    def _answer_line(self, card: Message) -> str:
        """What the script or the person says to a question. Anything but `/answer` declines it."""
        if not sys.stdin.isatty():
            line = self._next_line()
            if not (questions.is_an_answer(line) or line in BUTTONS):
                self._put_back = line
            return line
        if not sys.stderr.isatty():
            return ""
        _drop_typed_ahead()
        self._view.notes.print(Text(f"{questions.how_to_answer(card)} ", "bold yellow"), end="")
        return sys.stdin.readline().strip()

    def _answer(self, line: str) -> None:
        if not questions.is_an_answer(line):
            self._conversation.press("Cancel")
        elif fault := self._conversation.answer(line):
            self._view.notes.print(Text(harmless(fault)), soft_wrap=True)

    def _next_line(self) -> str:
        line, self._put_back = self._put_back, None
        return line or next(self._lines, "")

    def _show(self, act: Callable[[], object]) -> list[Change]:
        changes: list[Change] = []
        try:
            self._await(act, changes)
        finally:  # After the spinner has gone, and on Ctrl-C too.
            for change in changes:
                self._view.print_bare(change)
        return changes

    def _await(self, act: Callable[[], object], changes: list[Change]) -> None:
        conversation, view = self._conversation, self._view
        with view.notes.status(view.status("")) as spinner:
            act()
            while conversation.is_busy:
                spinner.update(Text(view.status(conversation.progress)))
                if change := conversation.next_change(GLANCE_SECONDS):
                    changes.append(change)
            changes += conversation.follow()


def _piped() -> Iterator[str]:
    for raw in sys.stdin.buffer:
        if line := raw.decode(errors="replace").strip():
            yield line


def _drop_typed_ahead() -> None:
    """Discard pending input: a "y" typed before the card appeared is no answer to it."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
