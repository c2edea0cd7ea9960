"""`lucy chat`: a direct message with Lucy, through the whole local stack."""

import argparse
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from rich.console import Console

from lucy.cli.terminal.conversation import Conversation, is_last_part
from lucy.cli.terminal.view import View
from lucy.local.errors import StackError
from lucy.local.model import NOTICE, weights
from lucy.local.slack import Workspace
from lucy.local.stack import Options, Stack

LARGEST_LOG = 5_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="*", help="print the answer to this and exit")


def run(arguments: argparse.Namespace) -> int:
    question = " ".join(arguments.question).strip()
    if arguments.question and not question:
        print("The question is empty.", file=sys.stderr)
        return 2
    workspace, notes = Workspace(), Console(stderr=True, highlight=False)
    with _open_log() as log, Stack(Options(log, workspace=workspace, is_for_one=True)) as stack:
        logging.basicConfig(stream=log)
        if stack.has_demo_model:
            notes.print(NOTICE, style="dim", soft_wrap=True)
            weights.fetch()  # Before the spinner, which would garble the progress bar.
        with notes.status("Waking Lucy"):
            stack.start()
        conversation, view = Conversation(stack, workspace), View(workspace)
        if not question and sys.stdin.isatty():
            from lucy.cli.terminal.interactive import converse  # Scripts need no line editor.

            converse(conversation, view, log.name)
        elif not _answer_each([question] if question else _piped(), conversation, view, notes):
            raise StackError(f"Lucy did not answer. The log is {log.name}")
    return 0


def _piped() -> Iterable[str]:
    lines = (line.decode(errors="replace").strip() for line in sys.stdin.buffer)
    return filter(None, lines)


def _answer_each(
    lines: Iterable[str], conversation: Conversation, view: View, notes: Console
) -> bool:
    """Send each line once the one before is settled. Only her words go to standard output."""
    for line in lines:
        if line == "/new":
            conversation.start_thread()
            continue
        with notes.status("Lucy is working"):
            conversation.say(line)
            changes = list(conversation.follow())
        for change in changes:
            view.print_bare(change)
        if not any(map(is_last_part, changes)):
            return False
    return True


def _open_log() -> IO[str]:
    shared = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    path = Path(os.environ.get("LUCY_DATA_DIR") or shared / "lucy").expanduser() / "chat.log"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > LARGEST_LOG:
            path.unlink()
        return path.open("a", buffering=1, encoding="utf-8")
    except OSError as error:
        raise StackError(f"Cannot write {path}: {error.strerror}. Set LUCY_DATA_DIR.") from error
