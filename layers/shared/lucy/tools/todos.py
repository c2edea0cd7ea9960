"""The asker's commitments and pending decisions. They keep to an audience, as facts do."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import AliasChoices, Field

from lucy.pipeline.timing import END_OF_DAY, BadTime, in_words
from lucy.pipeline.when import read_time
from lucy.provenance import OURS, Provenance, mixed
from lucy.store import todos
from lucy.store.todos import Todo
from lucy.text.terms import terms
from lucy.tools.tool import (
    Arguments,
    Family,
    Result,
    ToolContext,
    ToolFailed,
    always,
    failing_on,
    tool,
)

MOST_OPEN = 200


class NewTodo(Arguments):
    text: str = Field(min_length=1, max_length=500, description="The task")
    due: str | None = Field(
        None, max_length=200, description="In the user's words, if they named one"
    )
    kind: Literal["commitment", "decision"] | None = None


@tool(
    "write",
    "add a to-do",
    is_everyday=True,
    unlisted=("due", "kind"),
    origin=OURS,
    stays_here=always,
)
def add_todo(arguments: NewTodo, context: ToolContext) -> Result:
    """Add a task to the user's to-do list."""
    table, now, timezone = context.table, context.now(), context.asker.timezone
    if sum(not todo.is_done for todo in todos.of(table, context.asker.id)) >= MOST_OPEN:
        raise ToolFailed(f"They already have {MOST_OPEN} open, the most. Close some first.")
    with failing_on(BadTime):
        due = read_time(arguments.due, timezone, now, END_OF_DAY) if arguments.due else 0
    text, here = arguments.text, context.audience
    name = hashlib.sha256(f"{here}{text}{due}".encode()).hexdigest()[:8]
    todo = Todo(
        name, arguments.kind or "commitment", text, here, int(now), int(due), origin=context.origin
    )
    todos.save(table, todo)
    note = f"due {in_words(due, timezone)}" if due else ""
    return Result(f"Added: {_line(todo, context)}", note=note)


class TodoWithDeadline(Arguments):
    text: str = Field(min_length=1, max_length=500, description="The task")
    deadline: str = Field(max_length=200, description="In the user's words")


@tool("write", "add a to-do", is_everyday=True, origin=OURS, stays_here=always)
def add_todo_with_deadline(arguments: TodoWithDeadline, context: ToolContext) -> str | Result:
    """Add a task that the user gave a deadline for."""
    return add_todo.run(NewTodo(text=arguments.text, due=arguments.deadline), context)


@tool("write", "add a to-do", origin=OURS, stays_here=always)
def add_decision(arguments: NewTodo, context: ToolContext) -> str | Result:
    """Add something that the user has yet to decide to their to-do list."""
    return add_todo.run(arguments.model_copy(update={"kind": "decision"}), context)


class Listing(Arguments):
    include_done: bool = False


@tool("read", "list to-dos", is_everyday=True, unlisted=("include_done",), is_personal=True)
def list_todos(arguments: Listing, context: ToolContext) -> Result:
    """Show the user's to-do list."""
    shown = [todo for todo in _visible(context) if arguments.include_done or not todo.is_done]
    text = _counted(shown, context) if shown else "They have none that can be shown here."
    return Result(text, provenance=Provenance(mixed(todo.origin for todo in shown)))


_OF_ONE: dict[str, Any] = {"origin": OURS, "stays_here": always, "is_personal": True}


class WhichTodo(Arguments):
    keyword: str = Field(
        max_length=500,
        validation_alias=AliasChoices("keyword", "id"),
        description="A word from the to-do, or its id",
    )


@tool("write", "complete a to-do", is_everyday=True, **_OF_ONE)
def complete_todo(arguments: WhichTodo, context: ToolContext) -> Result:
    """Mark a to-do as done: tick it off or cross it off the list."""
    todo = _find(arguments.keyword, context)
    todos.save(context.table, replace(todo, is_done=True))
    return Result("Marked as done.", note=todo.text, provenance=Provenance(todo.origin))


@tool("write", "drop a to-do", **_OF_ONE)
def drop_todo(arguments: WhichTodo, context: ToolContext) -> Result:
    """Delete a to-do or decision that no longer matters."""
    todo = _find(arguments.keyword, context)
    todos.delete(context.table, context.asker.id, todo.id)
    return Result("Dropped.", note=todo.text, provenance=Provenance(todo.origin))


def _visible(context: ToolContext) -> list[Todo]:
    return [
        todo for todo in todos.of(context.table, context.asker.id) if context.may_see(todo.audience)
    ]


def _find(name: str, context: ToolContext) -> Todo:
    """The to-do with this id, or else the one open to-do that holds all the given words."""
    visible, words = _visible(context), set(terms(name))
    still_open = [todo for todo in visible if not todo.is_done]
    matches = (
        [todo for todo in visible if todo.id == name]
        or [todo for todo in still_open if todo.text.casefold() == name.casefold()]
        or [todo for todo in still_open if words and words <= set(terms(todo.text))]
    )
    if len(matches) == 1:
        return matches[0]
    shown = matches or still_open
    why = f"That names no single to-do here. Call again with one's id:\n{_counted(shown, context)}"
    raise ToolFailed(why, mixed(todo.origin for todo in shown))


def _counted(shown: Sequence[Todo], context: ToolContext) -> str:
    """A numbered list under its count, without which a small model passes on only the first."""
    lines = (f"{number}. {_line(todo, context)}" for number, todo in enumerate(shown, 1))
    return "\n".join([f"{len(shown)} {'to-do' if len(shown) == 1 else 'to-dos'}:", *lines])


def _line(todo: Todo, context: ToolContext) -> str:
    state = "done" if todo.is_done else "open"
    if todo.due and not todo.is_done:
        due = in_words(todo.due, context.asker.timezone)
        state = f"overdue since {due}" if todo.due < context.now() else f"due {due}"
    kind = "a decision, " if todo.kind == "decision" else ""
    return f"{todo.text} ({kind}{state}, id {todo.id})"


FAMILY = Family(
    [add_todo, add_todo_with_deadline, add_decision, list_todos, complete_todo, drop_todo],
    scope="channel",
    topic="decisions, dropping a to-do",
    ability="track to-dos",
)
