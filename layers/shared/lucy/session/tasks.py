"""A task as its log entries tell it. Nothing about one is stored anywhere else."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from lucy.access import Access, is_others
from lucy.completion import Call, Completion
from lucy.conversation import (
    Click,
    JobResult,
    Json,
    Message,
    Request,
    ScheduledRun,
    Stop,
    Upload,
    Words,
    is_quiet,
    is_triggered,
    needs_a_task,
)
from lucy.pipeline.checklist import Part, checklist
from lucy.provenance import OTHERS, OURS, Origin, Provenance, merged, mixed
from lucy.question import Answer, Question
from lucy.session.records import (
    Asked,
    Closed,
    Compacted,
    Decided,
    Ended,
    Entry,
    Finished,
    Joined,
    Opened,
    Posted,
    Record,
    Started,
    Steered,
    Verdict,
)

R = TypeVar("R")

JOINS_A_CARD_SECONDS = 300
"""After a card has waited this long, a line at the top of the DM is a request of its own."""


@dataclass(frozen=True)
class Approval:
    shown: Json
    """What the card showed of the call."""
    by: str


@dataclass
class Task:
    """One request, from the moment a worker takes it until its reply is posted."""

    id: str
    opened: Opened
    entries: list[Entry] = field(default_factory=list)

    def all(self, kind: type[R]) -> list[R]:
        return [entry.record for entry in self.entries if isinstance(entry.record, kind)]

    def last(self, kind: type[R]) -> R | None:
        records = (entry.record for entry in reversed(self.entries))
        return next((record for record in records if isinstance(record, kind)), None)

    def latest(self, *kinds: type[Record]) -> Entry:
        """The newest entry of any of these kinds, or failing that the opening."""
        found = (entry for entry in reversed(self.entries) if isinstance(entry.record, kinds))
        return next(found, self.entries[0])

    @property
    def request(self) -> Request:
        return self.opened.message

    @property
    def messages(self) -> list[Request]:
        """The request and its follow-ups."""
        return [self.request, *(joined.message for joined in self.all(Joined))]

    @property
    def words(self) -> list[Words]:
        """Those of its messages that a person wrote."""
        return [message for message in self.messages if isinstance(message, Words)]

    @property
    def access(self) -> Access:
        """What it was opened with, and any account of its asker's that it has drawn on since."""
        is_personal = any(call.is_personal for call in self.calls.values())
        access = self.opened.access
        return replace(access, account=self.request.user) if is_personal else access

    @property
    def tier(self) -> str:
        return (self.last(Steered) or self.opened).tier

    @property
    def checklist(self) -> list[Part]:
        return checklist(step.text for step in self.all(Completion) if self.opened.may_have_parts)

    @property
    def calls(self) -> dict[str, Call]:
        return {call.id: call for step in self.all(Completion) for call in step.calls}

    @property
    def results(self) -> dict[str, Finished]:
        return {finished.call: finished for finished in self.all(Finished)}

    @property
    def unanswered(self) -> list[Call]:
        step, results = self.last(Completion), self.results
        return [call for call in step.calls if call.id not in results] if step else []

    @property
    def approved(self) -> dict[str, Approval]:
        by = {each.card: each.by for each in self.all(Decided) if each.verdict == "approved"}
        return {
            call: Approval(shown, by[card.card] or self.request.user)
            for card in self.all(Asked)
            if card.card in by
            for call, shown in zip(card.calls, card.shown, strict=True)
        }

    def has_started(self, write: Call) -> bool:
        return any(each.call == write.id and each.risk != "read" for each in self.all(Started))

    def _questions_on(self, call: Call) -> Iterator[Asked]:
        """The cards on which a call has stood since it was last started, newest first."""
        for record in (entry.record for entry in reversed(self.entries)):
            if isinstance(record, Started) and record.call == call.id:
                return
            if isinstance(record, Asked) and record.question and record.question.call == call.id:
                yield record

    def question_on(self, call: Call) -> Asked | None:
        return next(self._questions_on(call), None)

    def answered(self, call: Call) -> tuple[Question, Answer] | None:
        """The question and the answer with which a call that stood still is to go on.

        If an account had to be connected before an answer could be sent, it is that answer.
        """
        answers, found = {each.card: each.answer for each in self.all(Decided)}, None
        for asked in self._questions_on(call):
            if not (asked.question and (answer := answers.get(asked.card))) or asked.is_live:
                return None
            found = asked.question, answer
            if not asked.question.was_refused:
                break
        return found

    def take_back_start(self, call: str) -> None:
        """A call that was refused until the asker acts has done nothing, and is made anew."""
        starts = (
            e for e in self.entries if isinstance(e.record, Started) and e.record.call == call
        )
        self.entries.remove(max(starts, key=lambda entry: entry.seq))

    @property
    def uploads(self) -> list[Upload]:
        """The files that its calls and its jobs made."""
        of_jobs = [each.uploads for each in self.messages if isinstance(each, JobResult)]
        return [
            each for made in (*of_jobs, *(f.uploads for f in self.all(Finished))) for each in made
        ]

    @property
    def card(self) -> Asked | None:
        """The open card, if it waits for one."""
        record = self.latest(Asked, Decided, Ended).record
        return record if isinstance(record, Asked) else None

    @property
    def held(self) -> Asked | None:
        """The card that the asker's words have put on hold, if any."""
        return self._just("held")

    @property
    def agreed(self) -> Asked | None:
        """The card whose calls the asker has agreed to send to their approvers, until they are."""
        unshown = self._just("outdated")
        return unshown if unshown and unshown.is_referred else self._just("agreed")

    def _just(self, verdict: Verdict) -> Asked | None:
        record = self.latest(Asked, Decided, Ended).record
        is_so = isinstance(record, Decided) and record.verdict == verdict
        return self.last(Asked) if is_so else None

    @property
    def is_waiting(self) -> bool:
        """Whether it has a card, and nothing is left to do but wait for that."""
        card, last = self.card, self.latest(Asked, Posted).record
        if card is None or card.is_live:
            return False
        return isinstance(last, Posted) and last.key == card.card

    @property
    def posted(self) -> dict[str, str]:
        """The `ts` of each of its cards and progress messages, by key."""
        return {each.key: each.ts for each in self.all(Posted)}

    def is_for_it(self, message: Message) -> bool:
        """Whether a waiting message adds to this task, stops it or answers its card."""
        if isinstance(message, Click):
            # Any other click on a held card waits to see whether it stands.
            card = self.card or (self.held if message.kind == "cancel" else None)
            return card is not None and self._may_decide(message, card)
        if message.user != self.request.user:
            return False
        if isinstance(message, Stop):
            return (
                message.deletes in (self.id, self.request.account)
                if message.deletes
                else message.ts > self.id
            )
        if isinstance(message, ScheduledRun) or isinstance(self.request, ScheduledRun):
            return False
        if isinstance(message, Words) and message.edits:
            return any(each.ts == message.edits for each in self.messages)
        if not self.card:
            return not message.reply
        is_late = message.received > self.latest(Asked).at + JOINS_A_CARD_SECONDS
        is_elsewhere = message.thread != self.request.thread
        # A referred call runs with no further click of theirs, so it has to hear any objection.
        is_another_matter = is_late and is_elsewhere and not self.card.is_referred
        # Only the asker's own words hold a card, so a job's result waits.
        return isinstance(message, Words) and not (message.reply or is_another_matter)

    def _may_decide(self, click: Click, card: Asked) -> bool:
        if click.card != card.card:
            return False
        if click.user == self.request.user:
            return click.kind == "cancel" or not card.is_referred
        return card.is_referred and click.user in card.approvers

    def is_interrupted_by(self, message: Message) -> bool:
        """Whether it is a scheduled run whose owner has written since. No message can join one.

        A card that still needs the owner's own click holds the run back already.
        """
        if self.card and not self.card.is_referred:
            return False
        is_theirs = isinstance(message, Words) and message.user == self.request.user
        return isinstance(self.request, ScheduledRun) and is_theirs and needs_a_task(message)

    @property
    def provenance(self) -> Provenance:
        return merged(provenance_of(entry.record) for entry in self.entries)

    @property
    def was_refused(self) -> bool:
        return any(ended.outcome == "refused" for ended in self.all(Ended))

    @property
    def is_silent(self) -> bool:
        """Whether it posts nothing: a monitor's quiet or failed check that changed nothing."""
        ended = self.last(Ended)
        has_acted = self.last(Asked) or any(each.risk != "read" for each in self.all(Started))
        is_unremarkable = ended is not None and ended.outcome not in ("answered", "stopped")
        return is_quiet(self.request) and is_unremarkable and not has_acted

    @property
    def is_open(self) -> bool:
        return self.last(Closed) is None


