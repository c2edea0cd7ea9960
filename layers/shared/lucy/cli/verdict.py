"""What triage makes of one case, as `lucy triage` shows it and `lucy eval` scores it."""

from collections.abc import Iterable
from dataclasses import dataclass

from lucy.cli.cases import Case
from lucy.config.tiers import DEFAULT_MODELS
from lucy.pipeline.assessment import Assessment, assess
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.examples import Example
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.tone.signals import Signal, detect_signal
from lucy.tone.styles import without_directive

_INTERRUPTS = {"cancel_task": "cancel", "status_reply": "status"}


@dataclass(frozen=True)
class Verdict:
    words: str
    gate: str
    gate_reason: str
    assessment: Assessment
    signal: Signal

    @property
    def is_unsure(self) -> bool:
        """Whether the utility model would be asked. It never is if the gate answers the message."""
        return self.gate == "agent" and (self.assessment.is_unsure or self.signal.is_ambiguous)

    def as_row(self) -> dict[str, object]:
        choice, needs = self.assessment.choice, self.assessment.needs
        return {
            "gate": self.gate,
            "intent": choice.intent,
            "tier": choice.tier,
            "needs": list(needs.needs),
            "signal": self.signal.name,
            "confidence": round(needs.confidence, 2),
            "unsure": self.is_unsure,
        }


def judge(case: Case, examples: Iterable[Example] = ()) -> Verdict:
    words, depth, is_running = case.words, case.thread_depth, case.task_running
    assessment = assess(without_directive(words), depth, is_running, DEFAULT_MODELS, examples)
    return Verdict(words, *_gate(words, depth, is_running), assessment, detect_signal(words))


def _gate(words: str, depth: int, is_running: bool) -> tuple[str, str]:
    """The gate and its reason. As in the handler, interrupts are checked before ready replies."""
    interrupt = decide_thread_interrupt(words, is_running, depth)
    if interrupt.action in _INTERRUPTS:
        return _INTERRUPTS[interrupt.action], interrupt.reason
    fast = evaluate_fast_path(words, depth)
    if fast.is_fast:
        return "fast", f"a ready reply will do ({fast.reason})"
    if is_running:
        return "agent", "not only a stop or a question about the running task"
    return "agent", "in a thread" if depth else "not only a greeting, a ping or a help question"
