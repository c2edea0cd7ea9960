"""The model's input, read from the log.

Each request extends the one before it, and every call has its result, whatever was interrupted.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from lucy.access import Access
from lucy.completion import Call, Completion
from lucy.conversation import JobResult, Request, ScheduledRun, Words, is_triggered
from lucy.dialogue import Guidance, Part, Returned, Said, Step
from lucy.pipeline.addressing import own_words
from lucy.pipeline.output.hidden import writes_a_call
from lucy.pipeline.prompt import prompt_file
from lucy.provenance import Quote
from lucy.session.answer import answer_of
from lucy.session.erased import Erasures
from lucy.session.receipt import receipt
from lucy.session.records import (
    UNKNOWN,
    Attachments,
    Closed,
    Compacted,
    Ended,
    Entry,
    Joined,
    Opened,
    Reminded,
    Shown,
    Steered,
    Unseen,
)
from lucy.session.tasks import Task, Tasks
from lucy.slack.text import plain
from lucy.text.data import as_data

MOST_IMAGES = 12
"""The most images in one request to the model. The oldest are dropped first."""
DELETED = "[This message has been deleted.]"
NOT_HERE = "[The reply went to the asker's DM.]"
LEFT_OUT = "The details are left out, since something in view has been deleted."


@dataclass(frozen=True)
class Transcript:
    tasks: Tasks
    current: Task
    boundary: tuple[int, Compacted]
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Results to show in place of their stand-ins. Nothing that is stored may be made of them."""
    is_for_everyone: bool = False
    """Whether to leave out what came from the asker's own accounts."""

    @classmethod
    def of(cls, tasks: Tasks, current: Task) -> "Transcript":
        return cls(tasks, current, tasks.boundary)

    def parts(self) -> list[Part]:
        """All that follows the system prompt."""
        _, compacted = self.boundary
        opening: list[Part] = [*_guidance(compacted.instructions)]
        is_erased = self._erased.has_any(compacted.provenance.sources)
        is_in_view = self.tasks.has_summary_in_view(self.current) and self._may_see(
            compacted.access
        )
        if compacted.summary and is_in_view and not is_erased:
            opening.append(Said(as_data("a summary of what came before", compacted.summary)))
        return opening + [p for t in self._in_order for e in t.entries for p in self._told(t, e)]

    def has_images(self) -> bool:
        return any(isinstance(part, Said) and part.images for part in self.parts())

    def _told(self, task: Task, entry: Entry) -> Iterator[Part]:
        _, compacted = self.boundary
        record = entry.record
        is_shown = self._is_shown(task, entry)
        is_whole = is_shown and self._may_see_the_work_of(task)
        match record:
            case Opened():
                yield from self._opening(task, record, entry, is_shown=is_shown, is_whole=is_whole)
            case Joined(message, attachments, tone) if is_shown or task is self.current:
                yield from _guidance(tone, _occasion(message))
                yield self._message(task, message, attachments, entry)
            case Ended(outcome="refused") if entry.seq >= compacted.shown_from:
                yield Said(as_data("a request that failed and is left out", plain(receipt(task))))
            case Ended(reply=reply) if is_shown and reply:
                yield self._reply(task, record, entry)
            case Completion(calls=calls) if is_whole and self._erased.covers(entry):
                yield from _blanked(task, calls)
            case _ if is_whole and not self._erased.covers(entry):
                yield from self._work(task, entry)

    def _reply(self, task: Task, ended: Ended, entry: Entry) -> Step:
        closed = task.last(Closed) or Closed()
        if self._erased.has_any(closed.sources):
            return Step(DELETED)
        if not self._may_see(task.access):  # Then only what the thread itself shows.
            return Step(NOT_HERE if closed.was_moved or closed.refusal else plain(ended.reply))
        is_whole = self._may_see_the_work_of(task) and not self._erased.covers(entry)
        return _as_written(task, ended, is_whole=is_whole)

    def _work(self, task: Task, entry: Entry) -> Iterator[Part]:
        """What lies between a request and its reply."""
        match entry.record:
            case Shown(attachments):
                yield self._with(attachments, entry, "What read_file opened:")
            case Completion(text, calls=calls, reasoning=reasoning) if calls:
                yield Step(text, tuple(map(_call, calls)), reasoning)
                yield from (self._result(task, call, entry) for call in calls)
            case Completion(text) if writes_a_call(text):
                yield Guidance(prompt_file("nudges/written_call"))
            case Steered(trouble=trouble) if trouble:
                yield from _nudge("replan", trouble)
            case Reminded(links=links) if links:
                yield from _nudge("links", "\n".join(links))
            case Reminded(parts):
                yield from _nudge("unfinished", parts)

    def _opening(
        self, task: Task, opened: Opened, entry: Entry, *, is_shown: bool, is_whole: bool
    ) -> Iterator[Part]:
        if entry.seq > self.boundary[0]:
            yield from _guidance(opened.instructions)
        # The task at hand may be relying on knowledge that an earlier one brought in.
        if not task.was_refused and self._may_see(opened.access):
            yield from _guidance(opened.knowledge)
        if not (is_shown or task is self.current):
            return
        whole = self._context(opened) if is_whole else ""
        if (context := self._clipped(whole, entry)) != whole:
            context = as_data("context", context)  # The cut took its closing tag.
        if opened.may_have_parts:
            yield Guidance(prompt_file("nudges/checklist"))
        held_back = prompt_file("nudges/outside") if opened.has_outsiders else ""
        yield from _guidance(opened.tone if is_whole else "", _occasion(opened.message), held_back)
        if is_whole or task is self.current:
            yield from self._surroundings(task)
        # Next to the request, a small model takes the date for part of it. Away from the request,
        # it overlooks the context.
        yield Said(_introduction(opened))
        yield self._message(task, opened.message, opened.attachments, entry, context)

    def _surroundings(self, task: Task) -> Iterator[Part]:
        """Where a task is, as far as that differs from the task before it in view."""
        opened, earlier = task.opened, self._before.get(task.id)
        if opened.place and not (earlier and earlier.place == opened.place):
            yield Said(as_data("where you are", opened.place))
        if opened.standing_instructions != (earlier.standing_instructions if earlier else ""):
            yield Guidance(prompt_file("nudges/standing"))
            yield Said(as_data("standing instructions", opened.standing_instructions or "None."))

    @cached_property
    def _in_order(self) -> list[Task]:
        """A task that waited for approval while others ran comes last again."""
        tasks = self.tasks.shown_to(self.current.request)
        return sorted(tasks, key=lambda task: task is self.current)

    @cached_property
    def _before(self) -> dict[str, Opened]:
        """By task, the opening that the model is shown before its own."""
        shown = (
            task
            for task in self._in_order
            if task is self.current
            or (self._is_shown(task, task.entries[0]) and self._may_see_the_work_of(task))
        )
        return {later.id: earlier.opened for earlier, later in pairwise(shown)}

    def _is_shown(self, task: Task, entry: Entry) -> bool:
        # Sent again, what the model refused would fail every later request of the thread.
        is_left_out = task.was_refused or task.is_silent
        return entry.seq >= self.boundary[1].shown_from and not is_left_out

    def _context(self, opened: Opened) -> str:
        is_new_dm = opened.message.is_dm and opened.message.is_top_level
        about = "earlier in this DM" if is_new_dm else "this thread"
        heard = self._block("the events" if is_triggered(opened.message) else about, opened.heard)
        notes = self._block("saved notes that may bear on this", opened.notes)
        rest = "" if self._erased.has_any(opened.provenance.sources) else opened.context
        return "\n".join(filter(None, (heard, rest, notes)))

    def _block(self, about: str, quotes: Iterable[Quote]) -> str:
        kept = [each.text for each in quotes if each.source not in self._erased.sources]
        return as_data(about, "\n".join(kept)) if kept else ""

    def _message(
        self, task: Task, said: Request, files: Attachments, entry: Entry, context: str = ""
    ) -> Said:
        if isinstance(said, JobResult) and not self._may_see(task.access):  # It is work, too.
            return Said("[A command has ended.]")
        if self._erased.has_any(said.provenance.sources):
            gone = f"[A command has ended. {LEFT_OUT}]" if isinstance(said, JobResult) else DELETED
            return Said(_paragraphs(context, gone))
        return self._with(files, entry, _paragraphs(context, _said(said)))

    def _with(self, attachments: Attachments, entry: Entry, words: str) -> Said:
        """A message, and the files that came with it."""
        is_shown = entry.seq >= self.boundary[1].shown_from
        text = attachments.text and self._clipped(attachments.text, entry)
        if text and not is_shown:
            text = "[cut to fit. read_file opens them again]"
        absence = self._why_no_images(entry) if attachments.images else ""
        labels = (f"[image: {image.name}, {absence or 'below'}]" for image in attachments.images)
        files = _paragraphs(text, *labels)
        whole = f"{words}\n\n{as_data('the attached files', files)}" if files else words
        return Said(whole, () if absence else attachments.images)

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
    def _erased(self) -> Erasures:
        return Erasures.of(self.tasks)

    @cached_property
    def _entries(self) -> list[Entry]:
        return [entry for task in self.tasks.values() for entry in task.entries]

    def _result(self, task: Task, call: Call, step: Entry) -> Returned:
        if finished := task.results.get(call.id):
            text = self._clipped(self.withheld.get(call.id, finished.text), step)
        elif task.has_started(call):
            text = UNKNOWN
        else:
            text = (
                "Not run yet: it waits for approval." if task.card else "Not run: the task ended."
            )
        return Returned(call.id, text)

    def _clipped(self, text: str, entry: Entry) -> str:
        compacted_at, compacted = self.boundary
        if compacted.clip is None or entry.seq > compacted_at or len(text) <= compacted.clip:
            return text
        return f"{text[: compacted.clip]}\n[cut to fit]"

    def _may_see_the_work_of(self, task: Task) -> bool:
        """Otherwise only its request and its reply are shown."""
        is_private = task is not self.current and any(c.is_private for c in task.calls.values())
        return self._may_see(task.access) and not is_private

    def _may_see(self, access: Access) -> bool:
        return self._access.covers(access)

    @cached_property
    def _access(self) -> Access:
        access = self.current.access
        return replace(access, account="") if self.is_for_everyone else access


