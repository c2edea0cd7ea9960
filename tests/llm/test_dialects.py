"""Chat completions as each endpoint speaks them."""

import json

import pytest

from lucy.completion import Call
from lucy.config import vendors
from lucy.dialogue import Returned, Said, Step
from lucy.llm import ModelRequest
from lucy.llm.chat import ChatCompletions
from lucy.local.serving import json_response
from world.model import Fault, in_turn
from world.providers import UNSIGNED

CHAT = ChatCompletions(None)


def body_for(url, model, tier="default"):
    parts = [Said("hi"), Step("", (Call("c1", "look", "{}"),)), Returned("c1", "seen")]
    request = ModelRequest(tier, "You are Lucy.", parts, 100, session="s1")
    dialect = vendors.dialect_of(vendors.vendor_at(url), "chat", model)
    return CHAT.body(model, request, parts, dialect)


def test_known_providers_need_no_refusal_to_be_asked_rightly():
    routed = body_for("https://openrouter.ai/api/v1", "google/gemini-4-argon", "utility")
    assert (routed["session_id"], routed["reasoning"]) == ("s1", {"effort": "none"})
    assert routed["messages"][2]["reasoning_details"][0]["data"] == UNSIGNED
    gemini = body_for("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-4")
    assert UNSIGNED in json.dumps(gemini["messages"][2]["tool_calls"][0]["extra_content"])
    assert "prompt_cache_key" not in gemini
    deepseek = body_for("https://api.deepseek.com", "deepseek-v4", "utility")
    assert (deepseek["max_tokens"], deepseek["thinking"]) == (100, {"type": "disabled"})
    assert deepseek["messages"][2]["reasoning_content"]


def test_only_openrouter_gets_her_name_and_each_gets_the_session(office, monkeypatch):
    root = office.ask()
    monkeypatch.setattr(vendors, "vendor_at", lambda _: vendors.OPENROUTER)
    office.configure(OPENAI_API_KEY="sk-or-5f1c9a7e30b2")
    office.model.provider.forget()
    office.ask("and the rest?", root)
    other, openrouter = office.model.asked
    assert other.body["prompt_cache_key"] == openrouter.body["session_id"]
    assert "session_id" not in other.body
    assert openrouter.headers.keys() - other.headers.keys() == {"x-openrouter-title"}


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("prompt_cache_key", "property 'prompt_cache_key' is unsupported"),
        ("stream_options", "Extra inputs are not permitted: stream_options"),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
def test_an_endpoint_that_refuses_a_field_is_asked_without_it_from_then_on(office, field, words):
    office.model.script = lambda asked: Fault(400, words) if field in asked.body else "Fine."
    assert office.replies(office.ask()) + office.replies(office.ask()) == ["Fine.", "Fine."]
    assert len(office.model.asked) == 3


def test_a_refusal_that_only_quotes_a_field_teaches_nothing(office):
    office.model.script = in_turn(*[Fault(403, "flagged: max_completion_tokens")] * 2, "Fine.")
    office.ask()
    office.ask()
    assert office.model.asked[-1].body["max_tokens"]


@pytest.mark.parametrize("status", [400, 500], ids=["vLLM", "llama.cpp"])
def test_a_template_that_wants_roles_to_alternate_gets_the_messages_joined(office, status):
    def script(asked):
        roles = [message["role"] for message in asked.messages[1:]]
        is_alternating = roles == (["user", "assistant"] * len(roles))[: len(roles)]
        return "Fine." if is_alternating else Fault(status, "Conversation roles must alternate")

    office.model.script = script
    root = office.ask()
    office.ask("and the rest?", root)
    assert office.replies(root) == ["Fine.", "Fine."]
    assert office.model.asked[-1].messages[-1]["content"].endswith("\n\nand the rest?")


@pytest.mark.parametrize(
    ("takes", "efforts"), [("low", ["none", "low"]), (None, ["none", "low", None])]
)
def test_a_side_call_settles_for_the_least_reasoning_that_its_model_takes(office, takes, efforts):
    refusal = Fault(400, "Reasoning is mandatory for this endpoint")
    office.model.utility = lambda a: "{}" if a.body.get("reasoning_effort") == takes else refusal
    office.ask("see to it")
    office.ask("see to it")
    asked = [each.body.get("reasoning_effort") for each in office.model.asked_utility]
    assert asked == [*efforts, takes]


def test_an_endpoint_that_does_not_stream_is_understood(office):
    whole = {"choices": [{"message": {"role": "assistant", "content": "Whole."}}]}
    office.model.script = lambda _: json_response(whole)
    assert office.replies(office.ask()) == ["Whole."]


def piece(arguments, name=None, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


@pytest.mark.parametrize(
    "pieces",
    [
        [
            piece("", "a", index=0, id="1"),
            piece("", "b", index=1, id="2"),
            piece("{}", index=1),
            piece("{}", index=0),
        ],
        [piece("{}", "a", index=0, id="1"), piece("{}", "b", index=0, id="2")],
        [piece("{", "a", id=""), piece("}"), piece({}, "b", id=""), piece("{}")],
        [
            piece("{", "a", index=0, id="1"),
            piece("}", "a", index=0, id="1"),
            piece("{}", "b", index=1),
        ],
    ],
    ids=["interleaved", "one index", "no index", "name repeated"],
)
def test_streamed_calls_are_kept_apart(pieces):
    chunks = [{"choices": [{"delta": {"tool_calls": [each]}}]} for each in pieces]
    answer = CHAT.completion("m", [*chunks, {"choices": [{"delta": {}, "finish_reason": "stop"}]}])
    assert [(call.name, call.arguments) for call in answer.calls] == [("a", "{}"), ("b", "{}")]


def test_thinking_that_only_the_total_counts_is_paid_for():
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    chunk = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}], "usage": usage}
    assert CHAT.completion("m", [chunk]).usage.output_tokens == 105
