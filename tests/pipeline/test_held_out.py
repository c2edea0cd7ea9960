"""Model-labelled messages that the rules were not tuned on. Replace them if ever they are.

The exception is `tuned_gate`. Those in `blind/` were written with no sight of the rules.
"""

import json
from pathlib import Path

import pytest

from lucy.cli.cases import judge, read_cases
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.router import classify_and_route

LINES = Path(__file__).with_name("held_out.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def gate(case):
    text, depth = case["text"], case["thread_depth"]
    action = decide_thread_interrupt(text, case["task_running"], depth).action
    otherwise = "fast" if evaluate_fast_path(text, depth).is_fast else "agent"
    return {"status_reply": "status", "cancel_task": "cancel"}.get(action, otherwise)


def intent(case):
    return classify_and_route(case["text"], case["thread_depth"], case["task_running"]).intent


def accuracy(field, decide):
    right = [decide(case) in case["expect"][field] for case in CASES if field in case["expect"]]
    print(f"{field}: {sum(right)} of {len(right)}")
    return sum(right) / len(right)


def test_no_real_request_is_swallowed():
    requests = [case for case in CASES if case["expect"].get("gate") == ["agent"]]
    assert requests
    assert [case["text"] for case in requests if gate(case) != "agent"] == []


def test_the_gate_is_right_95_times_in_100():
    assert accuracy("gate", gate) >= 0.95


def test_the_intent_is_right_85_times_in_100():
    assert accuracy("intent", intent) >= 0.85


def judged(name):
    cases = read_cases(Path(__file__).parent / f"{name}.jsonl")
    return [(case.expect, judge(case).as_row()) for case in cases]


FLOORS = {
    "held_out_calm": 0.95,
    "held_out_work": 0.95,
    "held_out_signal": 0.9,
    "held_out_needs": 0.9,
    "blind/calm": 0.95,
    "blind/work": 0.95,
    "blind/needs": 0.75,
    "blind/gate": 0.85,  # The aim is 0.95. This only keeps it from falling.
    "tuned_gate": 0.95,
}


@pytest.mark.parametrize(("name", "floor"), FLOORS.items())
def test_messages_in_other_voices_are_read_right(name, floor):
    right = [all(row[field] in expect[field] for field in expect) for expect, row in judged(name)]
    assert sum(right) / len(right) >= floor


@pytest.mark.parametrize("name", ["blind/gate", "blind/work", "held_out_work", "tuned_gate"])
def test_no_request_in_another_voice_is_swallowed(name):
    assert {row["gate"] for expect, row in judged(name) if expect["gate"] == ["agent"]} == {"agent"}
