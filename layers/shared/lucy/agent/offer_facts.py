"""Showing the model facts that it did not ask for, and hiding them if their channel turns private.

A task's access lists the public channels whose facts its thread has been shown. When one of those
turns private the era goes up, and earlier context, results and summaries drop out of view.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lucy import parallel
from lucy.access import Access, is_others
from lucy.conversation import Request
from lucy.pipeline.addressing import own_words
from lucy.pipeline.recall import Fact, Query, channels_cited, scopes_to_search
from lucy.provenance import Quote
from lucy.services import Services
from lucy.session.tasks import Task, Tasks
from lucy.store.facts import Memory, Search
from lucy.store.table import Table
from lucy.telemetry import log_failure

MOST_OFFERED = 4
PATIENCE_SECONDS = 5
RECALLING = ("search_notes", "recall", "recall_about_me", "load_skill")


@dataclass(frozen=True)
class Offer:
    access: Access
    """It cites the channels that the facts were said in."""
    facts: Sequence[Fact] = ()
    """Those that are made of the asker's own words."""
    others: int = 0
    """How many more match. They are only announced, so as not to bring in others' words."""

    @property
    def quotes(self) -> tuple[Quote, ...]:
        more = f"[More notes that match: {self.others}. search_notes reads them.]"
        return (
            *(Quote(f.source, f.line) for f in self.facts),
            *[Quote("", more)] * bool(self.others),
        )


def search_for(request: Request) -> Search:
    """It finds the facts that bear on a request, whatever their audience."""
    scopes = scopes_to_search(request.channel, Access("workspace"))
    return Search(scopes, Query.of(own_words(request)))


def offer_facts(
    services: Services, ahead: Table, search: Search, tasks: Tasks, request: Request, access: Access
) -> Offer:
    if not access.includes("channel"):
        return Offer(access)
    memory = Memory(services.table, services.people.place, request, access)
    if access.includes("workspace"):
        era, cited = _cited_so_far(tasks)
        cited.discard(request.channel)
        if not memory.may_still_cite(cited):
            era, cited = era + 1, set()
        access = replace(access, era=era, cited=tuple(sorted(cited)))

    visible: list[Fact] = []
    try:
        good = list(filter(search.query.is_well_met_by, search.run(ahead)))
        shown = _shown(tasks, access)
        new = [fact for fact in good[: 2 * MOST_OFFERED] if f"[{fact.id}]" not in shown]
        if new:
            visible = parallel.start(memory.visible, new, MOST_OFFERED).result(PATIENCE_SECONDS)
    except Exception as error:  # noqa: BLE001  The model can still ask, so the request goes on.
        log_failure("Could not offer memories", error)
    own = [fact for fact in visible if not is_others(fact.origin, request.user)]
    cited = {*access.cited, *(fact.audience.channel for fact in own)} - {request.channel}
    return Offer(replace(access, cited=tuple(sorted(cited))), own, len(visible) - len(own))


def _cited_so_far(tasks: Tasks) -> tuple[int, set[str]]:
    """The thread's era, and the channels cited in it."""
    drawn = [(task.opened.access, _recalled(task)) for task in tasks.values()]
    drawn.append((tasks.boundary[1].access, ""))
    era = max(access.era for access, _ in drawn)
    cited: set[str] = set()
    for access, recalled in drawn:
        if access.includes("workspace") and access.era == era:
            cited |= {*access.cited, *channels_cited(recalled)}
    return era, cited


def _shown(tasks: Tasks, access: Access) -> str:
    """The earlier tasks' offered and recalled facts that the new task's transcript will hold."""
    return "\n".join(
        f"{task.opened.notes}\n{_recalled(task)}"
        for task in tasks.values()
        if task.entries[0].seq > tasks.boundary[0]
        and access.covers(task.access)
        and not (task.was_refused or task.is_silent)
    )


def _recalled(task: Task) -> str:
    calls = task.calls
    results = task.results.items()
    return "\n".join(each.text for call, each in results if calls[call].name in RECALLING)
