"""How the changes in a conversation appear in the terminal."""

import sys

from rich.console import Console
from rich.text import Text

from lucy.cli.terminal.conversation import is_last_part
from lucy.cli.terminal.mrkdwn import harmless, render
from lucy.local.slack import Change, Message, Workspace

_REMARKS = {"posted": "", "updated": "edited", "ephemeral": "only visible to you"}
"""The changes that are shown. What has been printed cannot be deleted."""


class View:
    def __init__(self, workspace: Workspace) -> None:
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
        body = self._body(change.message)
        if self._is_mid_reply and change.kind == "posted":
            self._print(body)
        else:
            remark = _REMARKS[change.kind]
            self._print(Text.assemble(("Lucy", "bold magenta"), " ", (remark, "dim")), body)
        self._is_mid_reply = change.kind == "posted" and not is_last_part(change)

    def print_note(self, note: str) -> None:
        self._print(Text(note, "dim"))

    def print_bare(self, change: Change) -> None:
        """Her words alone. A pipe gets them unwrapped, with their tabs intact."""
        if change.kind != "posted":
            return
        body = self._body(change.message)
        if self._has_printed:
            print()
        self._has_printed = True
        if sys.stdout.isatty():
            self._console.print(body)
        else:
            print(body.plain, flush=True)

    def _body(self, message: Message) -> Text:
        parts = [render(message["text"], self._workspace.name_of)]
        for file in message.get("files", []):
            content = self._workspace.download(file["id"]).decode(errors="replace")
            parts.append(Text(harmless(content)))
        return Text("\n").join(part for part in parts if part)

    def _print(self, *lines: Text) -> None:
        self._console.print(Text("\n").join([*lines, Text()]))
