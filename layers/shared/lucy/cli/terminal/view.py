"""How the changes in a conversation appear in the terminal."""

import re
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lucy.cli.terminal import questions
from lucy.cli.terminal.files import save
from lucy.cli.terminal.mrkdwn import harmless, render
from lucy.cli.terminal.posts import card_text, is_last_part, is_open_card, kind_of
from lucy.local.slack import LUCY, Change, Message, Workspace
from lucy.local.slack.records import Json

_REMARKS = {"posted": "", "updated": "edited", "ephemeral": "only visible to you"}
"""The kinds of change that are shown, with their labels. Printed text cannot be deleted."""
_LONG_ANSWER = re.compile(r"answer-\d+\.txt")
"""The file name of a reply too long for Slack's messages. A terminal has room to print it."""


class View:
    def __init__(self, workspace: Workspace, notes: Console, folder: Path) -> None:
        self.notes = notes
        """The console on standard error, for all that is not a reply."""
        self.has_lost_a_file = False
        self._folder = folder
        self._workspace = workspace
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._is_mid_reply = False
        self._has_printed = False

    def print_own(self, line: str) -> None:
        self._is_mid_reply = False
        self._print(Text("You", "bold green"), Text(harmless(line)))

    def print_hers(self, change: Change) -> None:
        if change.kind not in _REMARKS:
            return
        if kind_of(change.message) == "card":
            self._is_mid_reply = False
            self._print_card(change.message, self._console)
            return
        body = Text("\n").join(filter(None, (self._body(change.message), *self._save(change))))
        if self._is_mid_reply and change.kind == "posted":
            self._print(body)
        else:
            remark = _REMARKS[change.kind]
            self._print(Text.assemble(("Lucy", "bold magenta"), " ", (remark, "dim")), body)
        self._is_mid_reply = change.kind == "posted" and not is_last_part(change)

    def print_earlier(self, messages: list[Message], *, is_aside: bool) -> None:
        """Print old messages, to standard error if `is_aside`. Files are named, not saved again."""
        console = self.notes if is_aside else self._console
        for message in (each for each in messages if not is_open_card(each)):
            who = Text("Lucy" if message["user"] == LUCY.id else "You", "bold")
            files = [Text(harmless(f"[{file['name']}]")) for file in message.get("files", [])]
            body = render(message["text"], self._workspace.name_of)
            console.print(
                Text("\n").join(filter(None, (who, body, *files))), style="dim", end="\n\n"
            )

    def print_overdue(self, change: Change) -> None:
        """Print a post left from an earlier run to standard error: it is not a script's answer."""
        if change.kind == "posted":
            for text in filter(None, (self._body(change.message), *self._save(change))):
                self.notes.print(text, soft_wrap=True)

    def print_sent(self, message: Message, text: str) -> None:
        """Print nothing: plain output does not repeat a script's own words."""

    def print_end(self, session: str, outcome: str) -> None:
        """Print nothing: plain output leaves the outcome to the exit status."""

    def print_note(self, note: str) -> None:
        self._print(Text(note, "dim"))

    def print_bare(self, change: Change) -> None:
        """Print a change for a script. Only replies go to standard output.

        A pipe gets them unwrapped, with tabs intact.
        """
        if kind_of(change.message) == "card":
            self._print_card(change.message, self.notes)
            return
        body = self._body(change.message)
        if change.kind == "ephemeral":
            self.notes.print(body)
        for note in self._save(change):
            self.notes.print(note, soft_wrap=True)
        if change.kind != "posted" or not body:
            return
        if self._has_printed:
            print()
        self._has_printed = True
        if sys.stdout.isatty():
            self._console.print(body)
        else:
            print(body.plain, flush=True)

    def status(self, progress: str) -> str:
        """The spinner's text. The activity comes first, since a narrow terminal cuts the end."""
        lines = render(progress, self._workspace.name_of).plain.splitlines()
        return " ".join(reversed(lines)) or "Lucy is working"

    def _print_card(self, card: Message, console: Console) -> None:
        if is_open_card(card):
            body = render(card_text(card), self._workspace.name_of)
            text = Text.assemble((f"{_heading(card)}\n", "bold yellow"), body)
        else:  # Its arguments are on the screen already, so the verdict is enough.
            text = self._body(card)
            text.stylize("dim")
        # Rich's own wrapping would drop spaces from the arguments.
        console.print(text, end="\n\n", soft_wrap=True)

    def _body(self, message: Message) -> Text:
        parts = [render(message["text"], self._workspace.name_of)]
        for file in message.get("files", []):
            if _LONG_ANSWER.fullmatch(file["name"]):
                content = self._workspace.download(file["id"]).decode(errors="replace")
                parts.append(Text(harmless(content)))
        return Text("\n").join(part for part in parts if part)

    def _files(self, change: Change) -> list[Json]:
        files = change.message.get("files", []) if change.kind == "posted" else []
        return [each for each in files if not _LONG_ANSWER.fullmatch(each["name"])]

    def _save(self, change: Change) -> list[Text]:
        """Save the files of a new post, and say where each went."""
        notes = []
        for file in self._files(change):
            try:
                path = save(self._folder, file["name"], self._workspace.download(file["id"]))
                notes.append(f"Saved {path}")
            except OSError as error:
                self.has_lost_a_file = True
                notes.append(f"Could not save {file['name']} in {self._folder}: {error.strerror}.")
        return [Text(harmless(note), "dim") for note in notes]

    def _print(self, *lines: Text) -> None:
        self._console.print(Text("\n").join([*lines, Text()]))


def _heading(card: Message) -> str:
    if questions.is_a_question(card):
        return "Lucy has a question"
    return "Lucy is waiting" if questions.is_for_elsewhere(card) else "Lucy needs approval"
