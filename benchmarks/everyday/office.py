"""`lucy dev` as a child process, with a Slack and a tracker of our own around it."""

import html
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx2

from benchmarks.everyday.judge import Happened
from benchmarks.everyday.tracker import Tracker
from lucy.access import Audience
from lucy.cli.terminal.posts import is_open_card, kind_of
from lucy.clock import Clock
from lucy.config import ENDPOINT_SETTINGS, collect
from lucy.local import home, settings_file
from lucy.local.aws import LocalSession
from lucy.local.slack import TEAM, Message, SlackServer, Workspace
from lucy.local.slack.records import Json
from lucy.pipeline.recall import Fact
from lucy.pipeline.timing import in_words
from lucy.store import facts, schedules, todos
from lucy.store.table import Table

PATIENCE_SECONDS = 600
_LIMITS = ("LUCY_SILENCE_SECONDS", "LUCY_CONTEXT_TOKENS", "LUCY_MAX_OUTPUT_TOKENS")


@dataclass(frozen=True)
class Office:
    slack: Workspace
    tracker: Tracker
    url: str
    table: Table
    log: Path

    def ask(self, text: str, given: Json) -> Happened:
        """As a new person in their DM, so that no request sees what another left."""
        person, began = self.slack.add_person("Ann"), time.time()
        dm = self.slack.add_channel("ann", "dm")
        here, notes = Audience("dm", dm.id, person.id), given.get("notes", [])
        for note in notes:
            facts.save(self.table, Fact(note, here, person.name, int(began), origin=person.id))
        seeded = {f"{n:08x}": todo for n, todo in enumerate(given.get("todos", []), 0x5A17C0DE)}
        for name, todo in seeded.items():
            todos.save(
                self.table, todos.Todo(name, "commitment", todo, here, int(began), origin=person.id)
            )
        self.tracker.created, self.tracker.deleted = [], []

        posts = self._converse(self.slack.write(person, dm, html.escape(text, quote=False)))

        listed, set_up = todos.of(self.table, person.id), schedules.of(self.table, person.id)
        effects = {
            "note": [f.text for f in facts.by(self.table, person.id) if f.text not in notes],
            "todo": [todo.text for todo in listed if todo.id not in seeded],
            "due": [in_words(todo.due, "UTC") for todo in listed if todo.due],
            "done": [todo.text for todo in listed if todo.is_done],
            "reminder": [each.run.text for each in set_up if each.kind == "reminder"],
            "ticket": self.tracker.created,
            "card": [json.dumps(post["blocks"]) for post in posts if is_open_card(post)],
            "file": [file["name"] for post in posts for file in post.get("files", [])],
            "other": self.tracker.deleted + [s.kind for s in set_up if s.kind != "reminder"],
        }
        reply = "\n".join(post["text"] for post in posts if kind_of(post) == "reply")
        return Happened(began, time.time(), reply, effects, set_up)

    def refusals(self) -> list[str]:
        """The provider's reason for each request that it refused, even if a retry got through."""
        lines = [line for line in self.log.read_text().splitlines() if '"Model fault"' in line]
        faults = [json.loads(line[line.index("{") : line.rindex("}") + 1]) for line in lines]
        return [each["cause"] for each in faults if each["status"] and each["status"] != 429]

    def _converse(self, message: Message) -> list[Message]:
        for event in self.slack.events(message):
            signed = self.slack.sign(event)
            httpx2.post(
                self.url, content=signed.body, headers=signed.headers, timeout=30, trust_env=False
            ).raise_for_status()
        give_up = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up:
            posts = self.slack.replies(message)
            if any(kind_of(post) in ("reply", "card") for post in posts):
                return posts
            time.sleep(0.1)
        raise SystemExit(f"No reply in {PATIENCE_SECONDS} s. The log is {self.log}.")


def own_model() -> dict[str, str]:
    """The user's settings for a model, and none of their others. Empty if they have none."""
    settings = collect(settings_file.beneath(os.environ))
    if settings.keys().isdisjoint(ENDPOINT_SETTINGS):
        return {}
    names = (*ENDPOINT_SETTINGS, *_LIMITS)
    return {k: v for k, v in settings.items() if k in names or k.startswith("LUCY_MODEL")}


@contextmanager
def running(model: Mapping[str, str], log: Path) -> Iterator[Office]:
    with ExitStack() as parts:
        slack, folder = Workspace(), parts.enter_context(TemporaryDirectory())
        tracker = parts.enter_context(Tracker())
        others = {k: v for k, v in os.environ.items() if k not in collect(os.environ)}
        settings = {
            "XDG_CONFIG_HOME": folder,
            "LUCY_DATA_DIR": folder,
            "SLACK_API_URL": parts.enter_context(SlackServer(slack)).api_url,
            "SLACK_BOT_TOKEN": slack.token,
            "SLACK_SIGNING_SECRET": slack.signing_secret,
            "SLACK_TEAM_ID": TEAM,
            "LUCY_MCP_CONFIG": json.dumps({"mcpServers": {"tracker": {"url": tracker.url}}}),
        }
        dev = subprocess.Popen(
            [Path(sys.executable).with_name("lucy"), "dev", "--port", "0"],
            env={**others, **model, **settings},
            stdout=subprocess.PIPE,
            stderr=parts.enter_context(log.open("w")),
            text=True,
        )
        parts.enter_context(dev)
        parts.callback(dev.terminate)
        found = (re.search(r"listening at (\S+/slack/events)", line) for line in dev.stdout or ())
        if (listening := next(filter(None, found), None)) is None:
            raise SystemExit(log.read_text().strip())
        with patch.dict(os.environ, LUCY_DATA_DIR=folder):
            address = home.running()
        if address is None:
            raise SystemExit("`lucy dev` did not say where its table is.")
        client = LocalSession(address.aws_url, address.access_key).client("dynamodb")
        table = Table(client, address.names["LUCY_TABLE"], Clock())
        yield Office(slack, tracker, listening[1], table, log)
