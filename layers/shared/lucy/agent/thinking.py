"""Asking the model for the next step."""

import re
from dataclasses import replace

from lucy.agent.budget import CapReached, estimate_tokens
from lucy.agent.compaction import MOST_TASKS, compact
from lucy.agent.run import Run
from lucy.agent.transcript import Transcript
from lucy.completion import Completion
from lucy.llm import ModelFailed, Request
from lucy.pipeline.faults import OVERFLOW, REJECTED
from lucy.pipeline.secrets import mask, mask_configured
from lucy.store.records import Ended, Outcome
from lucy.telemetry import count

NEAR_THE_LIMIT = 0.75
LEAST_KEPT_TOKENS = 1_500
TOO_LONG = (
    "That's more than my model can read at once, even with all else left out. Can you send less?"
)


def think(run: Run) -> None:
    """Append the model's next step, or a boundary that makes room for it, or the task's end."""
    request = _request(run)
    room = run.settings.context_tokens * NEAR_THE_LIMIT - estimate_tokens(request.tools)
    size = estimate_tokens(request.messages)
    is_full = size > room or len(run.session.tasks) > MOST_TASKS
    if is_full and compact(run, max(int(room / 2), LEAST_KEPT_TOKENS)):
        request = _request(run)
    try:
        run.record(_fit_to_keep(run, run.ask_model(request)))
    except CapReached as cap:
        count("CapsReached")
        run.record(Ended("failed", str(cap)))
    except ModelFailed as failure:
        if failure.fault is not OVERFLOW:
            count("ModelFailures")
            outcome: Outcome = "refused" if failure.fault is REJECTED else "failed"
            run.record(Ended(outcome, run.services.line(failure.fault.pool)))
        elif not compact(run):
            run.record(Ended("refused", TOO_LONG))


def _request(run: Run) -> Request:
    tasks = run.session.tasks
    system = {"role": "system", "content": run.services.prompts.load(run.task.opened.prompt)}
    messages = [system, *Transcript(tasks, run.task, tasks.boundary).messages()]
    loaded = (name for task in tasks.values() for r in task.results.values() for name in r.loaded)
    tools = [tool.definition for tool in run.toolbox.offered(loaded)]
    return Request(run.task.tier, messages, run.settings.max_output_tokens, tools)


def _fit_to_keep(run: Run, completion: Completion) -> Completion:
    """Without secrets, and with an id for each call that is unique and that any provider takes."""
    secrets, calls = run.settings.secrets, []
    taken = {call for task in run.session.tasks.values() for call in task.calls}
    for number, call in enumerate(completion.calls):
        is_usable = call.id not in taken and re.fullmatch(r"[a-zA-Z0-9_-]{1,40}", call.id)
        name = call.id if is_usable else f"call_{run.session.seq}_{number}"
        taken.add(name)
        calls.append(replace(call, id=name, arguments=mask_configured(call.arguments, secrets)))
    reasoning = tuple(
        {k: mask_configured(v, secrets) if isinstance(v, str) else v for k, v in detail.items()}
        for detail in completion.reasoning_details
    )
    text = mask(completion.text, secrets)
    return replace(completion, text=text, calls=tuple(calls), reasoning_details=reasoning)
