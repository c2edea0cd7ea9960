"""The model's input, read from the log.

Each request extends the one before it, and every call has its result, whatever was interrupted.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lucy.agent.reports import receipt
from lucy.agent.vetting import UNKNOWN
from lucy.completion import Call, Completion
from lucy.conversation import Json, Message, Person
from lucy.pipeline.addressing import own_words
from lucy.pipeline.checklist import checklist, numbered
from lucy.pipeline.prompt import as_data, prompt_file
from lucy.slack.text import plain
from lucy.store.records import (
    Attachments,
    Compacted,
    Ended,
    Entry,
    Joined,
    Opened,
    Reminded,
    Shown,
    Started,
    Steered,
    Unseen,
)
from lucy.store.tasks import Task, Tasks

MOST_IMAGES = 12
"""In one request. The oldest go first."""


@dataclass(frozen=True)
class Transcript:
    tasks: Tasks
    current: Task
    boundary: tuple[int, Compacted]

    def messages(self) -> list[Json]:
        """All that follows the system prompt."""
        _, compacted = self.boundary
        opening = [_system(compacted.instructions)] if compacted.instructions else []
        if compacted.summary and self._is_within_reach(compacted.reach):
            opening.append(_user(as_data("a summary of what came before", compacted.summary)))
        # A task that waited for approval while others ran comes last again.
        tasks = sorted(self.tasks.values(), key=lambda task: task is self.current)
        return opening + [m for task in tasks for e in task.entries for m in self._told(task, e)]

    def has_images(self) -> bool:
        return any(isinstance(message["content"], list) for message in self.messages())

    def _told(self, task: Task, entry: Entry) -> Iterator[Json]:
        _, compacted = self.boundary
        record = entry.record
        # Sent again, what the model refused would fail every later request of the thread.
        is_shown = entry.seq >= compacted.shown_from and not (task.was_refused or task.is_silent)
        is_whole = is_shown and self._is_within_reach(task.opened.reach)
        match record:
            case Opened():
                yield from self._opening(task, record, entry, is_shown=is_shown, is_whole=is_whole)
            case Joined(message, attachments, tone) if is_shown or task is self.current:
                yield self._with(attachments, entry, tone, _said(task.opened.asker, message))
            case Shown(attachments) if is_whole:
                yield self._with(attachments, entry, "What read_file opened:")
            case Completion(calls=calls) if calls and is_whole:
                yield _assistant(record)
                yield from (self._result(task, call, entry) for call in calls)
            case Steered(trouble=trouble) if trouble and is_whole:
                yield _user(_nudge("replan", trouble))
            case Reminded(parts) if is_whole:
                yield _user(_nudge("unfinished", parts))
            # An answer counts once it is the reply. One that a follow-up overtook was never sent.
            case Ended(outcome="refused") if entry.seq >= compacted.shown_from:
                yield _user(as_data("a request that failed and is left out", plain(receipt(task))))
            case Ended(outcome="answered") if is_shown:
                yield _assistant(task.all(Completion)[-1], has_reasoning=is_whole)
            case Ended(reply=reply) if is_shown and reply:
                yield {"role": "assistant", "content": plain(reply)}

    def _opening(
        self, task: Task, opened: Opened, entry: Entry, *, is_shown: bool, is_whole: bool
    ) -> Iterator[Json]:
        if opened.instructions and entry.seq > self.boundary[0]:
            yield _system(opened.instructions)
        # The task at hand may be relying on knowledge that an earlier one brought in.
        if opened.knowledge and not task.was_refused and self._is_within_reach(opened.reach):
            yield _system(opened.knowledge)
        if is_shown or task is self.current:
            context = self._clipped(opened.context, entry) if is_whole else ""
            if context not in (opened.context, ""):
                context = as_data("context", context)  # The cut took its closing tag.
            parts = opened.parts and _nudge("checklist", numbered(checklist(opened.parts)))
            said = _said(opened.asker, opened.message)
            yield self._with(
                opened.attachments, entry, context, parts or "", opened.tone * is_whole, said
            )

    def _with(self, attachments: Attachments, entry: Entry, *parts: str) -> Json:
        """A user message, and the files that came with it."""
        is_shown = entry.seq >= self.boundary[1].shown_from
        text = attachments.text and self._clipped(attachments.text, entry)
        if text and not is_shown:
            text = "[cut to fit. read_file opens them again]"
        absence = self._why_no_images(entry) if attachments.images else ""
        labels = (f"[image: {image.name}, {absence or 'below'}]" for image in attachments.images)
        files = "\n\n".join(filter(None, (text, *labels)))
        message = _user(*parts, files and as_data("the attached files", files))
        if absence or not attachments.images:
            return message
        images = ({"type": "image_url", "image_url": {"url": i.url}} for i in attachments.images)
        return message | {"content": [{"type": "text", "text": message["content"]}, *images]}

    def _why_no_images(self, entry: Entry) -> str:
        later = [each.record for each in self._entries if each.seq > entry.seq]
        if any(isinstance(record, Unseen) for record in later):
            return "which you cannot see, so do not guess what it shows"
        since = (r for r in (entry.record, *later) if isinstance(r, Opened | Joined | Shown))
        count = sum(len(record.attachments.images) for record in since)
        if entry.seq < self.boundary[0] or count > MOST_IMAGES:
            return "no longer shown. read_file shows it again"
        return ""

    @cached_property
    def _entries(self) -> list[Entry]:
        return [entry for task in self.tasks.values() for entry in task.entries]

    def _result(self, task: Task, call: Call, step: Entry) -> Json:
        if finished := task.results.get(call.id):
            text = self._clipped(finished.text, step)
        elif any(each.call == call.id and each.risk != "read" for each in task.all(Started)):
            text = UNKNOWN
        else:
            text = (
                "Not run yet: it waits for approval." if task.card else "Not run: the task ended."
            )
        return {"role": "tool", "tool_call_id": call.id, "content": text}

    def _clipped(self, text: str, entry: Entry) -> str:
        compacted_at, compacted = self.boundary
        if compacted.clip is None or entry.seq > compacted_at or len(text) <= compacted.clip:
            return text
        return f"{text[: compacted.clip]}\n[cut to fit]"

    def _is_within_reach(self, reach: tuple[str, ...]) -> bool:
        return set(reach) <= set(self.current.opened.reach)


def _assistant(completion: Completion, *, has_reasoning: bool = True) -> Json:
    message: Json = {"role": "assistant", "content": completion.text or None}
    if completion.calls:
        message["tool_calls"] = list(map(_call, completion.calls))
    if completion.reasoning_details and has_reasoning:
        message["reasoning_details"] = list(completion.reasoning_details)
    return message


def _call(call: Call) -> Json:
    """Some providers refuse a history that holds their own model's malformed call."""
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:64] or "unnamed"
    function = {"name": name, "arguments": call.arguments if call.parsed() else "{}"}
    return {"id": call.id, "type": "function", "function": function}


def _said(person: Person, message: Message) -> str:
    if message.observation:
        return _nudge("observation", message.observation)
    words = plain(own_words(message)) or "(no text)"
    attached = message.attached and as_data("attached to that message", message.attached)
    return f"{person.name} (<@{person.id}>): {words}\n{attached}".rstrip()


def _nudge(name: str, detail: str) -> str:
    return f"{prompt_file(f'nudges/{name}')}\n{as_data('the details', detail)}"


def _system(text: str) -> Json:
    return {"role": "system", "content": text}


def _user(*parts: str) -> Json:
    return {"role": "user", "content": "\n\n".join(filter(None, parts))}


def as_text(messages: list[Json], most_each: int) -> str:
    """A conversation for the utility model to read about, not to carry on."""
    lines = []
    for message in messages:
        calls = [call["function"] for call in message.get("tool_calls", ())]
        content = message["content"]
        words = content[0]["text"] if isinstance(content, list) else content
        parts = [words, *(f"{call['name']}({call['arguments']})" for call in calls)]
        if message["role"] != "system":
            lines += [f"{message['role']}: {part[:most_each]}" for part in parts if part]
    return "\n".join(lines)
