"""What is noted about a task once its reply is out, where nobody waits for it."""

from collections import Counter
from collections.abc import Iterable

from lucy.agent.shift import Run
from lucy.completion import Completion
from lucy.conversation import Words
from lucy.pipeline.actions import UNREAD
from lucy.pipeline.addressing import own_words
from lucy.session.records import Asked, Ended, Started
from lucy.store import feedback, phrases, spend
from lucy.telemetry import logger, measure

CASE_CHARACTERS = 2_000


def note_reply(run: Run, posts: Iterable[str]) -> None:
    """Keep the route, model and cost under each post's `ts`, for any thumb that it gets."""
    opened, request, steps = run.task.opened, run.task.request, run.task.all(Completion)
    turn = feedback.Turn(
        channel=request.channel,
        thread_ts=request.thread_ts,
        request_ts=request.ts,
        user=request.user,
        text=own_words(request)[:CASE_CHARACTERS],
        is_public=not request.is_dm and run.services.people.place(request.channel) == "public",
        is_scheduled=not isinstance(request, Words),
        depth=opened.depth,
        at_work=opened.at_work,
        intent=opened.intent,
        tier=run.task.tier,
        needs=list(opened.needs),
        model=steps[-1].model if steps else "",
        dollars=sum(step.usage.dollars or 0 for step in steps),
    )
    for ts in posts:
        feedback.note_reply(run.services.table, ts, turn, run.settings.session_days)


def note_ending(run: Run) -> None:
    task, outcome = run.task, run.task.all(Ended)[-1].outcome
    logger.info("Delivered", outcome=outcome, steps=len(task.all(Completion)))
    # Time spent waiting for a person's click is not her latency.
    waited = (
        {}
        if task.last(Asked)
        else {"ReplySeconds": run.services.clock.now() - task.request.received}
    )
    measure(Tasks=1, FailedTasks=int(outcome in ("failed", "refused")), **waited)
    if actions := sum(started.risk != "read" for started in task.all(Started)):
        spend.note_usage(run.services.table, run.asker, "", actions=actions)
    _count_uses(run)


def _count_uses(run: Run) -> None:
    calls = run.task.calls
    uses = Counter(calls[started.call].name for started in run.task.all(Started))
    for name, times in uses.items():
        if tool := run.toolbox.get(name):
            source: phrases.Source = "unread" if tool.wording.startswith(UNREAD) else "rules"
            phrases.count(run.services.table, phrases.Phrase(name, tool.wording, source, times))
