"""A line at the top of a DM goes to the thread of its latest task, which may be over."""

import pytest

from lucy.conversation import Thread
from lucy.flows.taking import IN_TIME
from lucy.local.slack import TEAM
from lucy.store import dms, inbox
from world.model import Fault, calls, in_turn
from world.tracker import create, delete
from world.wire import aws_outage, nothing


@pytest.fixture
def over(office):
    """A thread whose task is over, though the DM's hint still names it."""
    root = office.say("what is our refund window?", office.dm)
    asked = inbox.find(office.table, Thread(TEAM, root["channel"], root["ts"]), root["ts"])
    office.work()
    office.clock.time += 60
    dms.place(office.table, asked)
    office.model.asked.clear()
    return root


def overtake(office):
    """Work on the second wake in the queue while a slow worker has the first."""
    sqs, url = office.queue.client, office.queue.url
    [slow] = sqs.receive_message(QueueUrl=url)["Messages"]
    assert office.work_once()
    sqs.change_message_visibility(
        QueueUrl=url, ReceiptHandle=slow["ReceiptHandle"], VisibilityTimeout=0
    )
    office.work()


def test_a_reply_is_not_answered_before_the_line_that_it_replies_to(office, over):
    line = office.say("list the renewals", office.dm)
    office.say("only the EU ones", line)

    overtake(office)

    [asked] = office.model.asked
    assert asked.latest.index("list the renewals") < asked.latest.index("only the EU ones")
    assert office.replies(line) == office.replies(over) == ["Noted."]


def test_a_reply_to_a_line_that_joins_a_task_is_answered_in_its_own_thread(office):
    office.model.script = in_turn("Both.", "The third.")
    root = office.say("find the renewals", office.dm)
    line = office.say("and the refunds", office.dm)
    office.say("what is the capital of Peru?", line)

    overtake(office)

    assert (office.replies(root), office.replies(line)) == (["Both."], ["The third."])


def test_a_reply_waits_for_no_wake_that_triage_failed_to_send(office, over):
    line = office.slack.write(office.ann, office.dm, "list the renewals")
    office.wire.before("SendMessage", aws_outage)
    assert office.deliver(office.slack.events(line)[0]) == 500
    office.say("only the EU ones", line)

    office.work()
    assert office.replies(line) == ["Noted."]

    assert office.deliver(office.slack.events(line)[0]) == 200  # Slack's retry.
    office.work()
    assert office.replies(line) == ["Noted."]


@pytest.fixture
def old_card(office, tracker):
    """A thread whose card has waited too long for a new line to join its task."""
    office.model.script = in_turn(calls(delete()))
    root = office.ask("delete the ticket", office.dm)
    office.clock.time += 400
    office.model.asked.clear()
    return root


@pytest.mark.parametrize("host", ["over", "old_card"])
def test_an_edit_goes_on_with_its_line(office, request, host):
    request.getfixturevalue(host)
    office.model.script = in_turn("Listed.")
    line = office.say("list the Berlin renewals", office.dm)
    office.deliver(office.slack.edit(line, "list the Lisbon renewals"))

    assert office.work_once()  # The line's own wake, which passes it on.
    assert len(inbox.waiting(office.table, Thread(TEAM, line["channel"], line["ts"]))) == 2
    office.work()

    [asked] = office.model.asked
    assert "Lisbon" in asked.latest
    assert office.replies(line) == ["Listed."]


def test_an_edit_that_arrives_as_its_line_leaves_follows_it(office, over):
    line = office.say("list the Berlin renewals", office.dm)
    edit = office.slack.edit(line, "list the Lisbon renewals")
    office.wire.after("UpdateItem", lambda: office.wire.before("PutItem", office.work_once))
    office.deliver(edit)
    overtake(office)
    assert "Lisbon" in office.model.asked[-1].latest
    assert office.replies(line) == ["Noted."]


@pytest.mark.parametrize("host", ["over", "old_card"])
@pytest.mark.parametrize("where", ["under it", "under its reply", "at the top"])
def test_a_stop_reaches_a_line_that_is_visiting(office, tracker, request, host, where):
    root = request.getfixturevalue(host)
    office.model.script = in_turn(calls(create()), "Filed.")
    line = office.say("file a ticket", office.dm)
    if where != "under it":
        office.say("for the renewal", line)
    office.say("stop", office.dm if where == "at the top" else line)
    office.work()

    assert not office.model.asked
    assert not any("file a ticket" in str(item.get("message")) for item in office.stored())
    assert bool(office.cards(root)) == (host == "old_card" and where != "at the top")