def _as_written(task: Task, ended: Ended, *, is_whole: bool) -> Step:
    """The task's reply, as a step. An answer that a follow-up overtook was never sent."""
    if ended.outcome != "answered":
        return Step(plain(ended.reply))
    last = task.all(Completion)[-1]
    if is_whole and last.text.strip():
        return Step(last.text, reasoning=last.reasoning)
    return Step(answer_of(task) or plain(ended.reply))


def _blanked(task: Task, calls: tuple[Call, ...]) -> Iterator[Part]:
    """A step that may repeat something deleted. What it called, and how that went, must stay."""
    if calls:
        yield Step("", tuple(_call(replace(call, arguments="{}")) for call in calls))
    for call in calls:
        outcome = task.results[call.id].outcome if call.id in task.results else "no result"
        yield Returned(call.id, f"Outcome: {outcome}. {LEFT_OUT}")


def _call(call: Call) -> Call:
    """The call made well-formed, since some providers refuse their own model's malformed call."""
    call = call.as_written()
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:64] or "unnamed"
    return Call(call.id, name, call.arguments if call.parsed() else "{}")


def _occasion(request: Request) -> str:
    """Guidance that explains a request which no person has just written."""
    match request:
        case JobResult():
            return prompt_file("nudges/observation")
        case Words(edits=edits) if edits:
            return prompt_file("nudges/edit")
        case ScheduledRun(events=events) if events:
            return prompt_file("nudges/trigger")
        case ScheduledRun():
            return prompt_file("nudges/monitor" if request.is_quiet else "nudges/routine")
    return ""


