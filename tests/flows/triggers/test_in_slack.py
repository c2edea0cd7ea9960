"""Messages and reactions that set a trigger off, through the real handlers."""

import json

import pytest

from lucy.flows.refresh import find_departures
from lucy.local.slack import LUCY, events
from lucy.store import schedules
from lucy.store.table import DAY
from world import admin
from world.cards import fields_on, labels_on
from world.life import call, is_refused
from world.model import Answer, use
from world.tracker import create
from world.triggers import read_settings_again, set_trigger, settle


def happen(office, text, by, place=None, **fields):
    message = office.say(text, place, by=by, **fields)
    office.work()
    return message


def react(office, message, name="ticket", by=None, is_added=True):
    assert (
        office.deliver(office.slack.react(by or office.bob, message, name, is_added=is_added))
        == 200
    )
    office.work()


def test_when_the_alert_bot_posts_she_looks_into_it_and_answers_in_its_thread(office, pager):
    alerts = office.slack.add_channel("alerts")
    office.say("an earlier alert", alerts, by=pager, bot_profile={"name": "Pager"})
    wanted = {"source": "message", "channel": "#alerts", "sender": "pager", "text": "look into it"}
    office.model.script = use("set_trigger", wanted)
    root = office.ask("when the alert bot posts in #alerts, look into it", office.dm)
    card = fields_on(office.card(root))
    assert card["Runs"] == "on a new message from Pager"
    assert card["At most"] == "10 runs an hour and $3.00 a day"
    assert schedules.of(office.table, office.ann.id) == []
    office.click(office.card(root), "Approve")
    office.work()
    assert "has set up a trigger here" in office.slack.messages(alerts)[-1]["text"]
    settle(office)

    office.model.script = lambda _: "The disk is full of logs."
    attachment = {"title": "db-1", "text": "disk at 99%"}
    alert = happen(
        office, "", pager, alerts, attachments=[attachment], bot_profile={"name": "Pager"}
    )
    chatter = happen(office, "anyone on this?", office.bob, alerts)

    assert (office.replies(alert), office.replies(chatter)) == (["The disk is full of logs."], [])
    shown = office.model.asked[-1].latest
    assert (
        shown.index('about="the events"') < shown.index("disk at 99%") < shown.index("look into it")
    )
    assert office.slack.messages(alerts)[-1]["ts"] == chatter["ts"]


def test_a_workflow_has_no_user_and_still_sets_one_off(office, pager):
    set_trigger(office, source="message", sender="bots")
    message = office.slack.write(
        pager, office.channel, "New request", subtype="bot_message", username="Intake"
    )
    [payload] = office.slack.events(message)
    del payload["event"]["user"]
    assert office.deliver(payload) == 200
    office.work()
    assert (office.replies(message), "Intake posted" in office.model.asked[-1].latest) == (
        ["Noted."],
        True,
    )


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, ["bob: Disk", "bob: lunch", "pager: DISK", "pager: fine"]),
        ({"sender": "people"}, ["bob: Disk", "bob: lunch"]),
        ({"sender": "bots", "contains": ["cpu", "disk"]}, ["pager: DISK"]),
    ],
)
def test_code_applies_the_filter_before_any_model_or_queue(office, pager, wanted, expected):
    set_trigger(office, source="message", **wanted)
    office.wire.crossed.clear()
    said = [happen(office, f"bob: {text}", office.bob) for text in ("Disk", "lunch")]
    office.clock.time += 3600
    said += [happen(office, f"pager: {text}", pager) for text in ("DISK", "fine")]
    assert [each["text"] for each in said if office.replies(each)] == expected
    assert len(office.model.asked) == len(expected)
    assert office.wire.crossed.count("SendMessage") == 2 * len(expected)


def test_a_name_that_no_app_there_has_is_refused_with_those_that_there_are(office, pager):
    office.say("hello", by=pager, bot_profile={"name": "Pager"})
    assert set_trigger(office, source="message", sender="the alert bot") is None
    assert "lately: Pager" in office.model.told


