"""The clients that a worker uses, wired once for each container."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from lucy.accounts import Accounts
from lucy.budget import Budget
from lucy.clients.apart import Heed
from lucy.clients.mcp_catalog import Catalog
from lucy.clients.sandbox import Sandbox
from lucy.clients.search import Search
from lucy.config import Settings
from lucy.conversation import Thread
from lucy.llm import Models
from lucy.pipeline.examples import Example
from lucy.pipeline.humanize import Pools, pick
from lucy.pipeline.prompt import library
from lucy.presence import Presence
from lucy.slack.client import Slack
from lucy.slack.delivery import Delivery
from lucy.slack.people import Directory
from lucy.store import examples, phrases, pools, tool_lists
from lucy.store.cache import Cached
from lucy.store.prompts import PromptArchive
from lucy.store.queue import Queue
from lucy.store.schedules import Scheduler
from lucy.store.table import Table
from lucy.store.workspace import Objects
from lucy.telemetry import logger
from lucy.workspace import Workspace


class Services:
    def __init__(
        self,
        settings: Settings,
        table: Table,
        queue: Queue,
        scheduler: Scheduler,
        aws: Callable[[str], Any],
    ) -> None:
        """`aws` makes a client for a service that only some tools need."""
        clock, secrets = table.clock, settings.secrets
        self.settings, self.clock, self.aws = settings, clock, aws
        self.table, self.queue, self.scheduler = table, queue, scheduler
        self.objects = Objects(partial(aws, "s3"), settings.workspace_bucket)

        self.slack = Slack(settings.bot_token, settings.slack_url, clock)
        self.delivery = Delivery(self.slack, secrets)
        self.people = Directory(self.slack, settings.team)
        self.presence = Presence(settings, table, self.people)
        impatient = Slack(settings.bot_token, settings.slack_url, clock, timeout=3, patience=0)
        self.hasty = Delivery(impatient, secrets)
        """A delivery that never waits out a Slack fault, for posts such as progress."""

        self.budget = Budget(settings, table, Models(settings.provider, clock, secrets, aws))
        """The only way to the model."""
        shared = partial(tool_lists.load, table), partial(tool_lists.save, table)
        self.catalog = Catalog(clock, secrets, *shared)

        self.accounts = Accounts(settings, table, partial(aws, "kms"))

        self.pools: Cached[Pools] = Cached(table, pools.load, {})
        self.examples: Cached[Sequence[Example]] = Cached(table, examples.load, ())
        self.phrases: Cached[Mapping[str, str]] = Cached(table, phrases.chosen, {})
        self.prompts, self.library = PromptArchive(table), library()
        for fault in self.library.faults:
            logger.error(fault)

    @property
    def sandbox(self) -> Sandbox:
        return Sandbox(self.aws("lambda"), self.settings.sandbox_function, self.clock)

    @property
    def search(self) -> Search:
        return Search.through_lambda(self.aws("lambda"), self.settings.search_function)

    def workspace(self, thread: Thread, asker: str, heed: Heed = lambda: None) -> Workspace:
        return Workspace(self.settings, self.table, self.objects, thread, asker, heed)

    def line(self, category: str, **arguments: str) -> str:
        """One of her stock lines, picked from a pool."""
        return pick(category, self.pools.get(), **arguments)
