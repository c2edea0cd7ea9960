"""Seeing one task through as far as this invocation can, and leaving Slack tidy."""

from collections import Counter
from concurrent.futures import wait
from dataclasses import replace
from functools import partial

from lucy import parallel
from lucy.agent import approvals, loop
from lucy.agent.reports import receipt
from lucy.agent.run import Run
from lucy.pipeline.actions import UNREAD
from lucy.slack.client import Refused, SlackFailed
from lucy.slack.delivery import Post
from lucy.store import dead_letters, dms, phrases
from lucy.store.phrases import Phrase, Source
from lucy.store.queue import Wake
from lucy.store.records import Closed, Ended, Posted, Started
from lucy.telemetry import count, log_failure


def carry_out(run: Run) -> loop.Pause:
    shown = parallel.start(run.services.hasty.show_working, run.session.thread, True)
    phrases_read = parallel.start(run.services.phrases.refresh)
    try:
        pause = loop.work(run)
        last = None if pause == "out_of_time" else post_outcome(run)
    finally:
        wait([shown, phrases_read])  # The clearing must not overtake the showing.
        if run.session.lease.is_held:
            clear_status(run)
    # Last, so that after a crash the next worker still clears the status.
    if last:
        run.record(last)
    if isinstance(last, Closed):
        _count_uses(run)
    return pause


def _count_uses(run: Run) -> None:
    calls = run.task.calls
    uses = Counter(calls[started.call].name for started in run.task.all(Started))
    for name, times in uses.items():
        if tool := run.toolbox.get(name):
            source: Source = "unread" if tool.wording.startswith(UNREAD) else "rules"
            phrases.count(run.services.table, Phrase(name, tool.wording, source, times))


def clear_status(run: Run) -> None:
    thread = run.session.thread
    try:
        run.services.delivery.show_working(thread, False)
    except SlackFailed as error:
        log_failure("The working status is left for a later wake to clear", error)
        run.services.queue.send(Wake(thread, run.task.id, run.session.seq, only_clears_status=True))


def post_outcome(run: Run) -> Posted | Closed:
    """Post the card that the task waits on, or else its reply."""
    try:
        if card := run.task.card:
            run.progress.remove()
            return approvals.show(run, card)
        if run.task.request.is_dm:
            heard_to = max(message.ts for message in run.task.messages)
            dms.release(run.services.table, run.session.thread, heard_to)
        approvals.settle(run)
        fence = partial(run.session.fence, run.task)
        run.services.delivery.reply(reply_post(run), fence, receipt(run.task))
        run.progress.remove()
    except Refused as refusal:  # She was removed from the channel, say. No retry would help.
        log_failure("Slack refused a post", refusal)
        count("RefusedReplies")
        if run.task.card:
            run.record(
                Ended("failed", "Slack wouldn't show my request for approval, so I've stopped.")
            )
            return post_outcome(run)
        dead_letters.keep(run.services.table, run.task.request, run.settings.session_days)
        return Closed(refusal.code)
    return Closed()


def reply_post(run: Run) -> Post:
    ended = run.task.all(Ended)[-1]
    return replace(run.posts.named(ended.outcome), text=ended.reply, outcome=ended.outcome)
