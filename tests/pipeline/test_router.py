import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.config.vendors import DEFAULT_MODELS
from lucy.pipeline.router import classify_and_route


@pytest.mark.parametrize(
    ("message", "depth", "intent", "tier", "modules"),
    [
        ("thanks, that helped a lot", 0, "chat", "fast", ()),
        ("what's the capital of Peru?", 0, "lookup", "fast", ()),
        ("yes, send it", 2, "confirmation", "default", ()),
        ("and for last year?", 7, "followup", "default", ()),
        ("what's on my calendar?", 0, "tool_use", "default", ()),
        ("alert me if errors pass 2%", 0, "monitoring", "default", ()),
        ("Hey Lucy, could you please merge PR 118?", 0, "command", "default", ()),
        ("I need a regex for postcodes", 0, "code", "code", ("coding",)),
        ("export all contacts", 0, "data", "code", ("data_tasks",)),
        ("turn these notes into a PDF", 0, "document", "document", ("data_tasks",)),
        ("investigate why activation fell", 0, "reasoning", "research", ("research",)),
    ],
)
def test_each_intent_has_its_tier_model_and_modules(message, depth, intent, tier, modules):
    choice = classify_and_route(message, depth)
    assert (choice.intent, choice.tier, choice.prompt_modules) == (intent, tier, modules)
    assert choice.model == DEFAULT_MODELS[tier]


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("create a ticket for the Python upgrade", "command"),
        ("add Tom to the code review", "command"),
        ("forward the PDF to legal", "command"),
        ("tell me if Sam replied", "tool_use"),
        ("did the script run last night?", "tool_use"),
        ("thanks for that can you look for the signed NDA", "tool_use"),
    ],
)
def test_a_keyword_alone_decides_nothing(message, intent):
    assert classify_and_route(message).intent == intent


def test_a_yes_confirms_only_where_there_is_something_to_confirm():
    assert classify_and_route("yes").intent == "chat"
    assert classify_and_route("yes", prev_had_tool_calls=True).intent == "confirmation"
    assert classify_and_route(":+1:", 2, prev_had_tool_calls=True).intent == "confirmation"


def test_a_short_message_is_a_followup_only_deep_in_a_thread():
    assert classify_and_route("shorter please", 5).intent == "tool_use"
    assert classify_and_route("shorter please", 6).intent == "followup"


def test_a_clear_request_keeps_its_intent_deep_in_a_thread():
    assert classify_and_route("send it", 9).intent == "command"
    assert classify_and_route("now as a PDF", 9).intent == "document"


def test_the_fast_tier_gives_way_in_a_long_thread_or_after_tools():
    assert classify_and_route("thanks", 3).tier == "fast"
    assert classify_and_route("thanks", 4).tier == "default"
    assert classify_and_route("thanks", 1, prev_had_tool_calls=True).tier == "default"


def test_a_tier_without_a_model_uses_the_default_model():
    models = {"default": "medium", "fast": "small"}
    assert classify_and_route("hi", models=models).model == "small"
    assert classify_and_route("debug this", models=models).model == "medium"


def test_a_request_is_found_at_either_end_of_a_long_paste():
    paste = "a line of notes\n" * 2500
    assert classify_and_route(f"Make slides from this:\n{paste}").intent == "document"
    assert classify_and_route(f"{paste}Make slides from this").intent == "document"


def test_another_language_gets_the_default_route():
    assert classify_and_route("¿Qué reuniones tengo mañana?").intent == "tool_use"


@settings(deadline=None)
@given(st.text(), st.integers(0, 10), st.booleans())
def test_any_text_gets_a_model_and_a_reason(message, depth, at_work):
    choice = classify_and_route(message, depth, at_work)
    assert choice.model == DEFAULT_MODELS[choice.tier]
    assert choice.reason
