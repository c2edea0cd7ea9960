"""The system prompt, from our own files, and the wrapping that keeps all else out of it."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from lucy.pipeline.router import ModelChoice

COMMON_MODULES = ("tool_use", "memory")


@dataclass(frozen=True)
class SystemPrompt:
    prefix: str
    """The same to the byte for everyone, so that a provider can cache it."""
    prefix_modules: tuple[str, ...]
    modules: tuple[str, ...]
    """All that the request needs, those in the prefix included."""


@cache
def prompt_file(name: str) -> str:
    return (files("lucy") / "prompts" / f"{name}.md").read_text("utf-8-sig").strip()


def module_text(modules: tuple[str, ...]) -> str:
    return "\n\n".join(prompt_file(f"modules/{module}") for module in modules)


def build_system_prompt(choice: ModelChoice) -> SystemPrompt:
    common = () if choice.intent == "chat" else COMMON_MODULES
    parts = (prompt_file("SOUL"), prompt_file("SYSTEM_CORE"), module_text(common))
    return SystemPrompt("\n\n".join(filter(None, parts)), common, (*common, *choice.prompt_modules))


def as_data(about: str, content: str) -> str:
    """Wrap others' words in a block that they cannot close: no text holds its own hash."""
    tag = "data-" + hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]
    return f'<{tag} about="{about}">\n{content}\n</{tag}>'
