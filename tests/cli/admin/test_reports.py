import pytest

from lucy.pipeline.prompt import prompt_file
from lucy.store import days, ledger
from lucy.store.table import DAY
from world.life import call, link
from world.model import in_turn


def rows(ran):
    return [line.split() for line in ran.out.splitlines()[1:]]


def test_usage_adds_up_by_whatever_is_asked_for(office, lucy):
    earlier = days.day_of(office.clock.now() - 3 * DAY)
    counted = {"calls": 1, "dollars": 2.5, "expires": ledger.USAGE.expiry(office.table)}
    office.table.put(ledger.USAGE.key(office.bob.id, f"{earlier}#old/model"), counted)
    call(office, "add_todo", arguments={"text": "feed the zebra"})
    by_model = rows(lucy("usage", "--by", "model"))
    assert ["test/main", "0.0020", "2", "2,000", "200", "0"] in by_model
    assert ["old/model", "2.5000", "1", "0", "0", "0"] in by_model
    recent = rows(lucy("usage", "--days", 2, "--by", "person"))
    assert [(row[0], row[-1]) for row in recent] == [(office.ann.id, "1"), ("total", "1")]
    by_channel = rows(lucy("usage", "--by", "channel"))
    assert [row[0] for row in by_channel] == ["-", office.channel.id, "total"]
    assert rows(lucy("usage"))[0][1:3] == [office.bob.id, "old/model"]


@pytest.mark.parametrize(
    "words", [("usage", "--days", "0"), ("trace", "hello"), ("forget", "--user", "workspace")]
)
def test_a_bad_argument_is_refused(lucy, words):
    with pytest.raises(SystemExit, match="2"):
        lucy(*words)


def test_a_request_and_its_reply_lead_to_the_same_harmless_trace(office, lucy):
    root = call(office, "add_todo", text="note \x1b[2J this", arguments={"text": "feed the zebra"})
    office.ask("another matter", root)
    out = lucy("trace", link(root)).out
    assert out == lucy("trace", link(office.slack.replies(root)[0])).out
    assert all(part in out for part in ("add_todo", "feed the zebra", "$0.0010", "answered"))
    assert "\x1b" not in out
    assert "another matter" not in out


@pytest.mark.parametrize("kind", ["dm", "private"])
def test_private_words_take_a_flag_and_a_mood_never_shows(office, lucy, kind):
    root = office.ask("I don't understand this zebra report", office.slack.add_channel("x", kind))
    assert prompt_file("styles/teaching") in office.model.asked[-1].text()
    hidden, shown = (
        lucy("trace", link(root)).out,
        lucy("trace", link(root), "--include-private").out,
    )
    assert "test/main" in hidden
    assert "zebra" not in hidden
    assert "Noted" not in hidden
    assert "zebra" in shown
    assert "teaching" not in shown
    assert prompt_file("tone/heading") not in shown


def test_a_turn_from_before_a_compaction_is_traced(office, lucy):
    office.configure(LUCY_CONTEXT_TOKENS="8000")
    office.model.script, office.model.utility = in_turn("word " * 1500), in_turn("A summary.")
    root = office.ask("tell me about topic 0")
    for number in range(1, 5):
        office.ask(f"tell me about topic {number}", root)
    assert "topic 0" not in office.model.asked[-1].text()
    assert "topic 0" in lucy("trace", link(root)).out


def test_an_instant_reply_has_no_trace(office, lucy):
    ran = lucy("trace", link(office.mention("hi")))
    assert ran.status == 1
    assert "instant reply" in ran.err