def provenance_of(record: Record) -> Provenance:
    match record:
        case Opened() | Joined() | Finished():
            return record.provenance
        case Completion():
            return Provenance(record.origin)
        case Closed(sources=sources) | Asked(reply=sources):
            return Provenance(OURS, sources=sources)
    return Provenance(OURS)


def _is_kept_from(request: Request, earlier: Provenance) -> bool:
    """A scheduled run that is made of its owner's words is not shown others' from earlier on.

    Otherwise its own first result would put a card before each later run. Nor is a trigger's run,
    or each would pay to read all the events before it.
    """
    is_clean = is_triggered(request) or not is_others(request.provenance.origin, request.user)
    return (
        isinstance(request, ScheduledRun) and is_clean and is_others(earlier.origin, request.user)
    )


class Tasks(dict[str, Task]):
    """A thread's tasks by id, with the one last worked on at the end."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.boundary = (0, Compacted(shown_from=0, read_from=0, provenance=Provenance(OURS)))
        """The last compaction and its number."""
        self.withheld: dict[str, str] = {}
        """By call, the results that may not be stored, for as long as this worker has them."""
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        task = self.pop(entry.task, None)
        if isinstance(entry.record, Opened):
            task = Task(entry.task, entry.record)
        if isinstance(entry.record, Compacted):
            self.boundary = (entry.seq, entry.record)
            self._forget_before(entry.record.read_from)
        # Entries expire one by one. Those that outlive their task's opening mean nothing.
        if task is not None:
            match entry.record:
                case Asked(question=Question(was_refused=True, call=call)):
                    task.take_back_start(call)
            task.entries.append(entry)
            self[entry.task] = task

    def has_heard(self, ts: str) -> bool:
        return any(message.ts == ts for task in self.values() for message in task.messages)

    @property
    def provenance(self) -> Provenance:
        """That of all that the thread has put before the model, less a monitor's silent runs."""
        shown = (task.provenance for task in self.values() if not task.is_silent)
        return merged([self.boundary[1].provenance, *shown])

    def shown_to(self, request: Request) -> list[Task]:
        """The tasks that a request has in view, its own among them."""
        return [
            task
            for task in self.values()
            if task.id == request.ts or not _is_kept_from(request, task.provenance)
        ]

    def has_summary_in_view(self, of: Task) -> bool:
        compacted_at, compacted = self.boundary
        is_its_own = compacted_at > of.entries[0].seq
        return is_its_own or not _is_kept_from(of.request, compacted.provenance)

    def origin_of_input(self, of: Task) -> Origin:
        summary = self.boundary[1].provenance.origin if self.has_summary_in_view(of) else OURS
        shown = (task for task in self.shown_to(of.request) if task is of or not task.is_silent)
        return mixed([summary, *(task.provenance.origin for task in shown)])

    @property
    def others_since(self) -> float:
        """If its only others' words were carried over, when they came in. Otherwise 0."""
        entries = sorted((e for task in self.values() for e in task.entries), key=lambda e: e.seq)
        first, *rest = (e.record for e in entries if not isinstance(e.record, Completion))
        is_clean = merged(map(provenance_of, rest)).origin != OTHERS
        return first.others_since if isinstance(first, Opened) and is_clean else 0

    def account_in_view_of(self, user: str) -> str:
        """The person, if the thread holds anything of their own accounts. Otherwise ""."""
        drawn = [self.boundary[1].access, *(task.access for task in self.values())]
        return user if any(access.account == user for access in drawn) else ""

    @property
    def allowed(self) -> set[tuple[str, str]]:
        """Each person, with a tool that they have allowed in this thread."""
        clicks = ((t.request.user, each.allows) for t in self.values() for each in t.all(Decided))
        return {*self.boundary[1].allowed, *(click for click in clicks if click[1])}

    @property
    def uploaded(self) -> set[str]:
        """The ids of the files that she is known to have put in the thread."""
        return {upload.id for task in self.values() for upload in task.uploads}

    def _forget_before(self, seq: int) -> None:
        for task in list(self.values()):
            if task.entries[0].seq < seq:
                del self[task.id]

    @property
    def open(self) -> list[Task]:
        return [task for task in self.values() if task.is_open]
