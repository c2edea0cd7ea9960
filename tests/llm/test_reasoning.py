"""Reasoning goes back where it is still good. The scripted Claude fails any stale block."""

import pytest

from lucy.agent.model_step import ModelStep
from world.model import Fault, calls, in_turn, use
from world.office import MODEL_KEY
from world.providers import THOUGHT, Claude, DeepSeek, Gemini
from world.tracker import delete, search


def blocks(office):
    return [len(Claude.blocks(asked)) for asked in office.model.asked]


def two_searches():
    return in_turn(calls(search("a")), calls(search("b")), "Done.")


def test_claudes_thinking_is_left_behind_when_room_is_made_and_then_builds_up_again(
    office, tracker
):
    tracker.answer = lambda _, arguments: "row " * (9_000 if arguments["query"] == "b" else 1)
    steps = in_turn(calls(search("a")), calls(search("b")), calls(search("c")), "Done.")
    too_long = Fault(400, "prompt is too long")
    office.model.script = lambda asked: too_long if len(asked.text()) > 30_000 else steps(asked)
    assert office.replies(office.ask()) == ["Done."]
    assert blocks(office) == [0, 1, 2, 0, 1]


def test_claude_takes_a_thread_in_which_somebody_asked_while_a_card_waited(office, tracker):
    office.model.script = in_turn(calls(delete()), "Hi Bob.", "Gone.", "Any time.")
    root = office.ask()
    office.ask("what is the capital of Peru?", root, by=office.bob)
    office.click(office.card(root), "Approve")
    office.work()
    office.ask("and what is left to do?", root)
    assert office.replies(root)[-1] == "Any time."
    assert blocks(office) == [0, 1, 0, 1]


def test_claude_takes_a_thread_whose_trend_line_changes_and_changes_back(office, monkeypatch):
    root = None
    for trend in ("", "", "energy mostly low", "energy mostly low", ""):
        monkeypatch.setattr(ModelStep, "_trend", trend)
        asked = office.ask("what is the capital of Peru?", root or office.dm)
        root = root or asked
    assert blocks(office) == [0, 1, 0, 1, 2]


def test_reasoning_goes_only_to_the_model_that_wrote_it(office, tracker):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.script = in_turn(calls(search("a")), Fault(404), calls(search("b")), "Done.")
    office.ask()
    assert [asked.model for asked in office.model.asked][2:] == ["test/spare", "test/main"]
    assert blocks(office) == [0, 1, 0, 1]


def test_reasoning_that_is_refused_all_the_same_is_dropped_for_good(office, tracker):
    root = office.ask()
    office.model.provider.forget()
    office.model.script = two_searches()
    office.ask("look them up", root)
    assert office.replies(root)[-1] == "Done."
    assert (len(office.model.refusals), blocks(office)) == (1, [0, 0, 1, 2])


def test_reasoning_that_holds_her_secret_is_left_out_since_masking_would_break_it(office, tracker):
    block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "signature": "s"}
    leak = {"reasoning_details": [block | {"text": f"The key is {MODEL_KEY}"}]}
    office.model.script = in_turn(calls(search(), extra=leak), "Done.")
    assert office.replies(office.ask()) == ["Done."]
    assert MODEL_KEY not in str(office.stored())


@pytest.mark.parametrize("provider", [Gemini, DeepSeek])
def test_a_providers_own_field_goes_back_on_every_step(office, tracker, provider):
    office.model.provider = provider()
    office.model.script = two_searches()
    assert office.replies(office.ask()) == ["Done."]
    assert office.model.asked[-1].raw.decode().count(THOUGHT) == 2
    assert not office.model.refusals


@pytest.mark.parametrize("provider", [Gemini, DeepSeek])
def test_gemini_and_deepseek_take_over_from_another_model_in_mid_task(office, tracker, provider):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.provider = provider()
    loop = use(*search())
    office.model.script = lambda a: Fault(404) if a.results and a.model == "test/main" else loop(a)
    assert office.replies(office.ask()) + office.replies(office.ask()) == ["Done.", "Done."]
    assert len(office.model.refusals) == 1


def test_a_detail_follows_its_call_to_a_new_id(office, tracker):
    detail = {"type": "reasoning.encrypted", "data": "opaque==", "id": "call_0", "index": 0}
    sealed = {"reasoning_details": [detail]}
    office.model.script = in_turn(*(calls(search(q), extra=sealed) for q in "ab"), "Done.")
    office.ask()
    first, second = (m for m in office.model.asked[-1].messages if m["role"] == "assistant")
    assert first["reasoning_details"] == [detail]
    assert second["reasoning_details"] == [detail | {"id": second["tool_calls"][0]["id"]}]
