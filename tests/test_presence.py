"""An audience is who can read the place now."""

import pytest

from lucy.agent.audience import MOVED
from lucy.agent.conclusion import OUTSIDERS_READ
from lucy.store.rosters import GOOD_SECONDS
from world.life import call, dead_letter
from world.model import calls, in_turn, use
from world.tracker import search
from world.wire import drop

SLIP = "Marta earns ninety thousand"


@pytest.fixture
def guest(office):
    return office.slack.add_person("Gil", is_guest=True)


@pytest.fixture
def knows(office):
    """Whether a request in a place gets the workspace's notes."""
    call(office, "remember", arguments={"text": "the zebras move to Rotterdam"})

    def knows(place, by=None):
        root = call(office, "recall", place, by, query="zebras")
        knows.reply = office.replies(root)[-1]
        return "Rotterdam" in office.model.asked[-1].text()

    return knows


def move(office, change, person, channel):
    office.clock.time += 1
    assert office.deliver(getattr(office.slack, change)(person, channel)) == 200


def test_a_guest_who_is_only_present_makes_it_an_outside_place(office, guest, knows):
    room = office.slack.add_channel("room")
    assert knows(room)
    move(office, "join", guest, room)
    assert not knows(room)
    assert knows.reply.endswith(OUTSIDERS_READ)
    assert "in a DM" in office.model.asked[-1].instructions
    move(office, "leave", guest, room)
    assert knows(room)


def test_help_names_no_app_where_a_guest_can_read(office, tracker, guest):
    move(office, "join", guest, office.channel)
    assert "tracker" not in office.replies(office.ask("help"))[0]
    assert "tracker" in office.replies(office.ask("help", office.dm))[0]


def test_in_a_trusted_channel_guests_count_as_colleagues_and_outsiders_do_not(office, guest, knows):
    room = office.slack.add_channel("room")
    office.configure(LUCY_TRUSTED_CHANNELS=room.id)
    move(office, "join", guest, room)
    assert (knows(room), knows(room, guest)) == (True, True)
    move(office, "join", office.slack.add_person("Oz", team="T0OTHER"), room)
    assert not knows(room)


def test_a_large_channel_is_read_once_and_not_for_each_message_or_member(office, guest, knows):
    hall = office.slack.add_channel("hall")
    for number in range(90):
        office.slack.join(office.slack.add_person(f"P{number}"), hall)
    office.slack.calls.clear()
    assert knows(hall)
    move(office, "join", office.bob, hall)
    office.configure()
    assert knows(hall)
    assert len(office.calls("conversations.members")) == 5  # Pages of twenty.
    assert len(office.calls("users.info")) < 5

    office.slack.join(guest, hall)  # Its event is lost.
    office.clock.time += GOOD_SECONDS
    assert not knows(hall)


@pytest.mark.parametrize("fault", ["refused", "no answer"])
def test_if_slack_cannot_say_who_is_there_she_takes_the_safe_side_for_that_request(
    office, knows, fault
):
    room = office.slack.add_channel("room")
    office.refusals["conversations.members"] = [{"error": "missing_scope"}] * (fault == "refused")
    office.wire.before("conversations.members", drop, 3 * (fault == "no answer"))
    assert [knows(room), knows(room)] == [False, True]


def test_a_guest_who_joins_while_she_works_is_not_shown_the_answer(office, tracker, guest):
    office.model.script = use(*search(), "Ticket 7 is open.")
    office.wire.before("tool", lambda: move(office, "join", guest, office.channel))
    assert office.replies(office.ask()) == [MOVED]


@pytest.mark.parametrize("is_a_guest", [True, False])
def test_who_joins_while_the_model_writes_its_answer_decides_where_that_goes(
    office, guest, is_a_guest
):
    newcomer = guest if is_a_guest else office.slack.add_person("Cy")
    office.wire.before("model", lambda: move(office, "join", newcomer, office.channel))
    assert office.replies(office.ask()) == [MOVED if is_a_guest else "Noted."]
    assert len(office.model.asked) == 1


def test_a_guest_who_joins_between_the_parts_of_a_reply_is_not_shown_the_rest(office, guest):
    office.model.script = lambda _: "Words and words.\n\n" * 300 + SLIP
    office.wire.after("chat.postMessage", lambda: move(office, "join", guest, office.channel))
    assert SLIP not in "".join(office.replies(office.ask()))
    assert SLIP in "".join(office.in_dm(office.ann))


@pytest.fixture
def room(office):
    return office.slack.add_channel("room", "private")


