"""One soak: set the stage, let the crowd talk, wait for quiet and gather the evidence."""

import json
import os
import tempfile
import time
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

from benchmarks.soak.audit import Evidence
from benchmarks.soak.crowd import Crowd, is_reply, tag_of
from benchmarks.soak.faults import Faults
from benchmarks.soak.flaky import FlakyAws, FlakySlack
from benchmarks.soak.model import MAIN, UTILITY, EchoModel
from benchmarks.soak.plan import plan
from benchmarks.soak.tracker import Tracker
from benchmarks.soak.workers import Workers
from lucy.local.stack import Options, Stack
from lucy.local.worker import Program

LEASE_SECONDS = 3
DRAIN_SECONDS = 150
IDLE_SECONDS = 2
ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Size:
    messages: int
    threads: int
    people: int
    seconds: int
    """Nobody writes after this long."""
    outage: int
    """For how many seconds Slack is down."""


class Soak:
    def __init__(self, size: Size, seed: int, without: str | None) -> None:
        self._size, self._seed, self._without = size, seed, without
        self.faults = Faults(seed)
        self._slack = FlakySlack(self.faults, size.outage)
        self.crowd = Crowd(self._slack, self.faults, size.people)
        self._workers = Workers(self.faults, seed, LEASE_SECONDS)
        self.has_drained = False

    def run(self, log: IO[str]) -> Evidence:
        size = self._size
        with ExitStack() as parts:
            tracker = parts.enter_context(Tracker(self.faults))
            model = parts.enter_context(EchoModel(self.faults, self._while_thinking))
            home = parts.enter_context(tempfile.TemporaryDirectory())
            parts.enter_context(chdir(home))
            parts.enter_context(
                patch.dict(os.environ, _settings(home, model.url, tracker.url), clear=True)
            )
            parts.enter_context(patch("lucy.local.stack.AwsServer", partial(FlakyAws, self.faults)))
            parts.enter_context(patch("lucy.local.stack.Program", self._program))
            parts.enter_context(self._workers.watched())
            stack = parts.enter_context(Stack(Options(log, workspace=self._slack)))
            stack.start()
            parts.enter_context(self.crowd.answering_cards(stack.url, tracker.titles))
            self.faults.are_on = True
            conversations = plan(self._seed, size.messages, size.threads, size.people)
            self.crowd.talk(stack.url, conversations, time.monotonic() + size.seconds)
            self.faults.are_on = False
            deadline = time.monotonic() + DRAIN_SECONDS + size.outage
            idle_since = time.monotonic()
            # For a moment between a card and its click, nothing is queued.
            while (now := time.monotonic()) < min(deadline, idle_since + IDLE_SECONDS):
                idle_since = now if stack.is_busy else idle_since
                time.sleep(0.2)
            self.has_drained = not stack.is_busy
        posts = [m for each in self._slack.channels() for m in self._slack.messages(each)]
        left = [m for m in posts if tag_of(m).get("kind") == "progress" or "'button'" in str(m)]
        statuses = [root for _, root in self._slack.working] + [m["ts"] for m in left]
        replies = list(filter(is_reply, posts))
        return Evidence(self.crowd.sent, replies, tracker.titles, model.task_of, statuses)

    def _while_thinking(self, marker: str) -> None:
        root, now = self.crowd.sent[marker].root, f"{time.time():.6f}"
        self._workers.maybe_freeze(root, partial(self.crowd.has_reply_since, root, now))

    def _program(self, *arguments: Any) -> Program:
        program = Program(*arguments)
        if not self._without:
            return program
        told = {"SOAK_WITHOUT": self._without, "SOAK_HANDLER": program.module}
        environment = program.environment | told | {"PYTHONPATH": str(ROOT)}
        return replace(program, module="benchmarks.soak.sabotage", environment=environment)


def _settings(home: str, model_url: str, tracker_url: str) -> dict[str, str]:
    """The whole environment, so that none of the user's own keys or settings can take part."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": home,
        "XDG_CONFIG_HOME": f"{home}/config",
        "LUCY_DATA_DIR": f"{home}/data",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "OPENAI_BASE_URL": model_url,
        "OPENAI_API_KEY": "soak-model-key",
        "LUCY_MODEL": MAIN,
        "LUCY_MODEL_UTILITY": UTILITY,
        "LUCY_MCP_CONFIG": json.dumps({"mcpServers": {"tracker": {"url": f"{tracker_url}/mcp"}}}),
        # Or her card after others' words would hide a missing card after a write in doubt.
        "LUCY_TRUSTED_TOOLS": "tracker__create_ticket",
        "LUCY_LEASE_SECONDS": str(LEASE_SECONDS),
        "LUCY_MESSAGES_PER_MINUTE": "1000",
    }
