"""Seeing one task through as far as this invocation can, and leaving Slack tidy."""

from dataclasses import replace
from functools import partial

from lucy import parallel
from lucy.agent import approvals, loop
from lucy.agent.bookkeeping import note_ending, note_reply
from lucy.agent.scheduled_runs import check_of, note_run
from lucy.agent.shift import Run
from lucy.agent.speaking import say_aloud
from lucy.conversation import ScheduledRun, is_quiet
from lucy.session.records import Closed, Ended, Posted
from lucy.session.reports import receipt
from lucy.slack.client import Refused, SlackFailed
from lucy.slack.delivery import Post, is_broadcast
from lucy.store import dead_letters, dms
from lucy.store.queue import Wake
from lucy.telemetry import correlate, count, log_failure, logger


def carry_out(run: Run) -> loop.Pause:
    correlate(run.task.request.channel, run.task.id)
    logger.info("Working", intent=run.task.opened.intent, tier=run.task.tier)
    is_shown = not is_quiet(run.task.request)
    show = partial(run.services.hasty.show_working, run.session.thread, True)
    shown = parallel.start(show if is_shown else lambda: None)
    phrases_read = parallel.start(run.services.phrases.get)
    try:
        pause = loop.work(run)
        last = None if pause == "out_of_time" else post_outcome(run)
    finally:
        phrases_read.exception()
        shown.exception()  # Waits, so that the clearing cannot overtake it.
        if is_shown and run.session.lease.is_held:
            clear_status(run)
        run.finish_chores()
    # Last, so that after a crash the next worker still clears the status.
    if last:
        run.record(last)
    if isinstance(last, Closed):
        note_ending(run)
    return pause


def clear_status(run: Run) -> None:
    thread = run.session.thread
    try:
        run.services.delivery.show_working(thread, False)
    except SlackFailed as error:
        log_failure("The working status is left for a later wake to clear", error)
        run.services.queue.send(Wake(thread, run.task.id, run.session.seq, only_clears_status=True))


def post_outcome(run: Run) -> Posted | Closed:
    """Post the card that the task waits on, or else its reply."""
    last = Closed() if run.task.is_silent else _post(run)
    if isinstance(last, Closed) and isinstance(run.task.request, ScheduledRun):
        check, outcome = check_of(run.task), run.task.all(Ended)[-1].outcome
        is_blind = is_quiet(run.task.request) and check is None
        has_failed = is_blind or outcome not in ("answered", "quiet", "stopped")
        note_run(
            run.services, run.task.request, has_failed=has_failed, refusal=last.refusal, check=check
        )
    return last


def _post(run: Run) -> Posted | Closed:
    try:
        if card := run.task.card:
            run.progress.remove()
            return approvals.show(run, card)
        if run.task.request.is_dm:
            heard_to = max(message.ts for message in run.task.messages)
            run.meanwhile(partial(dms.release, run.services.table, run.session.thread, heard_to))
        approvals.settle(run)
        fence = partial(run.session.fence, run.task)
        posts = run.services.delivery.reply(reply_post(run), fence, receipt(run.task))
        run.progress.remove()
        note_reply(run, posts)
        if run.task.opened.is_spoken and run.task.all(Ended)[-1].outcome == "answered":
            say_aloud(run)
    except Refused as refusal:  # She was removed from the channel, say. No retry would help.
        log_failure("Slack refused a post", refusal)
        count("RefusedReplies")
        if run.task.card:
            run.record(
                Ended("failed", "Slack wouldn't show my request for approval, so I've stopped.")
            )
            return _post(run)
        dead_letters.keep(run.services.table, run.task.request, run.settings.session_days)
        return Closed(refusal.code)
    return Closed()


def reply_post(run: Run) -> Post:
    ended = run.task.all(Ended)[-1]
    return replace(
        run.posts.named(ended.outcome),
        text=ended.reply,
        outcome=ended.outcome,
        is_broadcast=is_broadcast(run.task.request) and ended.outcome == "answered",
    )
