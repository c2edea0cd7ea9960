import threading

import pytest
from werkzeug.wrappers import Response

from lucy.llm import client
from lucy.pipeline.humanize import FALLBACKS
from world.model import Answer, Fault, in_turn


@pytest.mark.parametrize(
    "fault",
    [
        Fault(429),
        Fault(500),
        Fault(408),
        Fault(502, inside_200=True),
        Answer("half a", finish="error"),
        Response("<html>Bad gateway</html>", content_type="text/html"),
        Response("{cut", content_type="application/json"),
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
    monkeypatch.setattr(client, "CALL_SECONDS", 1)
    over = threading.Event()
    office.wire.before("model", lambda: over.wait(30))
    assert office.replies(office.ask()) == ["Noted."]
    assert office.wire.crossed.count("model") == 2
    over.set()


@pytest.mark.parametrize(
    ("fault", "tries"), [(Fault(503), 3), (Fault(404), 1), (Fault(429, retry_after=3600), 1)]
)
def test_then_the_fallback_model_answers(office, fault, tries):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.script = lambda asked: "Spare here." if asked.model == "test/spare" else fault
    assert office.replies(office.ask()) == ["Spare here."]
    assert len(office.model.asked) == tries + 1


@pytest.mark.parametrize(
    ("status", "pool", "tries"),
    [(429, "error_rate_limit", 8), (503, "error_connection", 8), (402, "error_generic", 1)],
)
def test_then_one_plain_message_with_no_raw_error(office, capsys, status, pool, tries):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    office.model.script = in_turn(Fault(status, "acct_9931 is in trouble"))
    [reply] = office.replies(office.ask())
    assert reply in FALLBACKS[pool]
    assert len(office.model.asked) == tries
    assert not office.slack.working
    assert "acct_9931" not in capsys.readouterr().out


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