def _introduction(opened: Opened) -> str:
    clock = f". Local time: {opened.time}" if opened.time else ""
    title = f", {opened.asker.title}" if opened.asker.title else ""
    return as_data("sender", f"{opened.asker.name} (<@{opened.asker.id}>){title}{clock}")


def _said(request: Request) -> str:
    if isinstance(request, JobResult):
        return as_data("the output", request.output)
    words = plain(own_words(request)) or "(no text)"
    if isinstance(request, Words) and request.attached:
        return f"{words}\n{as_data('attached to that message', request.attached)}"
    return words


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _guidance(*texts: str) -> Iterator[Guidance]:
    return (Guidance(text) for text in texts if text)


def _nudge(name: str, detail: str) -> tuple[Part, Part]:
    return Guidance(prompt_file(f"nudges/{name}")), Said(as_data("the details", detail))


def as_text(parts: Iterable[Part], most_each: int) -> str:
    """A conversation for the utility model to read about, not to carry on."""
    roles = {Said: "user", Step: "assistant", Returned: "tool"}
    lines = []
    for part in parts:
        calls = part.calls if isinstance(part, Step) else ()
        texts = [part.text, *(f"{call.name}({call.arguments})" for call in calls)]
        if role := roles.get(type(part)):
            lines += [f"{role}: {text[:most_each]}" for text in texts if text]
    return "\n".join(lines)
