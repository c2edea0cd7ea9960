"""Reading a skill that was not loaded with the request, and saving one from a conversation."""

from pydantic import Field

from lucy.pipeline.recall import Query, provenance_of_facts
from lucy.provenance import OURS
from lucy.store import facts
from lucy.text.data import as_data
from lucy.tools.memory import Line, Text, drop, keep, memory_of, saved
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool


class LoadSkill(Arguments):
    name: str = Field(description="Or the id of a saved one")
    file: str = Field("", description="Another file of the skill, if it refers to one")


class SaveSkill(Arguments):
    name: Line = Field(max_length=60, description="Such as weekly-report")
    description: Line = Field(max_length=300, description="When to use it")
    steps: Text = Field(max_length=8_000, description="How to do it, without this case's details")


@tool("read", "read a skill", origin=OURS)
def load_skill(arguments: LoadSkill, context: ToolContext) -> Result:
    """Read the instructions of one of the team's skills."""
    skills = context.services.library.skills if context.access.includes("workspace") else {}
    if (skill := skills.get(arguments.name)) is None:
        if result := _saved_skill(context, arguments.name):
            return result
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


@tool("approve", "save a skill", is_resumable=True, origin=OURS)
def save_skill(arguments: SaveSkill, context: ToolContext) -> Result:
    """Save how something was done, to do it again. It replaces the asker's of that name here."""
    if arguments.name in context.services.library.skills:
        raise ToolFailed("A built-in skill has that name. Choose another.")
    new = keep(context, arguments.description, arguments.name, arguments.steps)
    for old in facts.by(context.table, context.asker.id):
        is_same = (old.skill, old.audience.channel) == (new.skill, new.audience.channel)
        if is_same and old.id != new.id:
            drop(context, old)
    return saved(new)


def _saved_skill(context: ToolContext, name: str) -> Result | None:
    """A saved skill, if any. The asker's own comes first, so nobody can replace it."""
    memory = memory_of(context)
    found = memory.candidates(Query.for_skill(name))
    found.sort(key=lambda fact: fact.audience.user != context.asker.id)
    for fact in memory.visible(found, 1):
        text = f"{fact.line}\n{as_data('a skill saved from a conversation', fact.steps)}"
        return Result(text, provenance=provenance_of_facts([fact]))
    return None


FAMILY = Family([load_skill, save_skill], scope="channel", topic="skills")
