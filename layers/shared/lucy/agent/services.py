"""All that a worker reaches outside itself."""

from dataclasses import dataclass

from lucy.agent.budget import Budget
from lucy.clock import Clock
from lucy.config import Settings
from lucy.llm import Model
from lucy.pipeline.humanize import pick
from lucy.slack.client import Slack
from lucy.slack.delivery import Delivery
from lucy.slack.people import Directory
from lucy.store.phrases import PhraseCache
from lucy.store.pools import PoolCache
from lucy.store.prompts import PromptArchive
from lucy.store.queue import Queue
from lucy.store.table import Table
from lucy.tools.mcp import Catalog


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    table: Table
    queue: Queue
    slack: Slack
    delivery: Delivery
    people: Directory
    budget: Budget
    """The only way to the model."""
    pools: PoolCache
    prompts: PromptArchive
    phrases: PhraseCache
    catalog: Catalog
    hasty: Delivery
    """Never waits for Slack. For what is only a courtesy, such as progress."""

    @classmethod
    def connect(cls, settings: Settings, table: Table, queue: Queue) -> "Services":
        slack = Slack(settings.bot_token, settings.slack_url, table.clock)
        hasty = Slack(settings.bot_token, settings.slack_url, table.clock, timeout=3, patience=0)
        return cls(
            settings=settings,
            clock=table.clock,
            table=table,
            queue=queue,
            slack=slack,
            delivery=Delivery(slack, settings.secrets),
            people=Directory(slack),
            budget=Budget(settings, table, Model(settings.provider, table.clock)),
            pools=PoolCache(table),
            prompts=PromptArchive(table),
            phrases=PhraseCache(table),
            catalog=Catalog(table, settings.secrets),
            hasty=Delivery(hasty, settings.secrets),
        )

    def line(self, category: str, **arguments: str) -> str:
        return pick(category, self.pools.get(), **arguments)
