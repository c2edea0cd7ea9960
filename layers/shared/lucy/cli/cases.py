"""Cases for triage: reading them, and what triage makes of one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lucy.config.vendors import DEFAULT_MODELS
from lucy.local.errors import StackError
from lucy.pipeline.assessment import Assessment, assess
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.examples import MOST_EXAMPLES, Example
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.intents import INTENTS
from lucy.pipeline.needs import NEEDS
from lucy.tone.signals import SIGNALS, Signal, detect_signal
from lucy.tone.styles import without_directive

_LABELS = {
    "gate": ("fast", "status", "cancel", "agent"),
    "intent": INTENTS,
    "signal": SIGNALS,
    "tier": tuple(DEFAULT_MODELS),
    "needs": NEEDS,
}
# A case does not give Lucy's id. A mention at the end may be someone else's, as in "ping <@U1>".
_NAMED_MENTION = re.compile(r"<@(?:\w{0,9}lucy\w{0,9}(?:\|[^<>]*)?|\w+\|lucy)>", re.IGNORECASE)
_OPENING_MENTION = re.compile(r"^\s*<@\w+>")
_INTERRUPTS = {"cancel_task": "cancel", "status_reply": "status"}


@dataclass(frozen=True)
class Case:
    text: str
    thread_depth: int
    task_running: bool
    expect: Mapping[str, list[Any]]
    """Each field's acceptable values. One value of `needs` is itself a list."""
    source: str = ""

    @property
    def words(self) -> str:
        """The text without Lucy's mention: one that names her, or else the one that opens it."""
        mention = _NAMED_MENTION if _NAMED_MENTION.search(self.text) else _OPENING_MENTION
        return mention.sub("", self.text).strip()


def parse_cases(lines: Iterable[bytes], origin: str) -> Iterator[Case]:
    for number, line in enumerate(lines, 1):
        try:
            if text := _decoded(line).strip():
                yield _case(json.loads(text))
        except json.JSONDecodeError as error:
            why = f"not JSON ({error.msg}, column {error.colno}). Write one object a line"
            raise StackError(f"{origin}, line {number}: {why}.") from None
        except (ValueError, RecursionError) as error:
            raise StackError(f"{origin}, line {number}: {error}.") from None


def read_cases(path: Path) -> list[Case]:
    try:
        return list(parse_cases(path.read_bytes().splitlines(), str(path)))
    except OSError as error:
        raise StackError(f"Can't read {path}: {error.strerror}.") from None


def read_examples(path: Path) -> list[Example]:
    """An example for each row, from its first intent and needs. For one text, the last row wins."""
    examples = {
        case.words: Example(
            case.words, case.expect.get("intent", [""])[0], tuple(case.expect.get("needs", [()])[0])
        )
        for case in read_cases(path)
        if case.expect.keys() & {"intent", "needs"}
    }
    if not examples:
        raise StackError(f'{path} has no row that expects an "intent" or "needs".')
    if len(examples) > MOST_EXAMPLES:
        raise StackError(f"{path} has {len(examples)} examples. The most is {MOST_EXAMPLES}.")
    return list(examples.values())


def _decoded(line: bytes) -> str:
    try:
        if b"\0" not in line:  # UTF-16 with no mark would pass for UTF-8.
            return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise ValueError("not UTF-8 text. Save it as UTF-8")


def _case(row: object) -> Case:
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise ValueError('must be an object with a string as its "text"')
    given = {key: value for key, value in row.items() if value is not None}
    depth, running = given.get("thread_depth", 0), given.get("task_running", False)
    expect = given.get("expect", {})
    if type(depth) not in (int, float) or depth < 0 or depth % 1 != 0:
        raise ValueError('"thread_depth" must be a whole number, 0 or more')
    if not isinstance(running, bool):
        raise ValueError('"task_running" must be true or false')
    if not isinstance(expect, dict):
        raise ValueError('"expect" must be an object')
    acceptable = {field: _acceptable(field, value) for field, value in expect.items()}
    # JSON can spell half of an emoji, which cannot be printed or stored.
    text = row["text"].encode(errors="replace").decode()
    return Case(text, int(depth), running, acceptable, str(given.get("source", "")))


def _acceptable(field: str, expected: object) -> list[Any]:
    values: list[Any] = expected if isinstance(expected, list) else [expected]
    labels = values
    if field == "needs":
        # A flat list is one answer, in order.
        values = values if all(isinstance(each, list) for each in values) else [values]
        labels = [need for each in values for need in each]
    if not values or [] in values:
        raise ValueError(f'the expected "{field}" is empty')
    for label in labels:
        if field in _LABELS and label not in _LABELS[field]:
            known = ", ".join(_LABELS[field])
            raise ValueError(f'{json.dumps(label)} is not a value of "{field}". Use {known}')
    return values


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
