import pytest

from lucy.config.vendors import DEFAULT_MODELS
from lucy.pipeline import assessment
from lucy.pipeline.assessment import assess, second_opinion
from lucy.pipeline.examples import Example, nearest
from lucy.pipeline.needs import Needs

EVERYDAY = "the Henderson thing"
TICKETS = Example("summarise the open Acme tickets", "reasoning", ("recall",))


@pytest.fixture
def assessed(monkeypatch):
    def run(needs, text=EVERYDAY, *, confidence=1, depth=0, at_work=False, examples=()):
        found = Needs(tuple(needs), tuple(f"part {n}" for n in needs), confidence, ())
        monkeypatch.setattr(assessment, "classify_needs", lambda _: found)
        return assess(text, depth, at_work, DEFAULT_MODELS, examples)

    return run


@pytest.mark.parametrize("need", ["small_talk", "store", "task"])
def test_a_light_need_is_fast_only_when_sure_alone_and_early(assessed, need):
    assert assessed([need]).choice.model == DEFAULT_MODELS["fast"]
    assert assessed([need, need]).choice.tier == "default"
    for setting in ({"confidence": 0}, {"depth": 4}, {"at_work": True}):
        assert assessed([need], **setting).choice.tier == "default"


@pytest.mark.parametrize("need", ["recall", "lookup", "capability"])
def test_a_heavier_need_lifts_a_simple_question(assessed, need):
    assert assessed([need], "what is the capital of Peru?").choice.tier == "default"


@pytest.mark.parametrize(("text", "tier"), [("thanks!", "fast"), ("debug this", "code")])
def test_where_the_router_is_certain_doubt_costs_nothing(assessed, text, tier):
    found = assessed(["task"], text, confidence=0)
    assert (found.choice.tier, found.is_unsure) == (tier, False)


@pytest.mark.parametrize(
    ("text", "tier"),
    [
        ("what's 15% of 2400?", "fast"),
        ("remind me to call Bo at 4", "fast"),
        ("remember that Bo owns billing", "fast"),
        ("What's the sum of Q3 refunds?", "default"),
        ("what does clause 7 mean", "default"),
        ("add Sam to the mailing list", "default"),
        ("store revenue last week", "default"),
        ("thanks resend", "default"),
        ("note de frais de mars ?", "default"),
        ("", "default"),
    ],
)
def test_the_fast_tier_takes_the_whole_form_of_a_request_and_never_a_word(text, tier):
    assert assess(text, 0, False, DEFAULT_MODELS).choice.tier == tier


def test_a_checklist_takes_two_parts_and_some_work(assessed):
    assert assessed(["lookup", "task"]).may_have_parts
    assert not assessed(["lookup"]).may_have_parts
    assert not assessed(["small_talk"] * 2).may_have_parts


def test_a_second_opinion_settles_needs_tier_and_checklist(assessed):
    unsure = assessed(["capability"], confidence=0)
    assert unsure.is_unsure
    assert second_opinion(unsure, {"needs": ["store"]}).choice.tier == "fast"
    two = second_opinion(unsure, {"needs": ["lookup", "lookup"]})
    assert (two.may_have_parts, two.is_unsure) == (True, False)


@pytest.mark.parametrize("needs", [None, "task", [], [[]], ["task", "x"], ["task"] * 11])
def test_a_useless_second_opinion_changes_nothing(assessed, needs):
    unsure = assessed(["capability"], confidence=0)
    assert second_opinion(unsure, {"needs": needs}) is unsure


def test_an_example_overrides_the_rules_and_ends_the_doubt(assessed):
    found = assessed(["task"], TICKETS.text, confidence=0, examples=[TICKETS])
    assert (found.choice.tier, found.needs.needs) == ("research", ("recall",))
    assert not found.is_unsure


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("Could you summarise all open Acme tickets, please?", True),
        ("Summarise the open Acme ticket. Thanks!", True),
        ("don’t summarise the open Acme tickets", False),
        ("summarise the Acme tickets that aren't open", False),
        ("close the open Acme tickets", False),
        ("summarise and close the open Acme tickets", False),
        ("summarise the open Acme tickets, delete them", False),
        ("", False),
    ],
)
def test_an_example_matches_only_nearly_the_same_message(text, matches):
    assert (nearest(text, [Example("hi", "chat"), TICKETS]) is TICKETS) == matches
