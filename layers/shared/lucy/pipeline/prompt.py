"""The system prompt, made only from our own files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from lucy.access import Access
from lucy.config import Settings
from lucy.pipeline.recall import Fact
from lucy.pipeline.router import ModelChoice
from lucy.pipeline.skills import Library, detect_relevant_skills, read_library, saved_in_place_of
from lucy.text.english import listed

_LISTED_SERVERS = 30
# Only the id, since a saved skill's words are data and cannot go into guidance.
_READ_SAVED = "The team saved its own skill for this. Read it first: `load_skill`, `name` {id}."


@dataclass(frozen=True)
class SystemPrompt:
    """The prompt's parts by name, so that a session can append just those that it lacks."""

    prefix: Mapping[str, str]
    """The parts that are the same for everyone, so that providers can cache them."""
    modules: Mapping[str, str]
    knowledge: Mapping[str, str]
    """Skills and what she knows of the company, which guests and outsiders do not get."""


def build_system_prompt(
    choice: ModelChoice,
    message: str,
    settings: Settings,
    library: Library,
    access: Access,
    of_tools: Mapping[str, str],
    saved: Sequence[Fact] = (),
) -> SystemPrompt:
    prefix = {name: prompt_file(name) for name in ("SOUL", "SYSTEM_CORE")}
    prefix["SOUL"] = prefix["SOUL"].replace("Lucy", settings.name)
    prefix |= _capabilities(settings, library) | dict(of_tools)
    known = _known(message, library, saved) if access.includes("workspace") else {}
    own = [
        each.name for each in settings.servers if each.is_limited and each.name in access.servers
    ]
    return SystemPrompt(
        prefix=prefix,
        modules={name: prompt_file(f"modules/{name}") for name in choice.prompt_modules},
        knowledge={
            **{f"app:{name}": capability("own_service", service=name) for name in own},
            **{f"skill:{name}": text for name, text in known.items()},
            **_documents(access.collections),
        },
    )


@cache
def prompt_file(name: str) -> str:
    return (files("lucy") / "prompts" / f"{name}.md").read_text("utf-8-sig").strip()


@cache
def library() -> Library:
    return read_library(files("lucy") / "prompts" / "skills")


def _known(message: str, library: Library, saved: Sequence[Fact]) -> dict[str, str]:
    """The skills that match, each giving way to one that the team saved, and the knowledge."""
    known = {}
    for skill in detect_relevant_skills(message, library.skills.values()):
        if fact := saved_in_place_of(skill, message, saved):
            known[fact.id] = _READ_SAVED.format(id=fact.id)
        else:
            known[skill.name] = skill.text
    return known | {each.name: each.text for each in library.knowledge}


def _documents(collections: Sequence[str]) -> dict[str, str]:
    names = ", ".join(collections)
    return {f"documents:{names}": capability("documents", collections=names)} if names else {}


def _capabilities(settings: Settings, library: Library) -> dict[str, str]:
    """The blocks that name the skills, and the MCP servers that every member may use."""
    blocks = {}
    if library.skills:
        lines = (f"- {each.name}: {each.description}" for each in library.skills.values())
        blocks["skills"] = capability("skills", skills="\n".join(lines))
    if servers := [each.name[:40] for each in settings.servers if not each.is_limited]:
        blocks["services"] = capability("services", services=listed(servers[:_LISTED_SERVERS]))
    return blocks


def capability(name: str, **values: str) -> str:
    return prompt_file(f"capabilities/{name}").format(**values)
