"""One soak: set the stage, let the crowd talk, wait for quiet and gather the evidence."""

import json
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

from benchmarks.soak.audit import Evidence
from benchmarks.soak.crowd import Crowd, is_reply, tag_of
from benchmarks.soak.event_audit import EventEvidence
from benchmarks.soak.events import Events
from benchmarks.soak.faults import Faults
from benchmarks.soak.flaky import FlakyAws, FlakySlack
from benchmarks.soak.model import MAIN, UTILITY, EchoModel
from benchmarks.soak.plan import plan
from benchmarks.soak.tracker import Tracker
from benchmarks.soak.workers import Workers
from lucy.flows import first_minutes
from lucy.local.scheduler import Alarms
from lucy.local.stack import Options, Stack
from lucy.local.worker import Program
from lucy.pipeline.pacing import HOUR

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
    channels: int
    """How many have triggers, each for one turn of events."""
    storm: int
    """How many alerts come at once."""


class Soak:
    def __init__(self, size: Size, seed: int, without: str | None) -> None:
        self._size, self._seed, self._without = size, seed, without
        self.faults = Faults(seed)
        self._slack = FlakySlack(self.faults, size.outage)
        self.crowd = Crowd(self._slack, self.faults, size.people)
        self.events = Events(self._slack, self.crowd, self.faults, size.storm)
        self._workers = Workers(self.faults, seed, LEASE_SECONDS)
        self.has_drained = False

    def run(self, log: IO[str]) -> tuple[Evidence, EventEvidence]:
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
            parts.enter_context(patch("lucy.local.stack.Alarms", self._keep_alarms))
            parts.enter_context(self._workers.watched())
            stack = parts.enter_context(Stack(Options(log, workspace=self._slack)))
            stack.start()
            parts.enter_context(self.crowd.answering_cards(stack.url, tracker.titles))
            parts.enter_context(self.events.listened_for(stack.url, size.channels))
            self._play(stack.url)
            self._drain(stack)
        posts = [m for each in self._slack.channels() for m in self._slack.messages(each)]
        left = [m for m in posts if tag_of(m).get("kind") == "progress" or "'button'" in str(m)]
        statuses = [root for _, root in self._slack.working] + [m["ts"] for m in left]
        replies = [post for post in posts if is_reply(post) and post["ts"] > self._began]
        to_events = [post for post in replies if post["channel"] in self.events.channels]
        to_people = [
            p for p in replies if p["channel"] not in self.events.channels | self.events.dms
        ]
        return (
            Evidence(self.crowd.sent, to_people, tracker.titles, model.task_of, statuses),
            EventEvidence(self.events.happened, to_events, model.groups),
        )

    def _play(self, url: str) -> None:
        size, has_left = self._size, threading.Event()
        conversations = plan(self._seed, size.messages, size.threads, size.people)
        self.faults.are_on, self._began = True, f"{time.time():.6f}"
        with ThreadPoolExecutor(1) as beside:
            happening = beside.submit(self.events.happen, size.seconds, has_left)
            try:
                self.crowd.talk(url, conversations, time.monotonic() + size.seconds)
            finally:
                has_left.set()
            happening.result()
        self.faults.are_on = False

    def _drain(self, stack: Stack) -> None:
        """Wait for quiet. Events that her pacing holds back get their alarm early."""
        deadline = time.monotonic() + DRAIN_SECONDS + self._size.outage
        while time.monotonic() < deadline:
            idle_since = time.monotonic()
            # For a moment between a card and its click, nothing is queued.
            while (now := time.monotonic()) < min(deadline, idle_since + IDLE_SECONDS):
                idle_since = now if stack.is_busy else idle_since
                time.sleep(0.2)
            # A new trigger's looks at its channel go on for minutes, and are no work left undone.
            is_quiet, soon = not stack.is_busy, time.time() + first_minutes.EVERY_SECONDS
            if (due := self._alarms.fire_due(soon)) > soon + HOUR:
                self.has_drained = is_quiet
                return
            self._alarms.fire_due(due)

    def _keep_alarms(self, *arguments: Any) -> Alarms:
        self._alarms = Alarms(*arguments)
        return self._alarms

    def _while_thinking(self, marker: str) -> None:
        sent, event = self.crowd.sent.get(marker), self.events.happened.get(marker)
        root, now = sent.root if sent else event.ts if event else "", f"{time.time():.6f}"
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
