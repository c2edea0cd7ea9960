"""Asking the model for the next step."""

import json
import re
from dataclasses import replace

from lucy.agent.compaction import MOST_TASKS, compact
from lucy.agent.open_task import list_tools
from lucy.agent.seeing import owning_up, show_wanted_images
from lucy.agent.shift import Run
from lucy.budget import CapReached
from lucy.completion import Call, Completion
from lucy.dialogue import Guidance, Said, estimate_tokens
from lucy.llm import CALL_SECONDS, ModelFailed, Request
from lucy.pipeline.faults import OVERFLOW, REJECTED, Fault
from lucy.pipeline.prompt import prompt_file
from lucy.pipeline.secrets import mask, mask_configured
from lucy.session.records import Ended, Outcome, Unseen
from lucy.session.transcript import Transcript
from lucy.telemetry import count
from lucy.text.data import as_data

NEAR_THE_LIMIT = 0.75
LEAST_KEPT_TOKENS = 1_500
TOO_LONG = (
    "That's more than my model can read at once, even with all else left out. Can you send less?"
)


def think(run: Run) -> None:
    """Append the model's next step, or a boundary that makes room for it, or the task's end."""
    show_wanted_images(run)
    is_late = run.shift.hand_over_at - run.services.clock.now() < CALL_SECONDS
    try:
        run.record(_fit_to_keep(run, owning_up(run, run.ask_model(_fitting_request(run)))))
    except CapReached as cap:
        count("CapsReached")
        run.record(Ended("failed", str(cap)))
    except ModelFailed as failure:
        run.heed_stop()
        # Retries that the invocation's end cut short go on in the next.
        is_cut_short = is_late and run.services.clock.now() >= run.shift.hand_over_at
        if not (failure.fault.is_passing and is_cut_short):
            _failed(run, failure.fault)


def _failed(run: Run, fault: Fault) -> None:
    tasks = run.session.tasks
    # Endpoints word a refusal of images in many ways, so the test is to ask again without them.
    if fault is REJECTED and Transcript(tasks, run.task, tasks.boundary).has_images():
        run.record(Unseen())
    elif fault is not OVERFLOW:
        count("ModelFailures")
        outcome: Outcome = "refused" if fault is REJECTED else "failed"
        run.record(Ended(outcome, run.services.line(fault.pool)))
    elif not compact(run):
        run.record(Ended("refused", TOO_LONG))


def _fitting_request(run: Run) -> Request:
    request = _request(run)
    room = run.settings.context_tokens * NEAR_THE_LIMIT - estimate_tokens(request.tools)
    if (
        estimate_tokens([request.system, request.parts]) > room
        or len(run.session.tasks) > MOST_TASKS
    ):
        # History must not go unsummarised merely because there is no budget to summarise it.
        run.services.budget.check(run.task.request)
        if compact(run, max(int(room / 2), LEAST_KEPT_TOKENS)):
            return _request(run)
    return request


def _request(run: Run) -> Request:
    tasks, opened, prompts = run.session.tasks, run.task.opened, run.services.prompts
    parts = Transcript(tasks, run.task, tasks.boundary).parts()
    if run.trend:
        noticed = Said(as_data("what you have noticed", run.trend))
        parts = [Guidance(prompt_file("tone/trend")), noticed, *parts]
    # A task that was opened in format 1 has no list of its own.
    tools = prompts.load_tools(
        opened.tools or list_tools(run.services, opened.message, opened.access)
    )
    system = prompts.load(opened.prompt)
    return Request(run.task.tier, system, parts, run.settings.max_output_tokens, tools)


def _fit_to_keep(run: Run, completion: Completion) -> Completion:
    """Without secrets, and with an id for each call that is unique and that any provider takes."""
    secrets, calls = run.settings.secrets, []
    taken = {call for task in run.session.tasks.values() for call in task.calls}
    for number, call in enumerate(map(Call.unwrapped, completion.calls)):
        is_usable = call.id not in taken and re.fullmatch(r"[a-zA-Z0-9_-]{1,40}", call.id)
        name = call.id if is_usable else f"call_{run.session.seq}_{number}"
        taken.add(name)
        arguments = mask_configured(call.arguments, secrets)
        held_a_secret = arguments != call.arguments
        calls.append(replace(call, id=name, arguments=arguments, held_a_secret=held_a_secret))
    text, reasoning = mask(completion.text, secrets), completion.reasoning
    # Reasoning is signed, and may hold a copy of the text. It cannot be masked, only left out.
    opaque = json.dumps(reasoning and reasoning.value, ensure_ascii=False)
    if text != completion.text or mask_configured(opaque, secrets) != opaque:
        reasoning = None
    return replace(completion, text=text, calls=tuple(calls), reasoning=reasoning)
