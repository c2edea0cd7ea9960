import json

import pytest

from lucy.agent import supervisor
from lucy.pipeline.prompt import prompt_file
from lucy.store.table import DAY
from world.model import Answer, Fault, calls, in_turn
from world.tracker import search


def onward(cost=0.001):
    return lambda asked: calls(search(f"page {len(asked.results)}"), cost=cost)


def spent(office, spender):
    [item] = [each for each in office.stored() if each["pk"]["S"] == f"spend#{spender}"]
    return float(item["dollars"]["N"])


@pytest.mark.parametrize(
    ("script", "why", "requests"),
    [
        (in_turn(calls(search())), "same call", 6),
        (lambda asked: calls(search("ab"[len(asked.results) % 2])), "same call", 10),
        (lambda asked: calls((f"nope_{len(asked.results)}", {})), "failed", 6),
        (in_turn(Answer(None), Answer(" ")), "no answer", 4),
    ],
)
def test_a_circle_gets_one_new_plan_on_a_better_model_and_then_ends(
    office, tracker, script, why, requests
):
    office.configure(LUCY_MODEL_FRONTIER="test/frontier")
    office.model.script = script
    [reply] = office.replies(office.ask())
    assert why in reply
    assert len(office.model.asked) == requests
    assert office.model.asked[-1].model == "test/frontier"
    assert why in office.model.asked[-1].text("user")
    assert not office.model.asked_utility


def test_the_same_call_with_new_results_between_other_work_is_no_circle(office, tracker):
    steps = [calls(search(query)) for query in ("tests", "a", "tests", "b", "tests")]
    tracker.answer = lambda *_: f"run {len(tracker.ran)}"
    office.model.script = in_turn(*steps, "Green.")
    assert office.replies(office.ask()) == ["Green."]
    assert prompt_file("nudges/replan") not in office.model.asked[-1].text("user")


@pytest.mark.parametrize(
    ("verdict", "check"),
    [
        ("continue", lambda reply, last: reply == "Done." and last.model == "test/main"),
        ("nonsense", lambda reply, _: reply == "Done."),
        ("replan", lambda _, last: "Which project?" in last.text("user")),
        ("move_up", lambda _, last: last.model == "test/frontier"),
        ("ask", lambda reply, _: reply.endswith("Which project?")),
        ("give_up", lambda reply, _: "couldn't finish" in reply),
    ],
)
def test_on_a_long_task_the_utility_model_is_asked_how_to_go_on(
    office, tracker, monkeypatch, verdict, check
):
    monkeypatch.setattr(supervisor, "FIRST_REVIEW", 5)
    office.configure(LUCY_MODEL_FRONTIER="test/frontier")
    office.model.script = lambda asked: "Done." if len(asked.results) == 7 else onward()(asked)
    office.model.utility = in_turn(json.dumps({"verdict": verdict, "why": "Which project?"}))
    [reply] = office.replies(office.ask())
    assert check(reply, office.model.asked[-1])
    assert len(office.model.asked_utility) == 1


def test_a_task_ends_at_its_limit_of_steps_even_with_the_supervisor_down(
    office, tracker, monkeypatch
):
    monkeypatch.setattr(supervisor, "MOST_STEPS", 12)
    office.model.script, office.model.utility = onward(), in_turn(Fault(402))
    assert "12 steps" in office.replies(office.ask())[0]
    assert len(office.model.asked) == 12


def test_a_task_ends_at_its_limit_of_hours(office, tracker):
    office.model.script = onward()
    office.wire.before("tool", lambda: office.clock.sleep(3600), 5)
    assert "2 hours" in office.replies(office.ask())[-1]
    assert len(tracker.ran) == 2


@pytest.mark.parametrize(
    ("setting", "named", "again", "for_bob"),
    [
        ("LUCY_BUDGET_TASK_USD", "this task's", 2, 2),
        ("LUCY_BUDGET_USER_DAILY_USD", "your daily", 0, 2),
        ("LUCY_BUDGET_WORKSPACE_DAILY_USD", "the workspace's daily", 0, 0),
    ],
)
def test_each_cap_stops_spending_with_a_clear_message(
    office, tracker, setting, named, again, for_bob
):
    office.configure(**{setting: "1"})
    office.model.script = onward(0.4)
    for by, wait, requests in [
        (None, 0, 2),
        (None, 0, again),
        (office.bob, 0, for_bob),
        (None, DAY, 2),
    ]:
        office.clock.time += wait
        office.model.asked.clear()
        [reply] = office.replies(office.ask(by=by))
        assert f"{named} spending limit of $1.00" in reply
        assert len(office.model.asked) == requests


def test_the_caps_are_on_by_default(office, tracker):
    office.model.script = onward(2)
    assert "$3.00" in office.replies(office.ask())[0]


def test_a_call_in_flight_already_counts_against_the_cap(office):
    office.configure(LUCY_BUDGET_USER_DAILY_USD="0.13")
    second = []
    office.wire.before("model", lambda: second.append(office.ask()))
    assert office.replies(office.ask()) == ["Noted."]
    assert "spending limit" in office.replies(second[0])[0]


def test_the_providers_figure_is_counted_and_a_refused_call_is_not(office):
    office.model.script = in_turn(Answer("Hi.", cost=0.25), Fault(402))
    office.ask()
    office.ask()
    assert spent(office, office.ann.id) == spent(office, "workspace") == pytest.approx(0.25)


def test_with_no_figure_the_price_table_is_used(office):
    office.configure(LUCY_MODEL="openai/gpt-4o")
    office.model.script = in_turn(Answer("Hi.", cost=None))
    office.ask()
    assert spent(office, office.ann.id) == pytest.approx(1000 * 2.5e-6 + 100 * 10e-6)


def test_a_cap_does_not_cost_the_thread_its_history(office):
    office.configure(LUCY_CONTEXT_TOKENS="16000", LUCY_BUDGET_USER_DAILY_USD="1")
    office.model.utility = lambda _: "The code word is PELICAN, said Ann earlier."
    office.model.script = in_turn(Answer("word " * 7000, cost=2))
    root = office.ask("the code word is PELICAN, write a lot")
    office.ask("more please " + "x y " * 3000, root)
    office.clock.time += 86400
    office.model.script = in_turn("ok")
    office.ask("what was the code word?", root)
    assert "PELICAN" in office.model.asked[-1].text()


def test_a_refusal_that_is_billed_counts(office):
    office.configure(LUCY_BUDGET_USER_DAILY_USD="1")
    office.model.script = in_turn(Answer("x", "content_filter", cost=2))
    office.ask()
    office.ask()
    assert len(office.model.asked) == 1


def test_a_reply_that_is_all_thinking_is_asked_for_again(office):
    office.model.script = in_turn("<think>hm</think>", "Real answer.")
    assert office.replies(office.ask()) == ["Real answer."]
