"""The asker's commitments and pending decisions. They keep to an audience, as facts do."""

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from lucy.pipeline.secrets import mask
from lucy.pipeline.timing import END_OF_DAY, BadTime, in_words, read_moment
from lucy.store import todos
from lucy.store.todos import Todo
from lucy.tools.tool import Arguments, Result, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

MOST_OPEN = 200


class NewTodo(Arguments):
    text: str = Field(min_length=1, max_length=500)
    kind: Literal["commitment", "decision"] = "commitment"
    due: str | None = Field(None, description="The asker's local date or time, as 2030-01-31T17:00")


@tool("write", "add a to-do")
def add_todo(arguments: NewTodo, run: "Run") -> Result:
    """Note something the asker must do, or has yet to decide. It does not notify them."""
    table, now, timezone = run.services.table, run.services.clock.now(), _timezone(run)
    if sum(not todo.is_done for todo in todos.of(table, run.asker)) >= MOST_OPEN:
        raise ToolFailed(f"They already have {MOST_OPEN} open, the most. Close some first.")
    try:
        due = read_moment(arguments.due, timezone, now, END_OF_DAY) if arguments.due else 0
    except BadTime as error:
        raise ToolFailed(str(error)) from None
    text, here = mask(arguments.text), run.audience
    name = hashlib.sha256(f"{here}{text}{due}".encode()).hexdigest()[:8]
    todo = Todo(name, arguments.kind, text, here, int(now), int(due))
    todos.save(table, todo)
    return Result(f"Added {_line(todo, run)}", note=f"due {in_words(due, timezone)}" if due else "")


class Listing(Arguments):
    include_done: bool = False


@tool("read", "list to-dos")
def list_todos(arguments: Listing, run: "Run") -> str:
    """List the asker's to-dos and pending decisions."""
    shown = [todo for todo in _visible(run) if arguments.include_done or not todo.is_done]
    return "\n".join(_line(todo, run) for todo in shown) or "They have none that can be shown here."


class TodoId(Arguments):
    id: str


@tool("write", "complete a to-do")
def complete_todo(arguments: TodoId, run: "Run") -> Result:
    """Mark a to-do as done, or a decision as made."""
    todo = _find(arguments.id, run)
    todos.save(run.services.table, replace(todo, is_done=True))
    return Result("Marked as done.", note=todo.text)


@tool("write", "drop a to-do")
def drop_todo(arguments: TodoId, run: "Run") -> Result:
    """Delete a to-do or decision that no longer matters."""
    todo = _find(arguments.id, run)
    todos.delete(run.services.table, run.asker, todo.id)
    return Result("Dropped.", note=todo.text)


TOOLS = (add_todo, list_todos, complete_todo, drop_todo)


def _timezone(run: "Run") -> str:
    return run.task.opened.asker.timezone


def _visible(run: "Run") -> list[Todo]:
    return [todo for todo in todos.of(run.services.table, run.asker) if run.may_see(todo.audience)]


def _find(name: str, run: "Run") -> Todo:
    if (todo := next((each for each in _visible(run) if each.id == name), None)) is None:
        raise ToolFailed("They have no to-do with that id here.")
    return todo


def _line(todo: Todo, run: "Run") -> str:
    state = "done" if todo.is_done else "open"
    if todo.due and not todo.is_done:
        is_late = todo.due < run.services.clock.now()
        state = f"{'overdue since' if is_late else 'due'} {in_words(todo.due, _timezone(run))}"
    return f"{todo.id}: {todo.kind}, {state}: {todo.text}"
