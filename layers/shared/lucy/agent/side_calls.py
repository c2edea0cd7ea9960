"""Calls to the utility model. A useless answer from it never fails anything."""

from lucy.agent.budget import Budget, CapReached
from lucy.conversation import Message
from lucy.dialogue import Said
from lucy.llm import ModelFailed, Request
from lucy.pipeline.prompt import as_data, prompt_file
from lucy.pipeline.secrets import mask
from lucy.telemetry import log_failure

MOST_TOKENS = 4_000


def side_request(job: str, material: str) -> Request:
    shown = [Said(as_data("the material", material))]
    return Request("utility", prompt_file(f"utility/{job}"), shown, MOST_TOKENS, attempts=1)


def side_call(
    budget: Budget, payer: Message | None, job: str, material: str, seconds: float
) -> str:
    """Ask under `prompts/utility/<job>.md`. If that fails or is late, the answer is empty."""
    request = side_request(job, material)
    try:
        completion = budget.complete(request, budget.table.clock.now() + seconds, payer)
    except (ModelFailed, CapReached) as error:
        log_failure(f"The {job} side call failed", error)
        return ""
    return mask(completion.text, budget.settings.secrets)