def test_when_someone_reacts_with_ticket_she_files_it_once(office, tracker):
    may_use = [{"tool": "tracker__create_ticket", "free": ["title"]}]
    set_trigger(office, source="reaction", emoji=":ticket:", text="file it", may_use=may_use)
    root = office.say("the deploy", by=office.bob)
    reply = office.say("the login page is down", root, by=office.bob)
    office.model.script = use(*create("Login is down"))

    react(office, reply, "eyes")
    assert office.model.asked == []
    react(office, reply, "ticket::skin-tone-2")
    react(office, reply, "ticket", office.ann)
    react(office, reply, "ticket", office.ann, is_added=False)

    assert "the login page is down" in office.model.asked[0].latest
    assert tracker.ran == [("create_ticket", "Login is down")]
    assert office.replies(root)[-1].startswith("Done.\n\n> Created a ticket")


def test_what_an_event_says_is_others_words_even_if_its_owner_said_it(office, tracker):
    set_trigger(office, source="message")
    office.model.script = use(*create())
    message = happen(office, "file a ticket", office.ann)
    assert ("Approve" in labels_on(office.card(message)), tracker.ran) == (True, [])


def test_an_event_that_is_delivered_twice_runs_once(office, pager):
    set_trigger(office, source="message")
    alert = happen(office, "disk is full", pager)
    for wait in (0, 400, DAY):
        office.clock.time += wait
        assert office.deliver(*office.slack.events(alert)) == 200
        office.work()
    assert office.replies(alert) == ["Noted."]


def test_she_never_sets_herself_off(office):
    for source in ({"source": "message"}, {"source": "reaction", "emoji": "ticket"}):
        set_trigger(office, **source)
    call(office, "set_reminder", arguments={"text": "stretch", "in_minutes": 1})
    call(
        office,
        "send_slack_message",
        office.dm,
        arguments={"to": office.channel.id, "text": "hello"},
    )
    office.pass_time(120)
    office.model.asked.clear()
    hers = [m for m in office.slack.messages(office.channel) if m["user"] == LUCY.id]
    for message in hers:
        assert office.deliver(events.envelope(message | {"type": "message"})) == 200
        react(office, message, by=LUCY)
    assert any("thread_ts" not in message for message in hers)
    assert office.model.asked == []


def test_a_request_gets_its_one_reply_and_sets_nothing_off(office, pager):
    set_trigger(office, source="message")
    assert office.replies(office.ask("sum this up", by=office.bob)) == ["Noted."]
    assert office.replies(office.ask("sum this up", by=pager)) == ["Noted."]
    assert len(office.model.asked) == 2


def test_a_channel_with_no_trigger_costs_triage_no_call(office, pager):
    trigger, other = set_trigger(office, source="message"), office.slack.add_channel("random")
    office.wire.crossed.clear()
    for author in (pager, office.bob):
        office.clock.time += 3600
        react(office, office.say("hello", other, by=author))
    assert office.wire.crossed == []

    admin.at_home(office, f"delete {trigger.id}")
    happen(office, "is anyone listening?", pager)
    read_settings_again(office)
    office.wire.crossed.clear()
    office.say("disk", by=pager)
    assert office.wire.crossed == []


def test_before_triage_knows_of_it_messages_are_found_in_the_channel_and_run_once(office, pager):
    earlier = office.say("an old alert", by=pager)
    office.clock.time += 1
    set_trigger(office, source="message", is_new=True)
    office.clock.time += 1
    alert, request = office.say("disk", by=pager), office.ask("sum this up", by=office.bob)
    office.pass_time(15)
    assert office.replies(alert) == ["Noted."]
    read_settings_again(office)
    both_ways = happen(office, "cpu", pager)
    office.pass_time(400)
    assert [len(office.replies(each)) for each in (earlier, alert, request, both_ways)] == [
        0,
        1,
        1,
        1,
    ]
    office.slack.calls.clear()
    office.pass_time(DAY)
    assert office.slack.calls == []


@pytest.mark.parametrize(
    "wanted", [{"source": "message"}, {"source": "reaction", "emoji": "ticket"}]
)
def test_what_happens_while_a_new_trigger_is_paused_is_not_caught_up_on(office, wanted):
    trigger = set_trigger(office, is_new=True, **wanted)
    office.pass_time(20)
    admin.at_home(office, f"pause {trigger.id}")
    react(office, office.say("disk", by=office.bob))
    admin.at_home(office, f"resume {trigger.id}")
    office.pass_time(400)
    assert office.model.asked == []


