"""`lucy chat`: a direct message with Lucy, through the whole local stack."""

import argparse
import logging
import sys
from pathlib import Path
from typing import IO

from rich.console import Console

from lucy.cli.terminal.conversation import Conversation
from lucy.cli.terminal.files import load
from lucy.cli.terminal.leaving import stopping_first
from lucy.cli.terminal.script import Script
from lucy.cli.terminal.view import View
from lucy.local.errors import StackError
from lucy.local.home import data_directory
from lucy.local.model import NOTICE, weights
from lucy.local.slack import Workspace
from lucy.local.stack import Options, Stack

LARGEST_LOG = 5_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="*", help="print the answer to this and exit")
    parser.add_argument(
        "--attach", action="append", default=[], metavar="FILE", help="send with the first message"
    )
    parser.add_argument(
        "--save-to", type=Path, default=Path("lucy-files"), metavar="DIR", help="where her files go"
    )


def run(arguments: argparse.Namespace) -> int:
    question = " ".join(arguments.question).strip()
    if arguments.question and not question:
        print("The question is empty.", file=sys.stderr)
        return 2
    try:
        attached = list(map(load, arguments.attach))
    except StackError as error:
        print(error, file=sys.stderr)
        return 2
    workspace, notes = Workspace(), Console(stderr=True, highlight=False)
    with _open_log() as log, Stack(Options(log, workspace=workspace, is_for_one=True)) as stack:
        logging.basicConfig(stream=log)
        if stack.has_demo_model:
            notes.print(NOTICE, style="dim", soft_wrap=True)
            weights.fetch()  # Before the spinner, which would garble the progress bar.
        with notes.status("Waking Lucy"):
            stack.start()
        conversation, view = (
            Conversation(stack, workspace),
            View(workspace, notes, arguments.save_to),
        )
        conversation.attached = attached
        if not question and sys.stdin.isatty():
            from lucy.cli.terminal.interactive import converse  # Scripts need no line editor.

            with stopping_first(conversation, view.print_hers, notes):
                converse(conversation, view, log.name)
            return 0
        with stopping_first(conversation, view.print_bare, notes):
            is_answered = Script(conversation, view, log.name).run(question)
            return 0 if is_answered and not view.has_lost_a_file else 1


def _open_log() -> IO[str]:
    path = data_directory() / "chat.log"
    try:
        if path.exists() and path.stat().st_size > LARGEST_LOG:
            path.unlink()
        return path.open("a", buffering=1, encoding="utf-8")
    except OSError as error:
        raise StackError(f"Cannot write {path}: {error.strerror}. Set LUCY_DATA_DIR.") from error
