import json

import pytest

from lucy.flows.refresh import refresh_pools
from lucy.llm import ModelFailed
from lucy.store import pools
from lucy.store.cache import CACHED_SECONDS
from world.model import Fault, in_turn

HELLOS = [f"Hello number {number}." for number in range(6)]


def refresh(office, answer):
    office.model.utility = in_turn(json.dumps(answer) if isinstance(answer, dict) else answer)
    refresh_pools(office.services.budget, office.clock.now() + 60)


def test_one_call_renews_the_pools_that_triage_answers_from(office):
    refresh(office, f"Here you go:\n```json\n{json.dumps({'greeting': HELLOS})}\n```")
    assert len(office.model.asked_utility) == 1
    assert office.replies(office.mention("hi"))[0] in HELLOS


def test_triage_reads_the_pools_once_and_notices_new_ones_later(office):
    office.mention("hi")
    refresh(office, {"greeting": HELLOS})
    assert office.replies(office.mention("hi"))[0] not in HELLOS
    office.clock.time += CACHED_SECONDS
    assert office.replies(office.mention("hi"))[0] in HELLOS


@pytest.mark.parametrize(
    "answer",
    [
        "Sorry, no.",
        '{"greeting": ["cut',
        {"greeting": "Hi."},
        {"greeting": ["Hi."] * 6},
        {"greeting": [None, 1, {}, "", " ", []]},
        *(
            {"greeting": [f"Hi {number} {flaw}" for number in range(6)]}
            for flaw in ("{name}", "{", "{0.__class__}", "<@U1>", "https://a.example", "x" * 400)
        ),
    ],
)
def test_bad_output_keeps_the_previous_pools(office, answer):
    refresh(office, {"greeting": HELLOS})
    refresh(office, answer)
    assert pools.load(office.table) == {"greeting": HELLOS}


def test_a_failed_call_keeps_the_previous_pools_and_fails_the_run(office):
    refresh(office, {"greeting": HELLOS})
    with pytest.raises(ModelFailed):
        refresh(office, Fault(402))
    assert pools.load(office.table) == {"greeting": HELLOS}
