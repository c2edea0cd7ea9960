import json
import threading

import pytest
from werkzeug.wrappers import Response

from lucy.llm import models
from lucy.pipeline.humanize import FALLBACKS
from world.apis import server_sent
from world.model import Answer, Fault, in_turn
from world.office import MODEL_KEY


@pytest.mark.parametrize(
    "fault",
    [
        Fault(429),
        Fault(500),
        Fault(408),
        Fault(502, inside_200=True),
        Answer("half a", finish="error"),
        Answer("half a", finish="insufficient_system_resource"),
        Response("<html>Bad gateway</html>", content_type="text/html"),
        Response("{cut", content_type="application/json"),
        Response('{"error": {"code": 502}}', content_type="application/json"),
        server_sent([{"choices": [{"delta": {"content": "half a"}}]}]),
        server_sent([{"choices": [{"delta": {"content": 7}, "finish_reason": "stop"}]}]),
        server_sent(["[1]"]),
    ],
)
def test_a_passing_fault_is_ridden_out(office, fault):
    office.model.script = in_turn(fault, "All clear.")
    assert office.replies(office.ask()) == ["All clear."]


def test_the_providers_retry_after_is_honoured(office):
    office.model.script = in_turn(Fault(429, retry_after=9), "All clear.")
    office.ask()
    assert sum(office.clock.slept) == 9


def test_a_call_that_hangs_is_given_up_and_made_again(office, monkeypatch):
    monkeypatch.setattr(models, "CALL_SECONDS", 1)
    over = threading.Event()
    office.wire.before("model", lambda: over.wait(30))
    assert office.replies(office.ask()) == ["Noted."]
    assert office.wire.crossed.count("model") == 2
    over.set()


@pytest.mark.parametrize(
    ("fault", "tries"), [(Fault(503), 3), (Fault(404), 1), (Fault(429, retry_after=3600), 1)]
)
def test_when_a_fault_lasts_the_fallback_model_answers(office, fault, tries):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.script = lambda asked: "Spare here." if asked.model == "test/spare" else fault
    assert office.replies(office.ask()) == ["Spare here."]
    assert len(office.model.asked) == tries + 1


@pytest.mark.parametrize(
    ("status", "pool", "tries"),
    [(429, "error_rate_limit", 8), (503, "error_connection", 8), (402, "error_generic", 1)],
)
def test_when_no_model_answers_she_sends_one_plain_message_with_no_raw_error(
    office, logged, status, pool, tries
):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.script = in_turn(Fault(status, "acct_9931 is in trouble"))
    [reply] = office.replies(office.ask())
    assert reply in FALLBACKS[pool]
    assert len(office.model.asked) == tries
    assert not office.slack.working
    assert "acct_9931" not in str(office.slack.calls)
    assert logged("Model fault")[-1].cause == "acct_9931 is in trouble"


def test_the_thread_lives_on_after_a_failure(office):
    office.model.script = in_turn(Fault(402), "Back again.")
    root = office.ask()
    office.ask("try that again", root)
    assert office.replies(root)[-1] == "Back again."


def test_half_a_surrogate_pair_from_the_model_ruins_nothing(office):
    office.model.script = in_turn("Broken\ud83d emoji.", "Fine.")
    root = office.ask()
    office.ask("and the rest of it?", root)
    assert office.replies(root) == ["Broken? emoji.", "Fine."]


@pytest.mark.parametrize("fault", [Fault(403, "flagged"), Fault(400, "prompt is too long")])
def test_a_request_that_the_model_refuses_is_not_sent_again(office, fault):
    office.model.script = lambda asked: fault if "poison" in asked.text() else "Fine."
    root = office.ask()
    office.ask("poison", root)
    office.ask("what is the capital of Peru?", root)
    assert office.replies(root)[::2] == ["Fine.", "Fine."]


def test_a_fallback_is_logged_with_its_cause_and_counted(office, capsys, logged):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    refusal = Fault(400, f"Key {MODEL_KEY} may not use this model")
    office.model.script = lambda asked: "Spare here." if asked.model == "test/spare" else refusal
    office.ask()
    [fault], [fallback] = logged("Model fault"), logged("Falling back")
    assert (fault.model, fault.status) == ("test/main", 400)
    assert fault.cause.endswith("may not use this model")
    assert MODEL_KEY not in fault.cause
    assert fallback.fallback == "test/spare"
    assert '"ModelFallbacks":[1.0]' in capsys.readouterr().out


WORDS = "my diagnosis came back on Tuesday"
UPSTREAM = json.dumps({"error": {"message": "the real reason"}})


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Provider returned error", "metadata": {"raw": UPSTREAM}}},
        [{"error": {"message": "the real reason"}}],
        {"error": {"message": "the real reason", "metadata": {"flagged_input": "diagnosis"}}},
        {"detail": [{"msg": "the real reason", "input": "diagnosis"}]},
        {"message": f"the real reason: {{'content': '{WORDS}'}}"},
    ],
)
def test_the_log_has_a_nested_reason_and_none_of_the_persons_words(office, logged, body):
    office.model.script = in_turn(Response(json.dumps(body), 400, content_type="application/json"))
    office.ask(WORDS)
    [fault] = logged("Model fault")
    assert "the real reason" in fault.cause
    assert "diagnosis" not in fault.cause


def test_the_log_does_not_have_what_the_model_was_writing_when_it_failed(office, logged):
    unparsed = Fault(500, "Failed to parse input at pos 0: Dana is ill", inside_200=True)
    office.model.script = in_turn(unparsed, "Fine.")
    office.ask()
    assert [each.cause for each in logged("Model fault")] == ["Failed to parse input at pos 0"]