@pytest.mark.parametrize("has_joined", [False, True])
def test_a_stop_under_a_line_ends_the_task_that_it_joins_and_no_other(
    office, tracker, old_card, has_joined
):
    office.model.script = in_turn("One moment.", calls(create()), "Filed.")
    root, lines = office.say("find the renewals", office.dm), []

    def add():
        lines.append(office.say("and file a ticket", office.dm))

    def stop():
        office.say("stop", lines[0])

    for action in [add, stop] if has_joined else [lambda: (add(), stop())]:
        office.wire.before("model", action)
    office.work()

    assert not tracker.ran
    [reply] = office.replies(root)
    assert "hadn't changed anything" in reply
    assert office.card(old_card)


def test_a_stop_under_an_old_card_spares_a_line_that_only_passes_through(office, old_card):
    office.model.script = in_turn("Lima.")
    line = office.say("what is the capital of Peru?", office.dm)
    office.say("stop", old_card)
    office.work()
    assert not office.cards(old_card)
    assert office.replies(line) == ["Lima."]


def test_a_stop_for_a_task_under_a_line_spares_the_task_that_the_line_joined(office, tracker):
    office.model.script = in_turn(calls(delete()), calls(create()), "Filed.")
    root = office.say("delete the ticket", office.dm)
    line = office.ask("the Berlin one", office.dm)
    office.say("file one for Lima", line)
    office.wire.before("model", lambda: office.say("stop", line))
    office.work()
    assert not tracker.ran
    assert office.cards(root)


@pytest.mark.parametrize("where", ["under it", "under the task", "at the top"])
@pytest.mark.parametrize("moment", ["model", "chat.postMessage"])
def test_a_stop_reaches_a_line_whose_task_fails_before_it_hears_either(
    office, tracker, moment, where
):
    def script(asked):
        if "file a ticket" not in asked.latest:
            return Fault(400)
        return "Filed." if asked.results else calls(create())

    def stop():
        places = {"under it": lines[0], "under the task": root, "at the top": office.dm}
        office.say("stop", places[where])

    office.model.script = script
    root, lines = office.say("find the renewals", office.dm), []
    office.wire.before(
        "model",
        lambda: (
            lines.append(office.say("and file a ticket", office.dm)),
            stop() if moment == "model" else office.wire.before(moment, stop),
        ),
    )
    office.work()
    assert not tracker.ran
    assert not any("file a ticket" in asked.text() for asked in office.model.asked)
    assert moment == "model" or office.whispers() == [(office.ann.id, IN_TIME)]
    assert not any("file a ticket" in str(item.get("message")) for item in office.stored())


@pytest.mark.parametrize("where", ["under it", "at the top"])
def test_a_stop_follows_a_line_that_begins_as_it_is_claimed(office, tracker, old_card, where):
    office.model.script = in_turn(calls(delete("OPS-8")))
    line = office.say("delete the other ticket", office.dm)
    office.wire.after("Query", lambda: office.wire.before("UpdateItem", office.work))
    office.say("stop", line if where == "under it" else office.dm)
    assert office.cards(line)
    office.work()
    assert not office.cards(line)
    assert bool(office.cards(old_card)) == (where == "under it")


def test_a_stop_finds_a_line_that_moves_on_between_its_reads(office, tracker, old_card):
    office.model.script = in_turn(calls(create()), "Filed.")
    office.say("file a ticket", office.dm)
    office.wire.after("Query", nothing)  # The sender's jobs.
    office.wire.after("Query", office.work_once)
    office.say("stop", office.dm)
    office.work()
    assert not office.model.asked


def test_a_late_stop_under_one_line_spares_another(office):
    def add_and_stop():
        lines.append(office.say("what is the capital of Peru?", office.dm))
        office.wire.before("chat.postMessage", lambda: office.say("stop", lines[0]))

    office.model.script = in_turn("One moment.", Fault(400), "Lima.")
    office.say("find the renewals", office.dm)
    lines = []
    office.wire.before("model", lambda: lines.append(office.say("in Berlin", office.dm)))
    office.wire.before("model", add_and_stop)
    office.work()
    assert office.replies(lines[1]) == ["Lima."]
