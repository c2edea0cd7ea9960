"""The model's input, read from the log. Each request extends the one before it."""

from collections.abc import Iterable, Iterator

from lucy.completion import Completion
from lucy.conversation import Json, Message, Person
from lucy.pipeline.addressing import own_words
from lucy.pipeline.prompt import as_data
from lucy.slack.text import plain
from lucy.store.records import Ended, Opened
from lucy.store.tasks import Task


def transcript(system_prompt: str, tasks: Iterable[Task]) -> list[Json]:
    messages = [{"role": "system", "content": system_prompt}]
    return messages + [message for task in tasks for message in _told(task)]


def _told(task: Task) -> Iterator[Json]:
    for entry in task.entries:
        match entry.record:
            case Opened() as opened:
                if opened.instructions:
                    yield {"role": "system", "content": opened.instructions}
                yield _user(opened.context, _said(opened.asker, opened.message))
            case Completion() as completion if completion.text:
                details = list(completion.reasoning_details)
                kept = {"reasoning_details": details} if details else {}
                yield {"role": "assistant", "content": completion.text, **kept}
            case Ended(outcome, reply) if outcome != "answered":
                yield {"role": "assistant", "content": plain(reply)}


def _said(person: Person, message: Message) -> str:
    words = plain(own_words(message)) or "(no text)"
    attached = message.attached and as_data("attached to that message", message.attached)
    return f"{person.name} (<@{person.id}>): {words}\n{attached}".rstrip()


def _user(*parts: str) -> Json:
    return {"role": "user", "content": "\n\n".join(filter(None, parts))}
