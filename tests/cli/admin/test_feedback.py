import itertools
import json

import pytest

from lucy.local.slack import LUCY, events
from lucy.store import feedback
from world.model import Answer, in_turn

MOMENTS = itertools.count(1_900_000_000)
REQUEST = "give the Henderson numbers the usual treatment"


def reaction(office, message, name, kind="added", by=None):
    item = {"type": "message", "channel": message["channel"], "ts": message["ts"]}
    event = {"type": f"reaction_{kind}", "user": (by or office.ann).id, "reaction": name}
    more = {"item": item, "item_user": message["user"], "event_ts": f"{next(MOMENTS)}.000001"}
    return events.envelope(event | more)


def dislike(office, text=REQUEST, place=None):
    [reply] = office.slack.replies(office.ask(text, place))
    office.deliver(reaction(office, reply, "-1"))
    return reply


def counts(office):
    return [(each.up, each.down) for each in feedback.rated(office.table)]


def test_a_thumb_is_kept_with_its_turns_route_model_and_cost(office):
    office.model.script = in_turn(Answer("Here.", cost=0.02))
    reply = dislike(office, "fix this python script")
    office.deliver(reaction(office, reply, "+1::skin-tone-4", by=office.bob))
    [rated] = feedback.rated(office.table)
    assert (rated.up, rated.down) == (1, 1)
    assert (rated.exchange.intent, rated.exchange.model, rated.exchange.dollars) == (
        "code",
        "test/main",
        0.02,
    )


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0)])
def test_removal_undoes_a_thumb_in_whatever_order_they_arrive(office, order):
    [reply] = office.slack.replies(office.ask())
    both = [reaction(office, reply, "-1::skin-tone-2", kind) for kind in ("added", "removed")]
    for index in order:
        office.deliver(both[index])
    assert counts(office) == []


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_of_one_persons_two_thumbs_only_the_later_counts(office, order):
    [reply] = office.slack.replies(office.ask())
    both = [reaction(office, reply, name) for name in ("-1", "+1")]
    for index in order:
        office.deliver(both[index])
    assert counts(office) == [(1, 0)]
    office.deliver(reaction(office, reply, "+1", "removed"))
    assert counts(office) == [(0, 1)]


def test_other_reactions_and_other_peoples_messages_cost_nothing(office):
    office.deliver(reaction(office, office.slack.write(LUCY, office.channel, "hi"), "tada"))
    office.deliver(reaction(office, office.slack.write(office.bob, office.channel, "hi"), "-1"))
    assert not office.wire.crossed


@pytest.mark.parametrize("form", [(), ("--export",)])
def test_private_text_is_shown_only_when_the_operator_asks(office, lucy, form):
    dislike(office, "the public one")
    dislike(office, "a secret plan", office.dm)
    dislike(office, "a secret deal", office.slack.add_channel("board", "private"))
    shown = lucy("feedback", *form).out
    assert "the public one" in shown
    assert "secret" not in shown
    assert lucy("feedback", *form, "--include-private").out.count("secret") == 2


def test_a_corrected_case_becomes_an_example_that_routing_follows(office, lucy, tmp_path):
    dislike(office)
    case, cases = json.loads(lucy("feedback", "--export").out), tmp_path / "cases.jsonl"
    assert case["expect"]["intent"] != "data"
    greeting = {"text": "hello", "expect": {"intent": "data", "gate": "agent"}}
    cases.write_text(f"{json.dumps(case | {'expect': {'intent': 'data'}})}\n{json.dumps(greeting)}")

    for action, model in [("--learn", "test/code"), ("--unlearn", "test/main")]:
        assert lucy("feedback", action, cases).status == 0
        office.configure(LUCY_MODEL_CODE="test/code")
        office.ask(f"Please {REQUEST}!")
        assert office.model.asked[-1].model == model
        assert office.replies(office.mention("hello"))
