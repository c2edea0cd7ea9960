"""Model-labelled messages that the rules were not tuned on. Replace them if ever they are."""

import json
from pathlib import Path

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
