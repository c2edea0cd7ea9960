"""A line at the top of a DM goes to the thread of its latest task, which may be over."""

import pytest

from lucy.conversation import Thread
from lucy.local.slack import TEAM
from lucy.store import dms, inbox
from world.model import in_turn
from world.wire import aws_outage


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
