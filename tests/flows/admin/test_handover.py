"""When the owner of a routine leaves."""

import pytest

from lucy.flows.refresh import find_departures
from lucy.store import schedules
from lucy.store.table import DAY
from world.admin import at_home, slash
from world.cards import fields_on, labels_on
from world.life import call
from world.model import calls, in_turn
from world.tracker import create

PERMIT = {"tool": "tracker__create_ticket", "free": ["title"]}


def left_behind(office, place=None, **more):
    """Ann sets a routine and leaves. Returns its thread and its id."""
    job = {"when": "every 1440 minutes", "text": "File the zebra report.", **more}
    root = call(office, "set_routine", place, arguments=job)
    office.slack.change(office.ann, has_left=True)
    office.clock.time += 601
    find_departures(office.table, office.services.people, office.queue)
    office.work()
    return root, schedules.of(office.table, office.ann.id)[0].id


def offered(office, ada, name, person):
    slash(office, f"admin hand {name} <@{person.id}|x>", ada)
    dm = office.slack.dm_of(person)
    return office.slack.messages(dm)[-1] if dm else None


def press(office, card, label, by):
    office.click(card, label, by)
    office.work()


def test_it_pauses_at_its_next_run_and_its_channel_is_told_once(office):
    root = call(office, "set_routine", arguments={"when": "every 60 minutes", "text": "Report."})
    office.slack.change(office.ann, has_left=True)
    asked = len(office.model.asked)
    office.pass_time(4 * 3600)
    _, notice = office.replies(root)
    assert "its owner has left" in notice
    assert len(office.model.asked) == asked
    assert schedules.of(office.table, office.ann.id)[0].is_paused


def test_it_runs_as_the_colleagues_once_they_have_accepted(office, tracker, ada):
    root, name = left_behind(office, may_use=[PERMIT])
    page = at_home(office, "admin show", f"admin hand {name} {office.bob.id}", by=ada)
    card = office.slack.messages(office.slack.dm_of(office.bob))[-1]
    assert "zebra report" in page
    assert fields_on(card)["May use without asking › Tool"] == PERMIT["tool"]
    assert not schedules.of(office.table, office.bob.id)

    press(office, card, "Accept", office.bob)
    office.model.script = in_turn(calls(create()), "Filed.")
    office.pass_time(DAY)
    assert (len(tracker.ran), office.replies(root)[-1][:6]) == (1, "Filed.")
    assert f"Bob ({office.bob.mention})" in office.model.asked[-1].text()
    assert not schedules.of(office.table, office.ann.id)
    assert "has taken over" in office.in_dm(ada)[-1]


def test_if_they_decline_it_stays_paused(office, ada):
    _, name = left_behind(office)
    press(office, offered(office, ada, name, office.bob), "Decline", office.bob)
    assert "declined" in office.in_dm(ada)[-1]
    assert labels_on(office.slack.messages(office.slack.dm_of(office.bob))[-1]) == []
    slash(office, "admin routines", ada)
    assert name in office.in_dm(ada)[-1]


@pytest.mark.parametrize("dies_at", [None, "CreateSchedule", "DeleteItem", "chat.update"])
def test_of_two_who_accept_the_first_has_it_even_across_a_crash(office, ada, dies_at):
    root, name = left_behind(office)
    cards = [(offered(office, ada, name, each), each) for each in (office.bob, ada)]
    cards[1] = (office.slack.messages(office.slack.dm_of(ada))[-2], ada)
    if dies_at:
        office.wire.after(dies_at, office.wire.kill)
    for card, person in cards:
        office.click(card, "Accept", person)
    office.work()
    assert [len(schedules.of(office.table, p.id)) for p in (office.ann, office.bob, ada)] == [
        0,
        1,
        0,
    ]
    office.pass_time(DAY)
    assert office.replies(root).count("Noted.") == 1


def test_a_private_channels_routine_is_shown_only_to_its_members(office, ada):
    closed = office.slack.add_channel("closed", "private")
    _, name = left_behind(office, closed)
    assert offered(office, ada, name, office.bob) is None
    slash(office, "admin routines", ada)
    assert "zebra" not in at_home(office, "admin show", by=ada) + str(office.in_dm(ada))
    office.slack.join(office.bob, closed)
    card = offered(office, ada, name, office.bob)
    office.slack.leave(office.bob, closed)
    press(office, card, "Accept", office.bob)
    assert not schedules.of(office.table, office.bob.id)


def test_a_dms_routine_and_a_present_owners_cannot_be_handed_over(office, ada):
    call(office, "set_routine", by=office.bob, arguments={"when": "in 5 days", "text": "Mine."})
    [bobs] = schedules.of(office.table, office.bob.id)
    schedules.change(office.table, bobs, is_paused=True)
    _, anns = left_behind(office, office.dm)
    for name in (anns, bobs.id):
        assert "no longer waits" in offered(office, ada, name, ada)["text"]
    assert "There are none" in at_home(office, "admin show", by=ada)


def test_a_guest_cannot_be_given_one(office, ada):
    guest = office.slack.add_person("Gil", is_guest=True)
    office.configure(LUCY_ALLOW_GUESTS="true")
    assert offered(office, ada, left_behind(office)[1], guest) is None


def test_a_one_off_that_came_due_is_kept_for_whoever_takes_it_over(office, ada):
    root = call(office, "set_routine", arguments={"when": "in 60 minutes", "text": "Report."})
    office.slack.change(office.ann, has_left=True)
    office.pass_time(DAY)
    assert "its owner has left" in office.replies(root)[-1]
    [schedule] = schedules.of(office.table, office.ann.id)
    press(office, offered(office, ada, schedule.id, office.bob), "Accept", office.bob)
    office.pass_time(60)
    assert office.replies(root)[2:] == ["Noted."]


def test_an_offer_names_where_its_permits_post(office, ada):
    permit = {"tool": "send_slack_message", "fixed": {"to": "#team"}, "free": ["text"]}
    card = offered(office, ada, left_behind(office, may_use=[permit])[1], office.bob)
    assert f"{office.channel.id} (“#team”)" in fields_on(card).values()


def test_an_admin_can_drop_only_what_has_no_owner(office, ada):
    call(office, "set_routine", by=office.bob, arguments={"when": "in 5 days", "text": "Mine."})
    [bobs] = schedules.of(office.table, office.bob.id)
    for name in (left_behind(office)[1], bobs.id):
        slash(office, f"admin drop {name}", ada)
    assert [schedules.of(office.table, p.id) for p in (office.ann, office.bob)] == [[], [bobs]]
