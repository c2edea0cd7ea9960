"""Offering facts unasked, and taking them out of a thread when their channel turns private.

A transcript shows only the reply of a task whose reach the current one lacks. So a member's reach
also names the thread's era, and the public channels that it has drawn on in that era. When one of
those closes a new era begins, and the earlier context, results and summary drop out of view.
"""

from collections.abc import Collection
from dataclasses import dataclass

from lucy import parallel
from lucy.agent.recollection import Recollection
from lucy.conversation import Message
from lucy.pipeline.addressing import own_words
from lucy.pipeline.recall import Fact, Query, channels_cited, written_out
from lucy.services import Services
from lucy.session.tasks import Task, Tasks
from lucy.telemetry import log_failure
from lucy.text.data import as_data

MOST_OFFERED = 4
PATIENCE_SECONDS = 5
_CITING_TOOLS = ("search_notes", "recall", "recall_about_me", "load_skill")
_ERA, _CITED = "era:", "cited:"


@dataclass(frozen=True)
class Offer:
    reach: tuple[str, ...]
    block: str = ""


def offer(services: Services, tasks: Tasks, message: Message, reach: tuple[str, ...]) -> Offer:
    if "channel" not in reach:
        return Offer(reach)
    memory, query = Recollection(services, message, reach), Query.of(own_words(message))
    searching = parallel.start(memory.candidates, query)
    era, cited = _history(tasks)
    cited.discard(message.channel)
    if "workspace" in reach:
        if not memory.may_still_cite(cited):
            era, cited = era + 1, set()
        reach = (*reach, f"{_ERA}{era}", *(_CITED + channel for channel in sorted(cited)))

    found: list[Fact] = []
    try:
        good = list(filter(query.is_well_met_by, searching.result(PATIENCE_SECONDS)))
        shown = _shown(tasks, reach)
        new = [fact for fact in good[: 2 * MOST_OFFERED] if f"[{fact.id}]" not in shown]
        found = parallel.start(memory.visible, new, MOST_OFFERED).result(PATIENCE_SECONDS)
    except Exception as error:  # noqa: BLE001  The model can still ask, so the request goes on.
        log_failure("Could not offer memories", error)
    sources = {fact.audience.channel for fact in found} - cited - {message.channel}
    return Offer(
        (*reach, *(_CITED + channel for channel in sorted(sources))),
        as_data("saved notes that may bear on this", written_out(found)) if found else "",
    )


def _history(tasks: Tasks) -> tuple[int, set[str]]:
    """The thread's era, and the channels cited in it."""
    drawn = [(task.opened.reach, _recalled(task)) for task in tasks.values()]
    drawn.append((tasks.boundary[1].reach, ""))
    era = max((int(each) for reach, _ in drawn for each in _marked(reach, _ERA)), default=0)
    cited: set[str] = set()
    for reach, recalled in drawn:
        if f"{_ERA}{era}" in reach:
            cited |= _marked(reach, _CITED) | channels_cited(recalled)
    return era, cited


def _shown(tasks: Tasks, reach: Collection[str]) -> str:
    """What the new task will find whole in the transcript."""
    return "\n".join(
        f"{task.opened.context}\n{_recalled(task)}"
        for task in tasks.values()
        if task.entries[0].seq > tasks.boundary[0]
        and set(task.opened.reach) <= set(reach)
        and not (task.was_refused or task.is_silent)
    )


def _recalled(task: Task) -> str:
    calls = task.calls
    results = task.results.items()
    return "\n".join(each.text for call, each in results if calls[call].name in _CITING_TOOLS)


def _marked(reach: Collection[str], mark: str) -> set[str]:
    return {each.removeprefix(mark) for each in reach if each.startswith(mark)}
