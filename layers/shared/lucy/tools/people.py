"""Finding a colleague or a user group. Where several fit, the model is given them all."""

import re

from pydantic import Field

from lucy.conversation import Person
from lucy.pipeline.people_search import Found, fits, search, wanted_in, with_plurals
from lucy.provenance import OTHERS, OURS, Provenance, mixed
from lucy.slack.client import SlackFailed
from lucy.slack.groups import Group
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

MOST_PEOPLE = 15
MOST_GROUPS = 5
MOST_MEMBERS = 60
RECHECK_SECONDS = 600
"""A search that finds nobody reads the list again if it is this old, for a newcomer's sake."""
_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_PERSON = re.compile(r"<?@?([UW](?=[A-Z]*\d)[A-Z0-9]{5,})(?:\|[^>]*)?>?")
_GROUP = re.compile(r"(?:<!subteam\^|@)?(S(?=[A-Z]*\d)[A-Z0-9]{5,})(?:\|[^>]*)?>?")
_NOBODY = "Nobody matches. Try fewer words or another spelling, or ask the asker whom they mean."
_NOT_ALL = "[The workspace is large, and not all of it has been searched yet. Call again to go on]"
_CHOOSE = "Unless the request settles which one is meant, ask. Do not pick one."
_HEADINGS = {
    "whole": "One person matches:",
    "starts": "One person matches, though only by the start of a word:",
    "some": "Nobody matches every word. Ask before you take any of these for the one meant:",
}


class FindPeople(Arguments):
    query: str = Field(
        min_length=1,
        max_length=200,
        description="One name, job title or email address, or a user group's name",
    )


@tool("read", "look for someone")
def find_people(arguments: FindPeople, context: ToolContext) -> Result:
    """Find whom to tell, ask or mention: a person's Slack id, by a colleague's name, job title or
    email. Also shows who is in a user group or team.
    """
    query, people = arguments.query.strip(), context.services.people
    try:
        if address := _EMAIL.search(query):
            return _known(people.by_email(address[0]))
        if given := _PERSON.fullmatch(query):
            return _known(people.person(given[1]))
        groups = _groups(query, context)
        if _GROUP.fullmatch(query) or any(query == f"@{each.handle}" for each in groups):
            return _joined([_group(each, context) for each in groups[:1]])
        found, is_all = _search(query, context, has_a_group=bool(groups))
        parts = [_people(found)] if found.listings else []
        parts += [_group(each, context, len(groups) == 1) for each in groups[:MOST_GROUPS]]
    except SlackFailed as error:
        lacks = " Her app lacks a scope, which an admin can add." * (error.code == "missing_scope")
        raise ToolFailed(f"Slack says {error.code}.{lacks}", OURS) from None
    more = [f"[{len(groups) - MOST_GROUPS} more groups match]"] if groups[MOST_GROUPS:] else []
    return _joined(parts, *more, *[_NOT_ALL] * (not is_all))


def _search(query: str, context: ToolContext, *, has_a_group: bool) -> tuple[Found, bool]:
    roll = context.services.people.roll
    listings, is_all = roll.read()
    found = search(query, listings)
    if is_all and found.fit == "some" and not has_a_group:
        listings, is_all = roll.read(no_older_than=RECHECK_SECONDS)
        found = search(query, listings)
    return found, is_all


def _groups(query: str, context: ToolContext) -> list[Group]:
    """Those that have every word. A handle that is given in full stands alone."""
    groups, given = context.services.people.groups.by_id().values(), _GROUP.fullmatch(query)
    named = given[1] if given else query.removeprefix("@").lower()
    wanted = [word for word in wanted_in(query) if word not in ("group", "team")]
    return [each for each in groups if named in (each.id, each.handle)] or [
        each
        for each in groups
        if wanted and all(fits(wanted, with_plurals(f"{each.handle} {each.name}")))
    ]


def _is_at_work(person: Person) -> bool:
    return not (person.is_stranger or person.has_left or person.is_bot)


def _known(person: Person | None) -> Result:
    if person is None or not _is_at_work(person):
        return _joined([])
    return _listed(_HEADINGS["whole"], [(person, "")])


def _people(found: Found) -> Result:
    count, heading = len(found.listings), _HEADINGS[found.fit]
    if count > 1 and found.fit != "some":
        heading = f"{count} people match. {_CHOOSE}"
    if count > MOST_PEOPLE:
        heading += f" Only the first {MOST_PEOPLE} of {count} are shown, so add a word."
    return _listed(
        heading, [(each.person, each.full_name) for each in found.listings[:MOST_PEOPLE]]
    )


def _group(group: Group, context: ToolContext, is_opened: bool = True) -> Result:
    heading = f"The user group @{group.handle} ({group.name}). Members: {len(group.members)}."
    shown = group.members[:MOST_MEMBERS] if is_opened else ()
    if len(shown) < len(group.members):
        heading += f" The first {len(shown)} are:" if shown else " Its handle lists them."
    members = [(each, "") for each in context.services.people.each_of(shown) if _is_at_work(each)]
    # Any member may be able to name a group, and only people's names count as hers.
    return Result(_listed(heading, members).text, provenance=Provenance(OTHERS))


def _listed(heading: str, people: list[tuple[Person, str]]) -> Result:
    """A title is whatever its owner typed, so it is their words."""
    lines = [heading]
    for person, full_name in people:
        also = full_name if full_name != person.name else ""
        about = (also, "a guest" * person.is_guest, person.title and f"title: {person.title}")
        lines.append(", ".join(filter(None, (f"- {person.name} (<@{person.id}>)", *about))))
    origin = mixed(person.id for person, _ in people if person.title)
    return Result("\n".join(lines), provenance=Provenance(origin))


def _joined(parts: list[Result], *notes: str) -> Result:
    origin = mixed(each.provenance.origin for each in parts if each.provenance)
    lines = [each.text for each in parts] or [_NOBODY]
    return Result("\n".join([*lines, *notes]), provenance=Provenance(origin))


FAMILY = Family([find_people], scope="workspace", topic="people", ability="look up colleagues")
