import pytest

from lucy.pipeline.humanize import FALLBACKS
from lucy.session.lease import Lease
from world.wire import nothing

RECEIVES = 6


def dead_letters(office):
    return [item["message"]["S"] for item in office.stored() if item["pk"]["S"] == "dead"]


@pytest.mark.parametrize("fatal", ["model", "users.info"])
def test_a_message_that_kills_every_worker_gets_one_apology_and_is_kept(office, capsys, fatal):
    office.wire.before(fatal, office.wire.kill, RECEIVES)
    root = office.ask("the poisonous request")
    [reply] = office.replies(root)
    [kept] = dead_letters(office)
    assert reply in FALLBACKS["error_task_failed"]
    assert "the poisonous request" in kept
    assert '"DeadLetters"' in capsys.readouterr().out
    assert not office.slack.working

    office.ask("something harmless", root)
    assert office.replies(root) == [reply, "Noted."]


def test_a_crash_while_apologising_does_not_double_the_apology(office):
    office.wire.before("model", office.wire.kill, RECEIVES)
    office.wire.after("chat.postMessage", office.wire.kill)
    assert len(office.replies(office.ask())) == 1


def test_a_wake_that_dies_after_its_answer_draws_no_apology(office, monkeypatch):
    deaths, release = [office.wire.kill] * RECEIVES, Lease.release

    def dying(*arguments):
        if deaths:
            deaths.pop()()
        return release(*arguments)

    monkeypatch.setattr(Lease, "release", dying)
    assert office.replies(office.ask()) == ["Noted."]
    assert not deaths
    assert not dead_letters(office)


def test_an_answer_that_was_posted_draws_no_apology_though_the_worker_kept_dying(office):
    for _ in range(RECEIVES):
        office.wire.after("agents.sessions.setStatus", nothing)
        office.wire.after("agents.sessions.setStatus", office.wire.kill)
    assert office.replies(office.ask()) == ["Noted."]
    assert not dead_letters(office)
