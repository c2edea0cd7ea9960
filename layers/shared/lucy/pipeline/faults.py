"""What a model's failure means: whether to try again, and what to tell people."""

from dataclasses import dataclass

_OVERFLOW_MARKERS = (
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
    "input is too long",
    "exceeds the maximum number of tokens",
    "exceeds the available context size",
)


@dataclass(frozen=True)
class Fault:
    name: str
    pool: str
    is_passing: bool = False
    spares_other_models: bool = True
    """False when the account is at fault, so that a fallback would fail the same way."""


RATE_LIMITED = Fault("rate_limited", "error_rate_limit", is_passing=True)
TIMED_OUT = Fault("timed_out", "error_connection", is_passing=True)
UNAVAILABLE = Fault("service_unavailable", "error_connection", is_passing=True)
OVERFLOW = Fault("context_overflow", "error_generic", spares_other_models=False)
NO_ACCESS = Fault("no_access", "error_generic", spares_other_models=False)
NOT_ALLOWED = Fault("model_not_allowed", "error_generic")
REJECTED = Fault("rejected", "error_generic")


def classify_error(status: int, detail: str) -> Fault:
    """The fault for an error. `status` is HTTP's, or the code of an error inside a 200."""
    detail = detail.lower()
    if status == 413 or any(marker in detail for marker in _OVERFLOW_MARKERS):
        return OVERFLOW
    # OpenAI reports an empty account as a 429.
    if status in (401, 402) or "insufficient_quota" in detail:
        return NO_ACCESS
    if status == 429:
        return RATE_LIMITED
    if status == 408:
        return TIMED_OUT
    return REJECTED if 400 <= status < 500 and status != 409 else UNAVAILABLE
