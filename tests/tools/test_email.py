import json

import pytest

from world.agentmail import ADDRESS, KEY, AgentMail
from world.life import result_of
from world.model import use

MAIL = {"to": ["kim@vendor.example"], "subject": "Quote", "text": "For Ann: what is the price?"}


@pytest.fixture
def inbox(office):
    with AgentMail() as server:
        office.configure(
            AGENTMAIL_API_KEY=KEY, AGENTMAIL_INBOX=ADDRESS, AGENTMAIL_API_URL=server.url
        )
        yield server


def approve(office, tool, place=None, **arguments):
    office.model.script = use(tool, arguments)
    card = office.card(office.ask("write to them", place))
    shown = json.dumps(card)
    office.click(card, "Approve")
    office.work()
    return shown, office.model.asked[-1].results[-1]


def test_nothing_is_sent_when_the_card_is_cancelled(office, inbox):
    office.model.script = use("send_email", MAIL)
    office.click(office.card(office.ask()), "Cancel")
    office.work()
    assert not inbox.keys


@pytest.mark.parametrize(("lost", "outcome"), [(0, "Sent"), (2, "Sent"), (3, "Outcome unknown")])
def test_a_lost_response_is_retried_under_the_same_key(office, inbox, lost, outcome):
    inbox.lost = lost
    card, result = approve(office, "send_email", **MAIL)
    assert "kim@vendor.example" in card
    assert outcome in result
    assert inbox.sent == [MAIL]
    assert inbox.keys == inbox.keys[:1] * min(lost + 1, 3)


def test_another_call_has_another_key(office, inbox):
    for _ in range(2):
        approve(office, "send_email", **MAIL)
    assert inbox.sent == [MAIL, MAIL]


def test_a_refusal_is_a_plain_failure(office, inbox):
    office.configure(AGENTMAIL_API_KEY="am-key-revoked-0000")
    assert "Failed: AgentMail answered with HTTP 403" in approve(office, "send_email", **MAIL)[1]


def test_an_answer_belongs_to_the_conversation_that_began_the_thread(office, inbox):
    office.configure(LUCY_EMAIL_READERS=office.bob.id)
    approve(office, "send_email", office.dm, **MAIL)
    answer = inbox.receive("kim@vendor.example", "It costs 900", inbox.messages[0]["thread_id"])
    for number in range(120):
        inbox.receive("noise@else.example", f"noise {number}")
    name = answer["message_id"]
    assert "It costs 900" in result_of(office, "list_emails", office.dm)
    assert "It costs 900" in result_of(office, "read_email", office.dm, id=name)
    assert "It costs" not in result_of(office, "list_emails")
    bobs = office.slack.add_channel("bob", "dm")
    assert "no email" in result_of(office, "read_email", bobs, office.bob, id=name)
    assert "no email" in result_of(office, "reply_to_email", id=name, text="Fine")
    assert "no email" in result_of(office, "read_email", id="<none@mail.example>")


def test_unsolicited_mail_is_for_named_readers_in_their_own_dm(office, inbox):
    name = inbox.receive("x@else.example", None, html="<p>Buy <b>now</b></p>")["message_id"]
    assert "no email" in result_of(office, "read_email", office.dm, id=name)
    office.configure(LUCY_EMAIL_READERS=office.ann.id)
    assert "Buy **now**" in result_of(office, "read_email", office.dm, id=name)
    assert "no email" in result_of(office, "read_email", id=name)


def test_a_replys_card_shows_everyone_it_goes_to(office, inbox):
    office.configure(LUCY_EMAIL_READERS=office.ann.id)
    more = {"reply_to": ["Desk <desk@other.example>"], "cc": ['"Lee, J" <lee@vendor.example>']}
    mail = inbox.receive("Kim <kim@vendor.example>", "Well?", **more)
    card, _ = approve(
        office, "reply_to_email", office.dm, id=mail["message_id"], text="Yes", to_all=True
    )
    to, cc = ["desk@other.example"], ["kim@vendor.example", "lee@vendor.example"]
    assert inbox.sent == [{"to": to, "cc": cc, "text": "Yes"}]
    assert all(address in card for address in to + cc)
    assert inbox.messages[-1]["thread_id"] == mail["thread_id"]


@pytest.mark.parametrize(
    "odd",
    [
        {"subject": "Hi\r\nBcc: x@else.example"},
        {"cc": ["a@b.example\n"]},
        {"to": ["a@b.example, c@d.example"]},
        {"to": ["boss@acme.example <x@else.example>"]},
        {"to": ["kim@vеndor.example"]},
    ],
)
def test_header_injection_and_odd_addresses_are_refused(office, inbox, odd):
    assert "Invalid arguments" in result_of(office, "send_email", **MAIL | odd)
    assert not inbox.keys


def test_a_dms_email_stays_private_when_the_answer_to_its_send_is_lost(office, inbox):
    office.configure(LUCY_EMAIL_READERS=office.bob.id)
    inbox.lost = 3
    mail = {"to": ["kim@law.example"], "subject": "Advice", "text": "Ann plans to resign"}
    approve(office, "send_email", office.dm, **mail)
    bobs = office.slack.add_channel("bob", "dm")
    assert "plans to resign" not in result_of(office, "list_emails", bobs, office.bob)


def test_sending_it_again_does_not_open_the_email_whose_answer_was_lost(office, inbox):
    office.configure(LUCY_EMAIL_READERS=office.bob.id)
    inbox.lost = 3
    assert "Outcome unknown" in approve(office, "send_email", office.dm, **MAIL)[1]
    assert "Sent" in approve(office, "send_email", office.dm, **MAIL)[1]
    bobs = office.slack.add_channel("bob", "dm")
    assert MAIL["text"] not in result_of(office, "list_emails", bobs, office.bob)


def test_an_email_that_was_refused_hides_no_strangers_of_its_subject(office, inbox):
    office.configure(LUCY_EMAIL_READERS=office.bob.id, AGENTMAIL_API_KEY="am-key-revoked-0000")
    assert "Failed" in approve(office, "send_email", office.dm, **MAIL)[1]
    office.configure(AGENTMAIL_API_KEY=KEY)
    inbox.receive("x@else.example", "Ours is 700", subject=MAIL["subject"])
    bobs = office.slack.add_channel("bob", "dm")
    assert "Ours is 700" in result_of(office, "list_emails", bobs, office.bob)
