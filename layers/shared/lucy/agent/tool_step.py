"""Running the calls of a step: reads side by side, writes one at a time, risky ones when asked."""

from dataclasses import replace
from functools import partial

from lucy import parallel
from lucy.agent import approvals
from lucy.agent.check_calls import REPEAT, Ready, vet
from lucy.agent.shift import Run
from lucy.conversation import NewFile
from lucy.pipeline.actions import keeps_the_verbs
from lucy.pipeline.secrets import mask
from lucy.session.records import UNKNOWN, Finished, Started
from lucy.slack.cards import Proposal
from lucy.slack.client import SlackFailed
from lucy.store import windows
from lucy.telemetry import log_failure
from lucy.tools.tool import OutcomeUnknown, Result, Tool, ToolFailed

RESULT_BYTES = 64 * 1024


def act(run: Run) -> None:
    """Do the next thing only, so that the loop hears a stop before each write."""
    ready = []
    for call in run.task.unanswered:
        vetted = vet(call, run)
        if isinstance(vetted, Ready):
            ready.append(vetted)
        else:
            _finish(run, vetted)
    # Listing the tools can take seconds, so the loop's last look at the inbox may be stale.
    if not ready or run.mail():
        return
    approved = run.task.approved
    risky = [each for each in ready if each.risk == "approve" and each.call.id not in approved]
    if not run.shift.has_room_for(max(map(_seconds, ready)), run.services.clock.now()):
        run.shift.end_early()
    elif reads := [each for each in ready if each.risk == "read"]:
        _read(run, reads[: parallel.MOST_AT_ONCE])
    elif risky and risky[0] is ready[0]:
        approvals.ask(
            run, {r.call.id: Proposal(_card_wording(run, r.tool), r.shown) for r in risky}
        )
    else:
        _write(run, ready[0])


def _seconds(ready: Ready) -> float:
    return ready.tool.seconds(ready.arguments) if ready.tool.seconds else 0


def _start(run: Run, ready: Ready) -> None:
    tool = ready.tool
    run.record(Started(ready.call.id, _wording(run, tool), ready.risk, tool.reads_outsiders))


def _wording(run: Run, tool: Tool) -> str:
    return run.services.phrases.value.get(tool.name, tool.wording)


def _card_wording(run: Run, tool: Tool) -> str:
    wording = _wording(run, tool)
    return wording if keeps_the_verbs(wording, tool.wording) else tool.wording


def _read(run: Run, reads: list[Ready]) -> None:
    for read in reads:
        _start(run, read)
    running = {parallel.start(_attempt, run, read) for read in reads}
    while running:
        for future in run.first_done(running, stoppable=True):
            running.remove(future)
            _finish(run, _with_uploads(run, *future.result()))


def _write(run: Run, write: Ready) -> None:
    call, window = write.call, (run.services.table, run.session.thread, write.call.fingerprint)
    if not windows.claim(*window, call.id):
        _finish(run, Finished(call.id, "skipped", REPEAT))
        return
    _start(run, write)
    # Not even a stop leaves a write running unwatched: its confirmation says how this ended.
    [future] = run.first_done([parallel.start(_attempt, run, write)], stoppable=False)
    finished = _with_uploads(run, *future.result())
    _finish(run, finished)
    if finished.outcome == "failed":
        windows.release(*window)
    else:
        windows.claim(*window, call.id)


def _attempt(run: Run, ready: Ready) -> tuple[Finished, tuple[NewFile, ...]]:
    call = ready.call.id
    try:
        result = ready.tool.run(ready.arguments, run.context)
    except ToolFailed as error:
        return Finished(call, "failed", f"Failed: {error}"), ()
    except Exception as error:  # noqa: BLE001  No tool may take its thread down.
        log_failure(f"Tool {ready.tool.name} broke off", error)
        why = str(error) if isinstance(error, OutcomeUnknown) else "The tool broke off."
        if ready.risk == "read":
            return Finished(call, "failed", f"Failed: {why}"), ()
        return Finished(call, "unknown", f"{UNKNOWN} {why}"), ()
    result = Result(result) if isinstance(result, str) else result
    text = result.text or "(Done, with no output.)"
    return Finished(call, "done", text, result.note), result.files


def _with_uploads(run: Run, finished: Finished, files: tuple[NewFile, ...]) -> Finished:
    """Upload what a tool made, and tell the model truly how that went."""
    notes, fence = [], partial(run.session.fence, run.task)
    for file in files:
        post = run.posts.named(f"file/{finished.call}/{file.name}")
        try:
            run.services.delivery.upload(post, file, fence)
            notes.append(f"[{file.name} is now in the thread]")
        except SlackFailed as error:
            notes.append(f"[{file.name} could not be uploaded: {error.code}]")
    return replace(finished, text="\n".join([*notes, finished.text]))


def _finish(run: Run, finished: Finished) -> None:
    # Masked before the cut, which could otherwise leave half of a secret unrecognised.
    text = mask(finished.text[: 2 * RESULT_BYTES], run.settings.secrets)
    encoded = text.encode(errors="replace")
    if len(encoded) > RESULT_BYTES or len(finished.text) > 2 * RESULT_BYTES:
        mark = f"\n[cut: the result had {len(finished.text):,} characters]"
        text = encoded[: RESULT_BYTES - len(mark)].decode(errors="ignore") + mark
    run.record(replace(finished, text=text))