def test_a_routine_does_not_run_in_a_private_channel_that_its_owner_has_left(office, room):
    call(office, "set_routine", room, arguments={"text": "digest", "every_minutes": 60})
    office.slack.leave(office.ann, room)  # Even with no event.
    office.model.asked.clear()
    office.pass_time(4 * 3600)
    assert not office.model.asked
    [notice] = office.slack.messages(office.slack.dm_of(office.ann))
    assert "I've paused it" in notice["text"]


@pytest.mark.parametrize("has_event", [True, False])
def test_a_task_stops_reading_a_private_channel_when_its_asker_is_removed(office, room, has_event):
    def remove():
        event = office.slack.leave(office.ann, room)
        office.slack.write(office.bob, room, "we offer ninety")
        assert not has_event or office.deliver(event) == 200

    office.model.script = use("read_slack", {"where": room.id})
    office.wire.before("model", remove)
    office.ask("what is new?", room)
    assert "ninety" not in office.model.asked[-1].text()


def test_a_redrive_and_a_jobs_result_work_out_access_afresh(office, room, lucy, sandbox):
    dead_letter(office, place=room)
    office.model.script = in_turn(calls(("cmd", {"command": "true", "background": True})), "OK.")
    office.mention("crunch it", room)
    office.work_once()
    office.slack.leave(office.ann, room)
    office.model.asked.clear()
    assert "replayed" in lucy("redrive").out
    office.work()
    assert not office.model.asked


def test_a_stop_shows_no_findings_to_a_guest_who_has_just_joined(office, tracker, guest):
    tracker.answer = lambda *_: SLIP
    office.model.script = in_turn(calls(search()), "Done.")
    root = office.mention()
    office.wire.before(
        "tool",
        lambda: (
            office.deliver(office.slack.join(guest, office.channel)),
            office.say("stop", root),
        ),
    )
    office.work()
    assert "ninety" not in str(office.replies(root))


def test_an_answer_that_waited_out_an_outage_is_not_shown_to_a_new_guest(office, tracker, guest):
    office.model.script = use(*search(), SLIP)
    root = office.mention()
    office.wire.before("tool", lambda: office.take_down(900, "chat."))
    office.work_once()
    office.deliver(office.slack.join(guest, office.channel))
    office.work()
    assert "ninety" not in str(office.replies(root))


def test_a_finished_answer_reaches_the_asker_when_a_guest_joins(office, guest):
    office.model.script = in_turn(SLIP)
    office.mention()
    office.wire.before("model", lambda: office.deliver(office.slack.join(guest, office.channel)))
    office.work()
    assert "ninety" in str(office.in_dm(office.ann))


def test_a_request_in_a_private_channel_that_she_then_leaves_is_not_dropped_silently(office, room):
    office.mention(place=room)
    office.clock.time += 61
    for method in ("conversations.info", "users.conversations", "conversations.members"):
        office.refusals[method] = [{"error": "channel_not_found"}] * 9
    office.work()
    assert "couldn't take up your request" in office.in_dm(office.ann)[0]


def test_a_note_found_beside_a_guest_draws_no_excuse(office):
    office.deliver(office.slack.join(office.slack.add_person("Gus", is_guest=True), office.channel))
    call(office, "remember", arguments={"text": "zebras bank in Leiden"})
    root = call(office, "recall", query="zebras")
    assert "Leiden" in office.model.asked[-1].results[-1]
    assert OUTSIDERS_READ not in office.replies(root)[-1]


def test_one_join_does_not_cost_slack_calls_on_every_step(office, tracker, room):
    eve = office.slack.add_person("Eve")
    office.model.script = in_turn(*(calls(search(str(n))) for n in range(8)), "Done.")
    office.mention(place=room)
    office.wire.before("model", lambda: office.deliver(office.slack.join(eve, room)))
    office.work()
    assert len(office.calls("users.conversations")) <= 3


def test_a_job_that_ends_after_a_guest_has_joined_shows_nothing(office, tracker, sandbox, guest):
    job = calls(("cmd", {"command": f"echo {SLIP} | tee pay.txt", "background": True}))
    office.model.script = in_turn(calls(search()), job, "It is running.", "Noted.")
    office.mention()
    office.work_once()
    move(office, "join", guest, office.channel)
    office.work()
    assert (len(office.model.asked), len(office.in_dm(office.ann))) == (3, 1)
    assert not office.calls("files.completeUploadExternal")


def test_a_reminder_that_holds_only_the_conversation_is_posted_though_a_guest_came(office, guest):
    root = call(office, "set_reminder", arguments={"text": "standup", "in_minutes": 5})
    move(office, "join", guest, office.channel)
    office.pass_time(300)
    assert office.replies(root)[-1].endswith("Reminder: standup")
