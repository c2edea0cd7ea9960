"""The prompt. It stays open while she works, as Slack's message box does."""

import re
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.patch_stdout import patch_stdout

from lucy.cli.terminal import questions
from lucy.cli.terminal.conversation import BUTTONS, NO_CARD, Conversation
from lucy.cli.terminal.files import load
from lucy.cli.terminal.mrkdwn import harmless
from lucy.cli.terminal.view import View
from lucy.local.errors import StackError

HELP = (
    "/stop or Ctrl-C stops her task. /approve, /allow and /cancel answer a card.\n"
    "/answer FIELD=VALUE ... fills in a form and sends it.\n"
    "/attach PATH adds a file to your next message.\n"
    "/new starts a new thread. /log shows where the logs are. /quit or Ctrl-D leaves."
)
SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
FRAME_SECONDS = 0.1


class _Cancelled(Exception):
    """Ctrl-C was typed. A signal to stop is a `KeyboardInterrupt`, and always ends the chat."""


class _Keyboard(Vt100Input):
    """Stays raw while she prints. In line mode, Ctrl-D is lost and Ctrl-C becomes a signal."""

    def cooked_mode(self) -> AbstractContextManager[None]:
        return nullcontext()


def converse(conversation: Conversation, view: View, log: str) -> None:
    session: PromptSession[str] = PromptSession(
        lambda: _prompt(conversation, view),
        erase_when_done=True,
        interrupt_exception=_Cancelled,
        input=_Keyboard(sys.stdin),
    )
    done = threading.Event()
    follower = threading.Thread(target=_follow, args=(conversation, view, session, done))
    view.print_note(f"This is your DM with Lucy.\n{HELP}")
    with session.input.raw_mode(), patch_stdout(raw=True):
        follower.start()
        try:
            while (line := _read(session, conversation)) not in ("/quit", "/exit"):
                try:
                    _obey(line, conversation, view, log)
                except StackError as error:
                    view.print_note(f"{error} The log is {log}")
        finally:
            done.set()
            follower.join()


def _read(session: PromptSession[str], conversation: Conversation) -> str:
    try:
        return session.prompt(handle_sigint=False).strip()
    except EOFError:
        return "/quit"
    except _Cancelled:
        if session.default_buffer.text:  # With a half-written line, Ctrl-C only clears it.
            return ""
        return "/stop" if conversation.can_stop else "/quit"


def _obey(line: str, conversation: Conversation, view: View, log: str) -> None:
    if line == "/new":
        conversation.start_thread()
        view.print_note("New thread.")
    elif line in BUTTONS or questions.is_an_answer(line):
        _decide(line, conversation, view)
    elif line == "/stop" and conversation.can_stop:
        view.print_note("Stopping.")
        conversation.stop()
    elif line == "/stop":
        view.print_note("There is nothing to stop.")
    elif line.startswith("/attach "):
        _attach(line.removeprefix("/attach ").strip(), conversation, view)
    elif line == "/log":
        view.print_note(log)
    elif re.fullmatch(r"/\w*", line):
        view.print_note(HELP)
    elif line:
        view.print_own(line)
        conversation.say(line)


def _decide(line: str, conversation: Conversation, view: View) -> None:
    if line in BUTTONS:
        if not conversation.press(BUTTONS[line]):
            view.print_note(NO_CARD)
    elif fault := conversation.answer(line):
        view.print_note(harmless(fault))


def _attach(path: str, conversation: Conversation, view: View) -> None:
    try:
        conversation.attached.append(file := load(path))
    except StackError as error:
        view.print_note(str(error))
    else:
        view.print_note(f"{file.name!r} goes with your next message.")


def _follow(
    conversation: Conversation, view: View, session: PromptSession[str], done: threading.Event
) -> None:
    was_busy = False
    while not done.is_set():
        if change := conversation.next_change(FRAME_SECONDS):
            view.print_hers(change)
        is_busy = conversation.is_busy
        if change or is_busy or was_busy:
            session.app.invalidate()
        was_busy = is_busy


def _prompt(conversation: Conversation, view: View) -> StyleAndTextTuples:
    frame = SPINNER[int(time.monotonic() / FRAME_SECONDS) % len(SPINNER)]
    prompt: StyleAndTextTuples = [("bold ansigreen", "> ")]
    if card := conversation.card:
        return [("bold ansiyellow", f"{questions.how_to_answer(card)}\n"), *prompt]
    if conversation.is_busy:
        return [("ansimagenta", f"{frame} {view.status(conversation.progress)}\n"), *prompt]
    return prompt
