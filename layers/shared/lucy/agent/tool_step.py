"""Running the calls of a step: reads side by side, writes one at a time, risky ones when asked."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError

from lucy import parallel
from lucy.agent import approvals, posts, questions
from lucy.agent.attachments import wanted_pictures
from lucy.agent.check_calls import REPEAT, Ready, check_call
from lucy.agent.run_tool import run_tool
from lucy.agent.shift import Shift, StopHeard, Waiter
from lucy.agent.write_log import note_writes
from lucy.budget import PAUSED
from lucy.clients.mcp_catalog import server_of
from lucy.conversation import NewFile, Upload, is_quiet
from lucy.pipeline.secrets import mask
from lucy.provenance import OURS, Provenance, url_hash
from lucy.question import Asks, Question
from lucy.services import Services
from lucy.session import urls
from lucy.session.records import CallOutcome, Ended, Finished, Started
from lucy.session.session import TaskLog
from lucy.session.writes import is_repeat
from lucy.store import controls, made_up_urls
from lucy.telemetry import log_failure
from lucy.tools.results import keep_result
from lucy.tools.tool import Result, ToolContext
from lucy.tools.toolbox import Toolbox, servers_for

RESULT_BYTES = 64 * 1024
WITHHELD = "[This result may not be kept. Call again if you need it.]"


class ToolStep:
    def __init__(
        self,
        services: Services,
        log: TaskLog,
        shift: Shift,
        waiter: Waiter,
        toolbox: Callable[[], Toolbox],
    ) -> None:
        self._services, self._log, self._shift, self._toolbox = services, log, shift, toolbox
        self._line = questions.OpenLine(services, log, shift.deadline)

        def meanwhile() -> None:
            self._line.attend()
            waiter.meanwhile()

        self._waiter = replace(waiter, meanwhile=meanwhile)
        self._context = ToolContext(
            services, log.session.tasks, log.task, shift.deadline, lambda name: toolbox().get(name)
        )

    def run_next(self) -> None:
        """Do the next thing only, so that the loop hears a stop before each write."""
        task, ready = self._log.task, []
        self._ready_accounts()
        for call in task.unanswered:
            checked = check_call(call, self._toolbox(), self._context)
            if isinstance(checked, Ready):
                ready.append(checked)
            else:
                self._finish(checked)
        # Listing the tools can take seconds, so the loop's last look at the inbox may be stale.
        is_paused = parallel.start(controls.is_paused, self._services.table)
        if not ready or self._log.unheard(is_writing=any(each.call.change for each in ready)):
            return
        first, now = ready[0], self._services.clock.now()
        risky = [each for each in ready if each.needs_a_card]
        if is_paused.result():
            self._log.append(Ended("stopped", PAUSED))
        elif not self._shift.has_room_for(max(map(_seconds, ready)), now):
            self._shift.end_early()
        elif reads := [each for each in ready if each.risk == "read"]:
            self._read(_side_by_side(reads))
        elif not first.is_approved and is_repeat(first.call, task, self._log.session.tasks, now):
            self._finish(Finished(first.call.id, "repeated", REPEAT, provenance=Provenance(OURS)))
        elif first in risky:
            approvals.ask(self._log, risky, self._context)
        else:
            self._write(first)

    def _ready_accounts(self) -> None:
        services, task = self._services, self._log.task
        usable = servers_for(task.request, task.opened.access, services.settings)
        named = (server_of(call.name, usable) for call in task.unanswered if call.is_personal)
        servers = {each.name: each for each in named if each and each.oauth}
        services.accounts.make_ready(task.request.user, servers.values())

    def fetch_withheld(self) -> None:
        """Get again the results that the log may not hold, for a task that another worker began."""
        task, withheld = self._log.task, self._log.session.tasks.withheld
        for call in (c for c, result in task.results.items() if result.is_withheld):
            if call not in withheld and (tool := self._toolbox().get(task.calls[call].name)):
                arguments = tool.check(task.calls[call].parsed() or {})
                _, result = run_tool(tool, arguments, self._context)
                withheld[call] = self._fit(result.text)

    def show_pictures(self) -> None:
        if shown := wanted_pictures(self._context):
            self._log.append(shown)

    def _read(self, reads: list[Ready]) -> None:
        calls = list(map(self._start, reads))
        running = {parallel.start(call): read for call, read in zip(calls, reads, strict=True)}
        asked: list[Question | None] = []
        try:
            while running:
                for future in self._waiter.first_done(running, stoppable=True):
                    asked.append(self._land(running.pop(future), future))
        except StopHeard:
            self._context.called_off.set()
            for read in running.values():
                if read.tool.abort:
                    read.tool.abort(read.arguments, self._context)
            raise
        # A task has one card at a time. Any other read that asked is made again afterwards.
        if question := next(filter(None, asked), None):
            questions.ask(self._services, self._log, question)

    def _write(self, write: Ready) -> None:
        # Before it is written anywhere from where it could come back.
        if write.tool.risk != "read":
            made_up_urls.note(
                self._services.table, urls.made_up_in(write.call, self._context.tasks)
            )
        # Not even a stop leaves a write running unwatched: its confirmation says how this ended.
        running = parallel.start(self._start(write))
        self._waiter.first_done([running], stoppable=False)
        if question := self._land(write, running):
            questions.ask(self._services, self._log, question)

    def _start(self, ready: Ready) -> Callable[[], tuple[CallOutcome, Result]]:
        """Log that a call starts, and return what runs it."""
        context = self._context.of_call(ready.call, partial(self._line.ask, ready.call.id))
        wording = self._services.phrases.value.get(ready.tool.name, ready.tool.wording)
        self._log.append(Started(ready.call.id, wording, ready.risk))
        try:
            note_writes(self._services.table, self._log.task, only=ready.call.id)
        except (BotoCoreError, ClientError) as error:  # It must not leave the write in doubt.
            log_failure("A write is left for its task's end to log", error)
        self._log.session.lease.check()  # Or the next worker has called it unknown, and asked.
        if ran := self._log.session.just_read.pop(
            (self._log.task.id, ready.call.fingerprint), None
        ):
            return lambda: ran
        return partial(run_tool, ready.tool, ready.arguments, context)

    def _land(self, ready: Ready, ran: Future[tuple[CallOutcome, Result]]) -> Question | None:
        """Log a call's result, or else return the question that it ended on."""
        try:
            outcome, result = ran.result()
        except Asks as asks:
            question = replace(asks.question, call=ready.call.id)
            if not questions.is_in_vain(self._log.task, question):
                return question
            outcome, result = "failed", Result(questions.IN_VAIN)
        self._record(ready, outcome, result)
        return None

    def _record(self, ready: Ready, outcome: CallOutcome, result: Result) -> None:
        """Upload what a call made, and log its result with where its words came from."""
        call, tasks = ready.call.id, self._log.session.tasks
        uploads = tuple(self._upload(call, file) for file in result.files)
        told = self._landed(ready, outcome, result) or "(Done, with no output.)"
        text = "\n".join([*map(str, uploads), told])
        # A person who approves a URL has supplied it.
        is_vouched_for = ready.is_approved and ready.tool.risk == "read"
        approved = map(url_hash, ready.tool.opens(ready.arguments)) if is_vouched_for else ()
        supplied = (*urls.supplied_by(result.supplied[:RESULT_BYTES], tasks), *approved)
        provenance = replace(result.provenance or Provenance(ready.tool.origin), urls=supplied)
        if is_withheld := ready.tool.is_withheld and outcome == "done":
            tasks.withheld[call], text = self._fit(text), WITHHELD
        finished = Finished(call, outcome, text, result.note, uploads, provenance, is_withheld)
        is_kept = is_quiet(self._context.request) and ready.tool.is_repeatable
        self._finish(replace(finished, digest=result.digest) if is_kept else finished)

    def _landed(self, ready: Ready, outcome: CallOutcome, result: Result) -> str:
        """A result as the model is shown it. One that would be cut is kept whole as a file."""
        text = result.text
        if outcome != "done" or ready.tool.is_withheld or _size(text) <= RESULT_BYTES:
            return text
        try:
            return keep_result(self._context, f"result-{self._log.session.seq}", result)
        except (BotoCoreError, ClientError) as error:  # The call's outcome must still be logged.
            log_failure("Could not keep a large result", error)
            return text

    def _upload(self, call: str, file: NewFile) -> Upload:
        log, post = self._log, posts.named(self._log, f"file/{call}/{file.name}")
        return self._services.delivery.upload(post, file, log.fence, log.session.tasks.uploaded)

    def _finish(self, finished: Finished) -> None:
        self._log.append(replace(finished, text=self._fit(finished.text)))

    def _fit(self, result: str) -> str:
        # Masked before the cut, which could otherwise leave half of a secret unrecognised.
        text = mask(result[: 2 * RESULT_BYTES], self._services.settings.secrets)
        encoded = text.encode(errors="replace")
        if len(encoded) <= RESULT_BYTES and len(result) <= 2 * RESULT_BYTES:
            return text
        mark = f"\n[cut: the result had {len(result):,} characters]"
        return encoded[: RESULT_BYTES - len(mark)].decode(errors="ignore") + mark


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _side_by_side(reads: list[Ready]) -> list[Ready]:
    """The reads that may run now. The others wait for the next round."""
    waiting = [each.call.id for each in reads if each.tool.is_one_at_a_time][1:]
    return [each for each in reads if each.call.id not in waiting][: parallel.MOST_AT_ONCE]


def _seconds(ready: Ready) -> float:
    return ready.tool.seconds(ready.arguments) if ready.tool.seconds else 0