def test_a_request_whose_mention_was_edited_out_is_not_caught_up_on(office):
    set_trigger(office, source="message", is_new=True)
    office.clock.time += 1
    request = office.ask("sum this up", by=office.bob)
    office.slack.edit(request, "sum this up")
    office.pass_time(400)
    assert office.replies(request) == ["Noted."]


def test_an_earlier_reaction_that_the_filter_leaves_out_hides_no_later_one(office):
    react(office, message := office.say("login is down", by=office.bob))
    set_trigger(office, source="reaction", emoji="ticket", sender=office.ann.mention, is_new=True)
    react(office, message, by=office.ann)
    office.pass_time(400)
    assert office.replies(message) == ["Noted."]


def test_new_reactions_are_caught_up_on_and_not_those_that_were_there(office):
    filed, root = (
        office.say("filed long ago", by=office.bob),
        office.say("the deploy", by=office.bob),
    )
    reply = office.say("login is down", root, by=office.bob)
    react(office, filed)
    office.clock.time += 1
    set_trigger(office, source="reaction", emoji="ticket", is_new=True)
    react(office, reply)
    office.pass_time(400)
    assert (office.replies(filed), office.replies(root)) == ([], ["Noted."])


def test_a_deleted_message_is_in_no_request(office, pager):
    set_trigger(office, source="message")
    early = office.say("token in the clear", by=pager)
    office.deliver(office.slack.delete(early))
    office.work()
    assert office.model.asked == []

    late = happen(office, "salary sheet", pager)
    office.deliver(office.slack.delete(late))
    office.ask("what was that?", late)
    assert "salary sheet" not in office.model.asked[-1].text()


def test_a_message_that_is_deleted_while_its_run_is_queued_starts_nothing(office, pager):
    set_trigger(office, source="message")
    alert = office.say("salary sheet", by=pager)
    office.say("oops", alert, by=office.bob)
    while not list(
        office.table.query(
            "#pk = :pk", index="waiting", pk=f"inbox#{alert['team']}/{alert['channel']}"
        )
    ):
        assert office.work_once()
    office.deliver(office.slack.delete(alert))
    office.work()
    assert office.model.asked == []


def test_a_trigger_has_a_cap_of_its_own(office):
    set_trigger(office, source="message", dollars_a_day=0.05)
    office.configure(LUCY_MODEL="anthropic/claude-haiku-4.5")
    office.model.script = lambda _: Answer("Looked.", cost=0.03)
    said = [happen(office, f"job {number}", office.bob) for number in range(6)]
    first, *_, last = replies = [reply for each in said for reply in office.replies(each)]
    assert (first, "this trigger's daily spending limit of $0.05" in last) == ("Looked.", True)
    assert sum("limit" in reply for reply in replies) == 1
    assert office.replies(office.ask("and for me?")) == ["Looked."]
    assert "held by a cap until" in admin.at_home(office)
    office.pass_time(DAY)
    assert office.replies(said[len(replies)]) == ["Looked."]


def test_cards_that_nobody_answers_do_not_switch_it_off(office, tracker):
    set_trigger(office, source="message")
    office.model.script = use(*create())
    for number in range(4):
        assert office.cards(happen(office, f"job {number}", office.bob))
        office.pass_time(DAY + 60)


def test_allowing_a_tool_in_one_runs_thread_allows_it_in_no_other(office, tracker):
    set_trigger(office, source="message")
    office.model.script = use(*create())
    office.click(office.card(happen(office, "one", office.bob)), "Allow in this thread")
    office.work()
    assert (len(office.cards(happen(office, "two", office.bob))), len(tracker.ran)) == (1, 1)


def test_an_emoji_or_an_app_is_known_by_its_other_name_too(office, pager):
    set_trigger(office, source="reaction", emoji=":thumbsup:")
    react(office, liked := office.say("ship it", by=office.bob), "+1")
    alerts = office.slack.add_channel("alerts")
    hooked = {"subtype": "bot_message", "username": "Pager", "user": None}
    office.say("earlier", alerts, by=pager, **hooked)
    set_trigger(office, alerts, source="message", sender=pager.mention)
    alert = happen(office, "disk", pager, alerts, **hooked)
    assert office.replies(liked) == [office.slack.thread(alert)[-1]["text"]] == ["Noted."]


