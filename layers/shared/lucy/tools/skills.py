"""Reading a skill that was not loaded with the request, and saving one from a conversation."""

import re
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from lucy.access import Access
from lucy.conversation import Json, Request
from lucy.pipeline.addressing import own_words
from lucy.pipeline.recall import Fact, Query, provenance_of_facts
from lucy.pipeline.skills import KNOWLEDGE, detect_relevant_skills
from lucy.provenance import OURS
from lucy.store import facts
from lucy.store.facts import Memory
from lucy.text.data import as_data
from lucy.tools.memory import Line, Text, drop, keep, memory_of, saved
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.services import Services

MOST_RIVALS = 8


def _free(name: str) -> str:
    """Checked with the arguments, so that nobody is asked to approve what would be refused."""
    if name.casefold() in KNOWLEDGE:
        raise ValueError("that name is kept for what the operator writes, so choose another")
    if re.fullmatch("[0-9a-f]{12}", name):
        raise ValueError("it could be taken for another skill's id, so choose another")
    return name


class LoadSkill(Arguments):
    name: str = Field(description="Or the id of a saved one")
    file: str = Field("", description="Another file of the skill, if it refers to one")


class SaveSkill(Arguments):
    name: Annotated[Line, AfterValidator(_free)] = Field(
        max_length=60, description="Such as weekly-report"
    )
    description: Line = Field(max_length=300, description="When to use it")
    steps: Text = Field(max_length=8_000, description="How to do it, without this case's details")


@tool("read", "read a skill", origin=OURS)
def load_skill(arguments: LoadSkill, context: ToolContext) -> Result:
    """Read the instructions of one of the team's skills."""
    skills = context.services.library.skills if context.access.includes("workspace") else {}
    skill = skills.get(arguments.name)
    # A saved skill comes first, but only a built-in one has files.
    if not (skill and arguments.file) and (result := _saved_skill(context, arguments.name)):
        return result
    if skill is None:
        others = f" There are: {', '.join(skills)}." if skills else ""
        raise ToolFailed(f"There is no such skill.{others} Saved ones are found with search_notes.")
    files = f"\n\nIts other files: {', '.join(skill.files)}" if skill.files else ""
    if not arguments.file:
        return Result(skill.text + files, supplied=skill.text)
    if arguments.file not in skill.files:
        raise ToolFailed(f"The skill has no such file.{files}")
    try:
        text = skill.files[arguments.file].read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ToolFailed("That file is not UTF-8 text.") from None
    return Result(text, supplied=text)


def _preview(arguments: SaveSkill, context: ToolContext) -> Json:
    is_taken = arguments.name in context.services.library.skills
    return arguments.model_dump() | ({"in place of": "the built-in skill"} if is_taken else {})


@tool("approve", "save a skill", preview=_preview, is_resumable=True, origin=OURS)
def save_skill(arguments: SaveSkill, context: ToolContext) -> Result:
    """Save how something was done, to do it again. It replaces the asker's of that name here."""
    new = keep(context, arguments.description, arguments.name, arguments.steps)
    for old in facts.by(context.table, context.asker.id):
        is_same = (old.skill, old.audience.channel) == (new.skill, new.audience.channel)
        if is_same and old.id != new.id:
            drop(context, old)
    return saved(new)


def saved_rivals(services: "Services", request: Request, access: Access) -> list[Fact]:
    """The saved skills that may take a built-in one's place. Most requests match none of those."""
    words = own_words(request)
    built_in = detect_relevant_skills(words, services.library.skills.values())
    if not (built_in and access.includes("workspace")):
        return []
    memory = Memory(services.table, services.people.place, request, access)
    queries = [*(Query.for_skill(skill.name) for skill in built_in), Query.of(words)]
    return _saved_skills(memory, queries, request.user, MOST_RIVALS)


def _saved_skill(context: ToolContext, name: str) -> Result | None:
    for fact in _saved_skills(memory_of(context), [Query.for_skill(name)], context.asker.id, 1):
        text = f"{fact.line}\n{as_data('a skill saved from a conversation', fact.steps)}"
        return Result(text, provenance=provenance_of_facts([fact]))
    return None


def _saved_skills(memory: Memory, queries: list[Query], asker: str, most: int) -> list[Fact]:
    """Those that may be shown here. The asker's own come first, so nobody can replace them."""
    found = [fact for query in queries for fact in memory.candidates(query) if fact.skill]
    return memory.visible(sorted(found, key=lambda fact: fact.audience.user != asker), most)


FAMILY = Family([load_skill, save_skill], scope="channel", topic="skills")
