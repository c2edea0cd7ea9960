"""Whole replies. The files are model-labelled."""

import json
import random
import re
import string
from pathlib import Path

import pytest

from lucy.pipeline.output import RULES, polish, process_output_sync

ALPHABETS = {
    "digits": string.digits,
    "hex": string.digits + "abcdef",
    "upper": string.ascii_uppercase + "234567",
    "alnum": string.ascii_letters + string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
}


def load(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


CASES = load("cases.jsonl") + load("more_cases.jsonl")
REPLIES = load("replies.jsonl")


def with_credentials(template):
    """Fill each `{{alphabet:length}}`, so that the repository holds nothing like a real key."""
    dice, parts = random.Random(template), []

    def fill(slot):
        parts.append("".join(dice.choices(ALPHABETS[slot[1]], k=int(slot[2]))))
        return parts[-1]

    return re.sub(r"\{\{(\w+):(\d+)\}\}", fill, template), parts


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_known_fault_is_mended(case):
    markdown, credentials = with_credentials(case["input"])

    mrkdwn = process_output_sync(markdown).replace("\u200b", "")

    assert [text for text in case.get("must", []) if text not in mrkdwn] == []
    assert [text for text in case.get("must_not", []) if text in mrkdwn] == []
    assert [p for p in case.get("must_match", []) if not re.search(p, mrkdwn)] == []
    assert [p for p in case.get("must_not_match", []) if re.search(p, mrkdwn)] == []
    for part in credentials:
        assert not any(part[start : start + 8] in mrkdwn for start in range(len(part) - 7))


@pytest.mark.parametrize("reply", REPLIES, ids=lambda reply: reply["markdown"][:40])
def test_a_reply_comes_out_exactly_as_recorded(reply):
    assert process_output_sync(reply["markdown"]) == reply["mrkdwn"]


def test_no_case_or_recorded_reply_falls_back():
    examples = [reply["markdown"] for reply in REPLIES] + [case["input"] for case in CASES]

    assert [example for example in examples if polish(example).has_fallen_back] == []


def test_every_rule_has_a_reply_that_shows_its_fix():
    examples = [reply["markdown"] for reply in REPLIES] + [case["input"] for case in CASES]

    used = {change.rule for example in examples for change in polish(example).changes}

    assert {rule.name for rule in RULES} - used == {"not-just"}  # It only adds to the score.