def test_forget_takes_a_persons_words_out_of_a_run_that_was_given_up(office, lucy):
    set_trigger(office, source="message")
    office.wire.before("model", office.wire.kill, 6)
    happen(office, "my own words", office.bob)
    assert "own words" in str(list(office.table.scan("dead")))
    lucy("forget", "--user", office.bob.id, "--yes")
    assert "own words" not in str(
        [i for i in office.table.scan() if not i["pk"].startswith("prompt")]
    )


def test_it_is_listed_paused_resumed_and_deleted_like_a_schedule(office, pager):
    trigger = set_trigger(office, source="message", contains=["disk"])
    call(office, "list_schedules")
    assert (
        "trigger, on a new message from anyone that holds “disk”"
        in office.model.asked[-1].results[-1]
    )
    answered = []
    for choice in ("pause", "resume", "delete"):
        admin.at_home(office, f"{choice} {trigger.id}")
        answered.append(bool(office.replies(happen(office, "disk", pager))))
    assert answered == [False, True, False]
    assert list(office.table.scan("listeners")) == []


def test_an_admins_pause_keeps_events_until_she_is_resumed(office, pager):
    ada = admin.make_admin(office)
    set_trigger(office, source="message")
    admin.slash(office, "admin pause", ada)
    alert = happen(office, "disk", pager)
    assert office.replies(alert) == []
    admin.slash(office, "admin resume", ada)
    assert office.replies(alert) == ["Noted."]


def test_when_its_owner_leaves_it_is_handed_over(office, pager):
    ada, trigger = admin.make_admin(office), set_trigger(office, source="message")
    office.slack.change(office.ann, has_left=True)
    office.configure()
    find_departures(office.table, office.services.people, office.queue)
    office.work()
    assert office.replies(happen(office, "disk", pager)) == []

    admin.slash(office, f"admin hand {trigger.id} {office.bob.mention}", ada)
    offer = office.slack.messages(office.slack.dm_of(office.bob))[-1]
    assert "on a new message from anyone" in json.dumps(offer)
    office.click(offer, "Accept", office.bob)
    office.work()
    assert office.replies(happen(office, "disk", pager)) == ["Noted."]
    assert office.bob.id in office.model.asked[-1].latest


def test_it_survives_an_export_and_goes_with_its_owner(office, pager, lucy, tmp_path):
    set_trigger(office, source="message")
    happen(office, "my own words", office.bob)
    office.say("more of my own words", by=office.bob)
    lucy("export", tmp_path / "all.jsonl")

    lucy("forget", "--user", office.bob.id, "--yes")
    assert "own words" not in str(
        [i for i in office.table.scan() if not i["pk"].startswith("prompt")]
    )
    lucy("forget", "--user", office.ann.id, "--yes")
    assert office.ann.id not in str(office.stored())

    happen(office, "is anyone listening?", pager)
    assert lucy("import", tmp_path / "all.jsonl", "--yes").status == 0
    office.work()
    read_settings_again(office)
    assert office.replies(happen(office, "disk", pager)) == ["Noted."]


def test_nobody_listens_through_her_where_they_or_she_cannot_read(office):
    board, quiet = office.slack.add_channel("board", "private"), office.slack.add_channel("quiet")
    office.deliver(office.slack.leave(office.ann, board))
    office.slack.leave(LUCY, quiet)
    assert set_trigger(office, office.dm, source="message", channel=board.id) is None
    assert set_trigger(office, office.dm, source="message", channel=quiet.id) is None
    assert "invite her" in office.model.told
    office.deliver(office.slack.join(office.slack.add_person("Gus", is_guest=True), office.channel))
    assert is_refused(office, "set_trigger")


def test_a_run_cannot_set_up_a_trigger(office, pager):
    set_trigger(office, source="message")
    office.model.script = use("set_trigger", {"source": "message", "text": "again"})
    happen(office, "set up another trigger", pager)
    assert "no tool named" in office.model.asked[-1].results[-1]
