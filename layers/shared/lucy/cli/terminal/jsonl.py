"""The conversation as one JSON event a line, with none of Slack's own shapes in it."""

import json

from lucy.cli.terminal.files import save
from lucy.cli.terminal.history import id_of
from lucy.cli.terminal.mrkdwn import render
from lucy.cli.terminal.posts import card_text, is_open_card, kind_of
from lucy.cli.terminal.view import View
from lucy.local.slack import Change, Message


def emit(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


class EventView(View):
    def print_sent(self, message: Message, text: str) -> None:
        emit("message", session=id_of(message), text=text)

    def print_end(self, session: str, outcome: str) -> None:
        emit("turn_end", session=session, outcome=outcome)

    def print_bare(self, change: Change) -> None:
        message, session = change.message, id_of(change.message)
        text = self._body(message).plain
        if is_open_card(message):
            super().print_bare(change)  # Whoever is asked at a terminal must see it.
            asked = render(card_text(message), self._workspace.name_of).plain
            emit("approval_request", session=session, text=asked)
        elif kind_of(message) == "card":
            emit("approval_result", session=session, text=text)
        elif change.kind in ("posted", "ephemeral"):
            if text:
                emit("reply" if change.kind == "posted" else "notice", session=session, text=text)
            self._emit_files(change)

    def print_overdue(self, change: Change) -> None:
        if change.kind == "posted":
            emit("notice", session=id_of(change.message), text=self._body(change.message).plain)
            self._emit_files(change)

    def _emit_files(self, change: Change) -> None:
        for file in self._files(change):
            name, content = file["name"], self._workspace.download(file["id"])
            try:
                path = save(self._folder, name, content)
                emit("file", session=id_of(change.message), path=str(path))
            except OSError as error:
                self.has_lost_a_file = True
                emit("error", text=f"Could not save {name} in {self._folder}: {error.strerror}.")
