"""All that a worker reaches outside itself."""

from dataclasses import dataclass

from lucy.clock import Clock
from lucy.config import Settings
from lucy.llm import Model
from lucy.pipeline.humanize import pick
from lucy.slack.client import Slack
from lucy.slack.delivery import Delivery
from lucy.slack.people import Directory
from lucy.store.pools import PoolCache
from lucy.store.prompts import PromptArchive
from lucy.store.queue import Queue
from lucy.store.table import Table


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    table: Table
    queue: Queue
    slack: Slack
    delivery: Delivery
    people: Directory
    model: Model
    pools: PoolCache
    prompts: PromptArchive

    @classmethod
    def connect(cls, settings: Settings, table: Table, queue: Queue) -> "Services":
        slack = Slack(settings.bot_token, settings.slack_url, table.clock)
        return cls(
            settings=settings,
            clock=table.clock,
            table=table,
            queue=queue,
            slack=slack,
            delivery=Delivery(slack, settings.secrets),
            people=Directory(slack),
            model=Model(settings.provider, table.clock),
            pools=PoolCache(table),
            prompts=PromptArchive(table),
        )

    def line(self, category: str, **arguments: str) -> str:
        return pick(category, self.pools.get(), **arguments)
