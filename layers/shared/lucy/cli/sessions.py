"""`lucy sessions`: the conversations that `lucy chat --resume` can continue."""

import argparse
import sys
from contextlib import closing
from datetime import UTC, datetime

from lucy.cli.terminal import history
from lucy.cli.terminal.jsonl import emit
from lucy.cli.terminal.mrkdwn import harmless, render
from lucy.local import home
from lucy.local.database import Database
from lucy.local.slack import Workspace
from lucy.text.cutting import shortened

TITLE_LENGTH = 60


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jsonl", action="store_true", help="print one JSON object for each")


def run(arguments: argparse.Namespace) -> int:
    workspace, path = Workspace(), home.state_file(home.data_directory(), is_slack_played=True)
    if path.exists():  # Reading needs no lock, so this works beside a running stack.
        with closing(Database(path)) as database, database.snapshot():
            workspace.keep_in(database)
    sessions = history.sessions(workspace)
    if not sessions:
        print("No conversations yet. Start one with `lucy chat`.", file=sys.stderr)
    elif not arguments.jsonl:
        print(f"{'ID':8}  {'LAST ACTIVE':16}  MESSAGES  {'WITH':10}  BEGAN WITH")
    for each in sessions:
        at = datetime.fromtimestamp(each.last_active, UTC).astimezone()
        words = " ".join(render(each.messages[0]["text"], workspace.name_of).plain.split())
        title = shortened(words, TITLE_LENGTH)
        name, count = harmless(each.person.name), len(each.messages)
        if arguments.jsonl:
            when = at.isoformat(timespec="seconds")
            emit("session", id=each.id, last_active=when, messages=count, person=name, title=title)
        else:
            print(f"{each.id}  {at:%Y-%m-%d %H:%M}  {count:8}  {name:10}  {title}")
    return 0
