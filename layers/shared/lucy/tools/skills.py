"""Reading a skill that was not loaded with the request."""

from typing import TYPE_CHECKING

from pydantic import Field

from lucy.tools.tool import Arguments, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run


class LoadSkill(Arguments):
    name: str
    file: str = Field("", description="Another file of the skill, if it refers to one")


@tool("read", "read a skill")
def load_skill(arguments: LoadSkill, run: "Run") -> str:
    """Read the instructions of one of the team's skills."""
    skills = run.services.library.skills
    if (skill := skills.get(arguments.name)) is None:
        raise ToolFailed(f"There is no such skill. There are: {', '.join(skills)}.")
    files = f"\n\nIts other files: {', '.join(skill.files)}" if skill.files else ""
    if not arguments.file:
        return skill.text + files
    if arguments.file not in skill.files:
        raise ToolFailed(f"The skill has no such file.{files}")
    try:
        return skill.files[arguments.file].read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ToolFailed("That file is not UTF-8 text.") from None
