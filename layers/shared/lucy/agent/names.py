"""What the ids in a call stand for, so that its card can name them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from lucy import parallel
from lucy.agent.check_calls import Ready
from lucy.conversation import Json
from lucy.pipeline.fields import fields_in
from lucy.session.tasks import Task
from lucy.slack.client import SlackFailed
from lucy.slack.people import Directory
from lucy.slack.proposals import MENTIONED
from lucy.tools.tool import ToolContext

MOST_LOOKED_UP = 20
_MAY_BE_SLACKS = re.compile(r"[UWCS][A-Z0-9]{6,12}")
_MAY_BE_ANYTHING = re.compile(r"[\d.-]{0,8}")
"""7 is the id of a customer and of a product, and an amount too."""
_IDS = ("id", "key", "identifier", "accountId", "gid")
_NAMES = ("name", "displayName", "display_name", "title", "summary")


def names_in(calls: Sequence[Ready], context: ToolContext) -> dict[str, str]:
    values = {field.text for each in calls for field in fields_in(each.shown)}
    servers = {each.tool.name.rpartition("__")[0] for each in calls}
    # One server's word for an id says nothing of another's.
    given = _in_results(context.task, *servers) if len(servers) == 1 else {}
    in_slack = names_in_slack(values, context.services.people, context.is_public)
    return {each: given[each] for each in values & given.keys()} | in_slack


def names_in_slack(
    values: Collection[str], people: Directory, may_name: Callable[[str], bool]
) -> dict[str, str]:
    """The people, groups and channels that the values are or mention, if they may be named."""
    mentioned = {each for value in values for each in MENTIONED.findall(value)}
    ids = sorted(filter(_MAY_BE_SLACKS.fullmatch, {*values, *mentioned}))[:MOST_LOOKED_UP]
    names = parallel.each(lambda each: _in_slack(each, people, may_name), ids)
    return {each: name for each, name in zip(ids, names, strict=True) if name}


def _in_slack(name: str, people: Directory, may_name: Callable[[str], bool]) -> str:
    with suppress(SlackFailed):
        if name[0] in "UW" and not (person := people.person(name)).is_stranger:
            return person.name
        if name[0] == "S" and (group := people.groups.by_id().get(name)):
            return f"@{group.handle}"
        if name[0] == "C" and may_name(name):
            return f"#{people.channel(name).name}"
    return ""


def _in_results(task: Task, server: str) -> dict[str, str]:
    """The names that the server gave to ids during this task. Of two names, neither is picked."""
    calls, found = task.calls, defaultdict(set)
    for call, result in task.results.items():
        if calls[call].name.startswith(f"{server}__"):
            for key, name in _named(result.text):
                found[key].add(name)
    return {key: names.pop() for key, names in found.items() if len(names) == 1}


def _named(result: str) -> Iterator[tuple[str, str]]:
    objects: list[Json] = []
    with suppress(ValueError, RecursionError):
        json.loads(result, object_hook=objects.append)
    for each in objects:
        if name := next((each[key] for key in _NAMES if isinstance(each.get(key), str)), ""):
            ids = (str(each[key]) for key in _IDS if key in each)
            yield from ((key, name) for key in ids if not _MAY_BE_ANYTHING.fullmatch(key))
