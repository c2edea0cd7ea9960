"""The clients that a worker uses, wired once for each container."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lucy.budget import Budget
from lucy.clients.mcp_catalog import Catalog
from lucy.clock import Clock
from lucy.config import Settings
from lucy.llm import Models
from lucy.pipeline.examples import Example
from lucy.pipeline.humanize import Pools, pick
from lucy.pipeline.prompt import library
from lucy.pipeline.skills import Library
from lucy.slack.client import Slack
from lucy.slack.delivery import Delivery
from lucy.slack.people import Directory
from lucy.store import examples, phrases, pools, tool_lists
from lucy.store.cache import Cached
from lucy.store.prompts import PromptArchive
from lucy.store.queue import Queue
from lucy.store.schedules import Scheduler
from lucy.store.table import Table
from lucy.telemetry import logger


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    table: Table
    queue: Queue
    scheduler: Scheduler
    aws: Callable[[str], Any]
    """A client for a service that only some tools need."""
    slack: Slack
    delivery: Delivery
    people: Directory
    budget: Budget
    """The only way to the model."""
    pools: Cached[Pools]
    examples: Cached[Sequence[Example]]
    library: Library
    prompts: PromptArchive
    phrases: Cached[Mapping[str, str]]
    catalog: Catalog
    hasty: Delivery
    """A delivery that never waits out a Slack fault, for posts such as progress."""

    @classmethod
    def connect(
        cls,
        settings: Settings,
        table: Table,
        queue: Queue,
        scheduler: Scheduler,
        aws: Callable[[str], Any],
    ) -> "Services":
        slack = Slack(settings.bot_token, settings.slack_url, table.clock)
        hasty = Slack(settings.bot_token, settings.slack_url, table.clock, timeout=3, patience=0)
        for fault in library().faults:
            logger.error(fault)
        return cls(
            settings=settings,
            clock=table.clock,
            table=table,
            queue=queue,
            scheduler=scheduler,
            aws=aws,
            slack=slack,
            delivery=Delivery(slack, settings.secrets),
            people=Directory(slack, settings.team),
            budget=Budget(
                settings, table, Models(settings.provider, table.clock, settings.secrets, aws)
            ),
            pools=Cached(table, pools.load, {}),
            examples=Cached(table, examples.load, ()),
            library=library(),
            prompts=PromptArchive(table),
            phrases=Cached(table, phrases.chosen, {}),
            catalog=Catalog(
                table.clock,
                settings.secrets,
                partial(tool_lists.load, table),
                partial(tool_lists.save, table),
            ),
            hasty=Delivery(hasty, settings.secrets),
        )

    def line(self, category: str, **arguments: str) -> str:
        """One of her stock lines, picked from a pool."""
        return pick(category, self.pools.get(), **arguments)
