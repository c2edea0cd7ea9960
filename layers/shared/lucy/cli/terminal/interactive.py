"""The prompt. It stays open while she works, as Slack's message box does."""

import re
import threading
import time

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.patch_stdout import patch_stdout

from lucy.cli.terminal.conversation import Conversation
from lucy.cli.terminal.view import View
from lucy.local.errors import StackError

HELP = "/new starts a new thread. /log shows where the logs are. /quit or Ctrl-D leaves."
SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
FRAME_SECONDS = 0.1


class _Cancelled(Exception):
    """Ctrl-C was typed. A signal to stop is a `KeyboardInterrupt`, and always ends the chat."""


def converse(conversation: Conversation, view: View, log: str) -> None:
    session: PromptSession[str] = PromptSession(
        lambda: _prompt(conversation), erase_when_done=True, interrupt_exception=_Cancelled
    )
    done = threading.Event()
    follower = threading.Thread(target=_follow, args=(conversation, view, session, done))
    view.print_note(f"This is your DM with Lucy.\n{HELP}")
    with patch_stdout(raw=True):
        follower.start()
        try:
            while (line := _read(session)) not in ("/quit", "/exit"):
                _obey(line, conversation, view, log)
        finally:
            done.set()
            follower.join()


def _read(session: PromptSession[str]) -> str:
    try:
        return session.prompt(handle_sigint=False).strip()
    except EOFError:
        return "/quit"
    except _Cancelled:
        # Ctrl-C clears a half-written line, and leaves from an empty one.
        return "" if session.default_buffer.text else "/quit"


def _obey(line: str, conversation: Conversation, view: View, log: str) -> None:
    if line == "/new":
        conversation.start_thread()
        view.print_note("New thread.")
    elif line == "/log":
        view.print_note(log)
    elif re.fullmatch(r"/\w*", line):
        view.print_note(HELP)
    elif line:
        view.print_own(line)
        try:
            conversation.say(line)
        except StackError as error:
            view.print_note(f"{error} The log is {log}")


def _follow(
    conversation: Conversation, view: View, session: PromptSession[str], done: threading.Event
) -> None:
    was_busy = False
    while not done.is_set():
        if change := conversation.next_change(FRAME_SECONDS):
            view.print_hers(change)
        is_busy = conversation.is_busy
        if is_busy or was_busy:
            session.app.invalidate()
        was_busy = is_busy


def _prompt(conversation: Conversation) -> StyleAndTextTuples:
    frame = SPINNER[int(time.monotonic() / FRAME_SECONDS) % len(SPINNER)]
    status = f"{frame} Lucy is working\n" if conversation.is_busy else ""
    return [("ansimagenta", status), ("bold ansigreen", "> ")]
