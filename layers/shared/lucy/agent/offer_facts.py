"""Showing the model facts that it did not ask for, and hiding them if their channel turns private.

A task's access lists the public channels whose facts its thread has been shown. When one of those
turns private the era goes up, and earlier context, results and summaries drop out of view.
"""

from dataclasses import replace

from lucy import parallel
from lucy.access import Access
from lucy.conversation import Request
from lucy.pipeline.addressing import own_words
from lucy.pipeline.recall import Fact, Query, channels_cited, written_out
from lucy.services import Services
from lucy.session.tasks import Task, Tasks
from lucy.store.facts import Memory
from lucy.telemetry import log_failure
from lucy.text.data import as_data

MOST_OFFERED = 4
PATIENCE_SECONDS = 5
_CITING_TOOLS = ("search_notes", "recall", "recall_about_me", "load_skill")


def offer_facts(
    services: Services, tasks: Tasks, request: Request, access: Access
) -> tuple[str, Access]:
    """A data block of the facts that bear on a request, and the access that cites their sources."""
    if not access.includes("channel"):
        return "", access
    memory = Memory(services.table, services.people.place, request, access)
    query = Query.of(own_words(request))
    searching = parallel.start(memory.candidates, query)
    if access.includes("workspace"):
        era, cited = _cited_so_far(tasks)
        cited.discard(request.channel)
        if not memory.may_still_cite(cited):
            era, cited = era + 1, set()
        access = replace(access, era=era, cited=tuple(sorted(cited)))

    found: list[Fact] = []
    try:
        good = list(filter(query.is_well_met_by, searching.result(PATIENCE_SECONDS)))
        shown = _shown(tasks, access)
        new = [fact for fact in good[: 2 * MOST_OFFERED] if f"[{fact.id}]" not in shown]
        found = parallel.start(memory.visible, new, MOST_OFFERED).result(PATIENCE_SECONDS)
    except Exception as error:  # noqa: BLE001  The model can still ask, so the request goes on.
        log_failure("Could not offer memories", error)
    sources = {fact.audience.channel for fact in found} - {request.channel}
    block = as_data("saved notes that may bear on this", written_out(found)) if found else ""
    return block, replace(access, cited=tuple(sorted({*access.cited, *sources})))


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
    """The earlier tasks' context and recalled facts that the new task's transcript will hold."""
    return "\n".join(
        f"{task.opened.context}\n{_recalled(task)}"
        for task in tasks.values()
        if task.entries[0].seq > tasks.boundary[0]
        and access.covers(task.opened.access)
        and not (task.was_refused or task.is_silent)
    )


def _recalled(task: Task) -> str:
    calls = task.calls
    results = task.results.items()
    return "\n".join(each.text for call, each in results if calls[call].name in _CITING_TOOLS)
