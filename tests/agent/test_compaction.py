"""A thread that outgrows the model's context."""

import json

import pytest

from lucy.agent.compaction import MOST_TASKS
from lucy.pipeline.prompt import prompt_file
from world.model import Fault, calls, in_turn, use
from world.tracker import create, search

OVERFLOW = Fault(400, "This model's maximum context length is 8192 tokens")


def summaries(office):
    wanted = prompt_file("utility/summary")
    return [asked for asked in office.model.asked_utility if asked.text("system") == wanted]


def test_near_the_context_limit_old_turns_become_a_summary(office):
    office.configure(LUCY_CONTEXT_TOKENS="8000")
    office.model.script = lambda _: "word " * 700
    office.model.utility = in_turn("They discussed topic zero.")
    root = office.ask("refactor this python function about topic 0")
    for number in range(1, 9):
        office.ask(f"tell me about topic {number}", root)
    last = office.model.asked[-1]
    assert max(len(json.dumps(asked.messages)) for asked in office.model.asked) < 8000 * 3.5
    assert "They discussed topic zero." in last.text("user")
    assert "topic 0" in summaries(office)[0].text("user")
    assert "topic 0" not in last.text()
    assert last.instructions.count(prompt_file("modules/coding")) == 1


def test_a_long_thread_is_read_from_its_last_boundary(office):
    root = office.ask()
    for number in range(MOST_TASKS + 2):
        office.say(f"tell me about topic {number}", root)
        office.work()
    assert len(summaries(office)) == 1
    assert office.model.asked[-1].text("assistant").count("Noted.") < MOST_TASKS / 2
    assert len(office.replies(root)) == MOST_TASKS + 3


@pytest.mark.parametrize(
    "utility", ["{}", Fault(500), "x " * 50_000], ids=["empty", "down", "long"]
)
def test_an_overflow_shrinks_until_it_fits_and_keeps_the_request(office, tracker, utility):
    request = "find every renewal, and keep my exact words: " + "é" * 500
    steps = in_turn(calls(create()), calls(search("a")), calls(search("b"), search("c")), "Done.")
    office.model.script = lambda asked: OVERFLOW if len(asked.text()) > 14_000 else steps(asked)
    office.model.utility = in_turn(utility)
    tracker.answer = lambda name, _: "row " * 15_000 if "search" in name else "Created."
    [reply] = office.replies(office.ask(request))
    assert reply.startswith("Done.")
    assert all(request in asked.text("user") for asked in office.model.asked)
    assert "Renew" in office.model.asked[-1].text()
    assert "row row" in office.model.asked[-1].results[-1]


def test_a_request_that_can_never_fit_is_told_so(office):
    root = office.ask()
    office.model.script = in_turn(OVERFLOW)
    office.ask("and this one too", root)
    assert "more than my model can read" in office.replies(root)[-1]
    assert len(office.model.asked) < 10


def test_a_second_overflow_drops_more_and_keeps_the_summary(office, tracker):
    tracker.answer = lambda *_: "row " * 3_000
    office.model.utility = in_turn("They looked at the payroll.")
    office.model.script = use(*search(), "It is a long list.")
    root = office.ask()
    office.model.script = lambda asked: OVERFLOW if "a long list" in asked.text() else "Noted."
    office.ask("go on", root)
    assert office.replies(root)[-1] == "Noted."
    assert "They looked at the payroll." in office.model.asked[-1].text()
