"""All stored data, out of a stack and into one."""

from collections.abc import Iterator
from dataclasses import dataclass

from lucy.conversation import Json
from lucy.pipeline.audience import Audience
from lucy.store import keys
from lucy.store.pages import Bucket, Page
from lucy.store.schedules import Scheduler, Trigger
from lucy.store.table import Table, key_of


@dataclass(frozen=True)
class Saved:
    item: Json
    html: str | None = None
    """What the bucket holds, if the item is a published page."""


def read(table: Table, bucket: Bucket | None) -> Iterator[Saved]:
    for item in table.scan():
        page = page_of(item)
        yield Saved(item, bucket.get(page.token, table.clock.now()) if page and bucket else None)


def overwritten(table: Table, saved: list[Saved]) -> list[Json]:
    """The items that are in the table now with other contents."""
    wanted = {key_of(each.item): each.item for each in saved}
    return [item for key, item in table.get_many(wanted).items() if item != wanted[key]]


def write(table: Table, scheduler: Scheduler, bucket: Bucket | None, saved: list[Saved]) -> int:
    """Return how many schedules were armed."""
    # Pieces go first, so that a worker never finds half of a text.
    for each in sorted(saved, key=lambda each: kind_of(each.item) != "overflow"):
        if bucket and each.html is not None and (page := page_of(each.item)):
            bucket.put(page, each.html)
        table.restore(each.item)
    # Triggers go last: one that is overdue fires at once, and must find its schedule.
    triggers = [t for each in saved if (t := trigger_of(each.item)) and not each.item["is_paused"]]
    for trigger in triggers:
        scheduler.arm(trigger)
    return len(triggers)


def kind_of(item: Json) -> str:
    return str(item["pk"].partition("#")[0])


def page_of(item: Json) -> Page | None:
    if not item["pk"].startswith(keys.page("", "").pk):
        return None
    return Page(item["token"], item["title"], Audience(**item["audience"]), int(item["expires"]))


def trigger_of(item: Json) -> Trigger | None:
    prefix = keys.schedule("", "").pk
    if not item["pk"].startswith(prefix):
        return None
    return Trigger(item["pk"].removeprefix(prefix), item["id"], int(item["due"]))
