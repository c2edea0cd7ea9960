import json

import pytest

from world.model import Answer, Fault, calls, in_turn
from world.tracker import search

TWO = "check today's weather in Oslo and send Bob an email about it"
STATED = "<part 1: open | Get the weather in Oslo> <part 2: open | send Bob an email>"
UNCLEAR = "the Henderson thing, same as ever"


@pytest.fixture(autouse=True)
def tiers(office):
    office.configure(LUCY_MODEL_FAST="test/fast")


def test_a_simple_need_gets_the_cheap_tier_with_every_tool_and_no_side_call(office, tracker):
    office.ask("what is the capital of Peru?")
    office.ask("send Bob an email about the offsite")
    cheap, dear = office.model.asked
    assert (cheap.model, dear.model) == ("test/fast", "test/main")
    assert cheap.tools == dear.tools
    assert not office.model.asked_utility


@pytest.mark.parametrize("slip", [calls(("nope", {})), Answer(""), "I don't have access to that."])
def test_a_cheap_model_that_struggles_moves_up(office, slip):
    office.model.script = lambda asked: slip if asked.model == "test/fast" else "Lima."
    [reply] = office.replies(office.ask("what is the capital of Peru?"))
    assert reply.partition("\n\n> Not carried out")[0] == "Lima."
    assert len(office.model.asked) == 2


def test_only_an_unclear_message_gets_one_side_call_and_only_in_the_agent(office):
    office.model.utility = in_turn(json.dumps({"needs": ["small_talk"]}))
    office.mention(UNCLEAR)
    assert not office.model.asked_utility
    office.work()
    assert len(office.model.asked_utility) == 1
    assert office.model.asked[0].model == "test/fast"


@pytest.mark.parametrize("answer", ["{}", "no idea", '{"needs": [7, "x"]}', Fault(500)])
def test_a_useless_second_opinion_costs_nothing(office, answer):
    office.model.utility = in_turn(answer)
    assert office.replies(office.ask(UNCLEAR)) == ["Noted."]
    assert office.model.asked[0].model == "test/main"


def test_several_requests_become_a_checklist_in_the_progress_message(office, tracker):
    first = calls(search("a"), text=STATED)
    steps = first, calls(search("b"), text="<part 1: done>"), calls(search("c"))
    office.model.script = in_turn(*steps, "Both done. <part 2: done>")
    office.wire.before("tool", lambda: office.clock.sleep(5), 3)
    assert office.replies(office.ask(TWO)) == ["Both done."]
    signs = [line[0] for line in office.calls("chat.update")[-1]["text"].splitlines()[1:3]]
    assert signs == ["☑", "☐"]
    assert "weather in Oslo" in office.calls("chat.postMessage")[0]["text"]


def test_the_turn_goes_on_while_a_part_is_open(office):
    office.model.script = in_turn(
        f"Sunny. {STATED} <part 1: done>", "Sunny, and sent. <part 2: done>"
    )
    assert office.replies(office.ask(TWO)) == ["Sunny, and sent."]
    assert "2. send Bob" in office.model.asked[-1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("mark", "told"), [("<part 2: failed>", "Not done"), ("", "Not confirmed as done")]
)
def test_a_part_that_is_not_done_is_reported_whatever_the_model_says(office, mark, told):
    office.model.script = in_turn(f"All set! {STATED} <part 1: done> {mark}")
    assert f"> {told}: send Bob" in office.replies(office.ask(TWO))[0]


def test_only_the_model_says_what_the_parts_are(office):
    office.model.script = in_turn("Sunny, and I have no email.")
    assert office.replies(office.ask(TWO)) == ["Sunny, and I have no email."]
    [asked] = office.model.asked
    assert "<part 1: open |" in asked.instructions
