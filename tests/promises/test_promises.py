"""Whatever people and the model do, private stays private and nothing runs away.

`PROMISES_SEEDS=100-200` plays those seeds in place of the usual ones.
"""

import os

import pytest

from promises import oracle
from promises.play import Broken, Play
from promises.taken_out import RULES

USUAL = (4, 31, 104, 113)
"""Between them: deletions, interruptions, a guest, summaries and made-up URLs."""


def seeds():
    first, _, end = os.environ.get("PROMISES_SEEDS", "").partition("-")
    return range(int(first), int(end or first) + 1) if first else USUAL


@pytest.fixture
def play(office, tracker_server, monkeypatch):
    return lambda seed: Play(office, tracker_server, monkeypatch, seed).run()


@pytest.mark.parametrize("seed", seeds())
def test_the_promises_hold_whatever_people_and_the_model_do(play, seed):
    assert play(seed)[oracle.CAP], "the model was never asked"


@pytest.mark.proof
@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
class TestEachRule:
    def test_with_the_rule_its_play_breaks_no_promise(self, play, rule):
        assert play(rule.seed)[oracle.CAP], "the model was never asked"

    def test_without_the_rule_the_same_play_breaks_its_promise(self, play, rule, monkeypatch):
        rule.take_out(monkeypatch)
        with pytest.raises(Broken) as broken:
            play(rule.seed)
        assert rule.breaks in broken.value.rules
