"""Running the calls of a step: reads side by side, writes one at a time, risky ones when asked."""

from collections.abc import Callable
from dataclasses import replace

from lucy import parallel
from lucy.agent import approvals, posts
from lucy.agent.check_calls import REPEAT, Ready, check_call
from lucy.agent.outage import is_outage
from lucy.agent.shift import Shift, Waiter
from lucy.conversation import NewFile
from lucy.pipeline.secrets import mask
from lucy.services import Services
from lucy.session.records import UNKNOWN, Finished, Started
from lucy.session.session import TaskLog
from lucy.session.writes import is_repeat
from lucy.telemetry import log_failure
from lucy.tools.tool import OutcomeUnknown, Result, ToolContext, ToolFailed
from lucy.tools.toolbox import Toolbox

RESULT_BYTES = 64 * 1024


class ToolStep:
    def __init__(
        self,
        services: Services,
        log: TaskLog,
        shift: Shift,
        waiter: Waiter,
        toolbox: Callable[[], Toolbox],
    ) -> None:
        self._services, self._log, self._shift, self._waiter = services, log, shift, waiter
        self._toolbox = toolbox
        self._context = ToolContext(services, log.session.tasks, log.task, shift.deadline)

    def run_next(self) -> None:
        """Do the next thing only, so that the loop hears a stop before each write."""
        task, ready = self._log.task, []
        for call in task.unanswered:
            checked = check_call(call, self._toolbox(), self._context)
            if isinstance(checked, Ready):
                ready.append(checked)
            else:
                self._finish(checked)
        # Listing the tools can take seconds, so the loop's last look at the inbox may be stale.
        if not ready or self._log.unheard():
            return
        first, now = ready[0], self._services.clock.now()
        risky = [each for each in ready if each.risk == "approve" and not each.is_approved]
        if not self._shift.has_room_for(max(map(_seconds, ready)), now):
            self._shift.end_early()
        elif reads := [each for each in ready if each.risk == "read"]:
            self._read(reads[: parallel.MOST_AT_ONCE])
        elif not first.is_approved and is_repeat(first.call, task, self._log.session.tasks, now):
            self._finish(Finished(first.call.id, "repeated", REPEAT))
        elif first in risky:
            approvals.ask(self._services, self._log, risky)
        else:
            self._write(first)

    def _read(self, reads: list[Ready]) -> None:
        for read in reads:
            self._start(read)
        running = {parallel.start(_attempt, read, self._context) for read in reads}
        while running:
            for future in self._waiter.first_done(running, stoppable=True):
                running.remove(future)
                self._finish(self._upload(*future.result()))

    def _write(self, write: Ready) -> None:
        self._start(write)
        # Not even a stop leaves a write running unwatched: its confirmation says how this ended.
        running = parallel.start(_attempt, write, self._context)
        self._waiter.first_done([running], stoppable=False)
        self._finish(self._upload(*running.result()))

    def _start(self, ready: Ready) -> None:
        wording = self._services.phrases.value.get(ready.tool.name, ready.tool.wording)
        self._log.append(Started(ready.call.id, wording, ready.risk, ready.tool.reads_outsiders))

    def _upload(self, finished: Finished, files: tuple[NewFile, ...]) -> Finished:
        """Upload what a tool made, and add to its result how that went."""
        log, uploads = self._log, []
        for file in files:
            post, known = (
                posts.named(log, f"file/{finished.call}/{file.name}"),
                log.session.tasks.uploaded,
            )
            uploads.append(self._services.delivery.upload(post, file, log.fence, known))
        text = "\n".join([*map(str, uploads), finished.text])
        return replace(finished, text=text, uploads=tuple(uploads))

    def _finish(self, finished: Finished) -> None:
        # Masked before the cut, which could otherwise leave half of a secret unrecognised.
        text = mask(finished.text[: 2 * RESULT_BYTES], self._services.settings.secrets)
        encoded = text.encode(errors="replace")
        if len(encoded) > RESULT_BYTES or len(finished.text) > 2 * RESULT_BYTES:
            mark = f"\n[cut: the result had {len(finished.text):,} characters]"
            text = encoded[: RESULT_BYTES - len(mark)].decode(errors="ignore") + mark
        self._log.append(replace(finished, text=text))


def _seconds(ready: Ready) -> float:
    return ready.tool.seconds(ready.arguments) if ready.tool.seconds else 0


def _attempt(ready: Ready, context: ToolContext) -> tuple[Finished, tuple[NewFile, ...]]:
    call = ready.call.id
    try:
        result = ready.tool.run(ready.arguments, context)
    except ToolFailed as error:
        return Finished(call, "failed", f"Failed: {error}"), ()
    except Exception as error:  # No tool may take its thread down.
        if ready.tool.is_resumable and is_outage(error):
            raise
        log_failure(f"Tool {ready.tool.name} broke off", error)
        why = str(error) if isinstance(error, OutcomeUnknown) else "The tool broke off."
        if ready.risk == "read":
            return Finished(call, "failed", f"Failed: {why}"), ()
        return Finished(call, "unknown", f"{UNKNOWN} {why}"), ()
    result = Result(result) if isinstance(result, str) else result
    if result.is_error and ready.risk == "read":
        return Finished(call, "failed", f"Failed: {result.text}"), ()
    if result.is_error:
        return Finished(call, "erred", f"Error: {result.text}"), ()
    text = result.text or "(Done, with no output.)"
    return Finished(call, "done", text, result.note), result.files
