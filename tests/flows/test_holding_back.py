"""All that an open task's asker writes reaches it, and a stop ends all that it started."""

import threading
import time

import pytest

from lucy.agent.follow_ups import INTERRUPTED
from lucy.flows.interrupts import JOB_STOPPED
from lucy.flows.taking import TOO_LATE
from lucy.local import bubblewrap
from lucy.local.slack import LUCY
from world.life import call
from world.model import calls, in_turn, use
from world.tracker import create, delete, search
from world.wire import aws_outage, nothing

JOB = calls(("cmd", {"command": "echo crop | tee crop.txt", "background": True}))


@pytest.mark.parametrize("words", ["arrête tout", "<@U00000002> that is the wrong project"])
def test_the_askers_words_hold_back_a_write_whoever_spoke_last(office, tracker, words):
    office.model.script = in_turn(calls(create()), "Left alone.")
    root = office.mention()
    office.wire.before(
        "model", lambda: (office.say("following", root, by=office.bob), office.say(words, root))
    )
    office.work()
    assert not tracker.ran
    assert office.model.asked[-1].latest.endswith(words)
    assert "following" not in office.model.asked[-1].text()


def test_an_aside_reaches_a_request_that_is_still_queued_and_opens_no_task_later(office):
    root = office.mention()
    office.say("following", root, by=office.bob)
    office.say("in euros", root)
    office.work()
    office.say("lunch, Bob?", root)
    office.work()
    [asked] = office.model.asked
    assert "in euros" in asked.text()


def test_a_status_question_holds_nothing_back(office, tracker):
    office.model.script = use(*create())
    root = office.mention()
    office.wire.before("model", lambda: office.say("any update?", root))
    office.work()
    assert tracker.ran == [("create_ticket", "Renew")]


@pytest.mark.parametrize("is_at_the_top", [False, True])
def test_a_stop_reaches_a_request_that_waits_behind_its_senders_routine(
    office, tracker, is_at_the_top
):
    root = call(office, "set_routine", arguments={"text": "look it up", "in_minutes": 5})
    office.model.script = in_turn("Nothing new.", calls(create()), "Filed.")
    office.wire.before(
        "model",
        lambda: (
            office.mention("file a ticket", root),
            office.mention("stop", None if is_at_the_top else root),
        ),
    )
    office.pass_time(300)
    assert not tracker.ran
    [reply] = office.replies(root)[1:]
    assert "hadn't changed anything" in reply


@pytest.mark.parametrize("is_at_the_top", [False, True])
def test_words_still_hold_back_a_routine_when_the_stop_after_them_cannot_be_stored(
    office, tracker, is_at_the_top
):
    def stop():
        office.say("pas cette semaine", root)
        place = office.channel if is_at_the_top else root
        message = office.slack.write(office.ann, place, f"{LUCY.mention} stop")
        office.wire.down = ("PutItem",), lambda: True
        statuses.append(office.deliver(office.slack.events(message)[0]))
        office.wire.down = (), nothing

    root = call(office, "set_routine", arguments={"text": "file it", "in_minutes": 5})
    office.model.script, statuses = in_turn(calls(create()), "Understood."), []
    office.wire.before("model", stop)
    office.pass_time(300)
    assert statuses == [500]
    assert not tracker.ran


def test_a_stop_spares_an_older_message_that_an_edit_makes_a_request_afterwards(office):
    def stop_and_edit():
        office.mention("stop", root)
        office.clock.time += 1
        office.deliver(office.slack.edit(older, f"{LUCY.mention} what is the capital of Peru?"))

    root = call(office, "set_routine", arguments={"text": "look it up", "in_minutes": 5})
    office.say("following", root, by=office.bob)
    older = office.say("what is the capital of Peru?", root)
    office.model.script = in_turn("Nothing new.", "Lima.")
    office.wire.before("model", stop_and_edit)
    office.pass_time(300)
    assert office.replies(root)[-1] == "Lima."


def test_a_stop_whose_request_ends_as_it_is_claimed_is_told_that_it_came_too_late(office):
    root = office.mention()
    office.wire.after("Query", lambda: office.wire.before("UpdateItem", office.work))
    office.mention("stop", root)
    office.work()
    assert office.replies(root) == ["Noted."]
    assert office.whispers() == [(office.ann.id, TOO_LATE)]


@pytest.mark.parametrize("is_open", [False, True])
def test_an_edit_that_arrives_after_its_messages_deletion_reaches_no_model(office, is_open):
    def take_back():
        office.say("following", root, by=office.bob)
        aside = office.say("lunch, Bob?", root)
        edit = office.slack.edit(aside, f"{LUCY.mention} book the zebra room")
        assert office.deliver(office.slack.delete(aside)) == 200
        if not is_open:
            office.wire.before("chat.postMessage", lambda: late.append(edit))
        else:
            assert office.deliver(edit) == 200

    root, late = office.mention(), []
    office.wire.before("model", take_back)
    office.work()
    assert [office.deliver(edit) for edit in late] == [200] * (not is_open)
    office.work()
    assert not any("zebra" in asked.text() for asked in office.model.asked)
    assert office.replies(root) == ["Noted."]


def test_the_owners_words_hold_back_a_routines_write(office, tracker):
    root = call(office, "set_routine", arguments={"text": "file it", "in_minutes": 5})
    office.model.script = in_turn(calls(create()), "Understood.")
    office.wire.before("model", lambda: office.say("pas cette semaine", root))
    office.pass_time(300)
    assert not tracker.ran
    assert [reply.splitlines()[0] for reply in office.replies(root)[1:]] == [
        INTERRUPTED,
        "Understood.",
    ]


@pytest.mark.parametrize("place", ["channel", "dm"])
def test_an_edit_corrects_the_request_before_its_write_and_does_nothing_afterwards(
    office, tracker, place
):
    office.model.script = in_turn(calls(create("Berlin")), calls(create("Lisbon")), "Done.")
    root = office.mention("file one for Berlin", getattr(office, place))
    office.wire.before("model", lambda: office.deliver(office.slack.edit(root, "for Lisbon")))
    office.work()
    office.deliver(office.slack.edit(root, "for Porto"))
    office.work()
    assert tracker.ran == [("create_ticket", "Lisbon")]
    assert (len(office.replies(root)), len(office.model.asked)) == (1, 3)
    assert "for Lisbon" in office.model.asked[1].latest


def test_an_unfurled_link_is_no_edit(office, tracker):
    office.model.script = use(*create())
    root = office.mention()
    office.wire.before("model", lambda: office.deliver(office.slack.edit(root, root["text"])))
    office.work()
    assert tracker.ran


@pytest.mark.parametrize("moment", ["model", "tool", "card"])
def test_deleting_the_request_is_a_stop_with_no_reply(office, tracker, moment):
    office.model.script = in_turn(calls(create(), delete()))
    root = office.mention()
    if moment == "card":
        office.work()
        office.deliver(office.slack.delete(root))
    else:
        office.wire.before(moment, lambda: office.deliver(office.slack.delete(root)))
    office.work()
    assert len(tracker.ran) == len(office.whispers()) == (moment != "model")
    assert office.replies(root) == ["Withdrawn. Nothing here was run."] * (moment == "card")
    assert not office.slack.working


@pytest.mark.parametrize("calls_made", range(5))
def test_a_deletion_takes_effect_whole_or_not_at_all_wherever_triage_fails(
    office, tracker, calls_made
):
    def take_back():
        so_far = len(office.wire.crossed)
        office.wire.down = ("",), lambda: len(office.wire.crossed) > so_far + calls_made
        statuses.append(office.deliver(office.slack.delete(request)))
        office.wire.down = (), nothing

    root, statuses = office.ask(), []
    office.model.script = in_turn(calls(search()), "Berlin is fine.")
    request = office.mention("look into Berlin", root)
    office.wire.before("tool", take_back)
    office.work()

    assert statuses == [200 if calls_made == 4 else 500]
    is_noted = any("deleted#" in str(item["pk"]) for item in office.stored())
    assert is_noted == (calls_made >= 3)
    assert office.replies(root) == ["Noted."] + ["Berlin is fine."] * (not is_noted)
    assert not office.slack.working


def test_a_deletion_is_heard_though_its_event_has_the_ts_of_its_message(office):
    deletion = office.slack.delete(request := office.mention())
    deletion["event"]["ts"] = request["ts"]
    assert office.deliver(deletion) == 200
    office.work()
    assert not office.model.asked


@pytest.mark.parametrize("puts_made", range(3))
@pytest.mark.parametrize("queued_in", ["an older thread", "a newer thread"])
def test_the_retry_of_a_stop_for_two_threads_reaches_both(office, tracker, queued_in, puts_made):
    def stop():
        office.mention("look into Berlin", older if queued_in == "an older thread" else None)
        message = office.slack.write(office.ann, office.channel, f"{LUCY.mention} stop")
        event = office.slack.events(message)[0]
        office.wire.before("PutItem", nothing, puts_made)
        office.wire.before("PutItem", aws_outage)
        statuses.extend(office.deliver(event) for _ in range(2))

    older, statuses = office.ask(), []
    office.model.script = in_turn(calls(create()), "Filed.")
    office.mention("file a ticket")
    office.wire.before("model", stop)
    office.work()
    assert statuses == [500, 200]
    assert not tracker.ran
    assert len(office.model.asked) == 2


def test_a_stop_that_failed_half_way_is_finished_by_its_retry_beside_a_later_task(office, tracker):
    root = office.ask()
    office.model.script = in_turn(calls(search()), "Lisbon it is.")
    office.mention("look into Berlin", root)
    [stop] = office.slack.events(office.slack.write(office.ann, root, "stop"))
    office.wire.down = ("PutItem",), lambda: True
    assert office.deliver(stop) == 500
    office.wire.down = (), nothing
    office.mention("look into Lisbon", root)
    office.wire.before("tool", lambda: office.deliver(stop))
    office.work()

    _, stopped, answered = office.replies(root)
    assert stopped.endswith("I hadn't started on it yet.")
    assert answered == "Lisbon it is."
    assert not any("Berlin" in str(item.get("message")) for item in office.stored())


def test_stop_at_the_top_of_a_channel_ends_its_senders_tasks_there_and_no_others(office, tracker):
    office.model.script = use(*delete())
    hers = [office.ask(), office.ask(), office.mention()]
    others = [office.mention(by=office.bob), office.mention(place=office.slack.add_channel("eng"))]
    stop = office.ask("stop")
    assert "I hadn't started on it yet" in office.replies(stop)[0]
    assert ["hadn't changed anything" in "".join(office.replies(root)) for root in hers[:2]] == [
        True
    ] * 2
    assert not office.replies(hers[2])
    assert all(office.card(root) for root in others)


@pytest.mark.parametrize("way", ["in the thread", "at the top", "by deleting"])
def test_stop_ends_a_background_job_after_its_turn_is_over(office, sandbox, way):
    office.model.script = in_turn(JOB, "It is running.", "It has finished.")
    root = office.mention()
    office.work_once()
    if way == "by deleting":
        office.deliver(office.slack.delete(root))
    else:
        stop = office.say("stop", root) if way == "in the thread" else office.mention("stop")
        assert office.replies(stop)[-1].endswith(JOB_STOPPED)
    office.work()
    assert len(office.model.asked) == 2
    assert not office.calls("files.completeUploadExternal")


def test_a_result_that_a_stop_only_just_missed_opens_no_task(office, sandbox):
    office.model.script = in_turn(JOB, "It is running.", "It has finished.")
    root = office.mention()
    office.work_once()
    office.wire.after("files.completeUploadExternal", lambda: office.say("stop", root))
    office.work()
    assert len(office.model.asked) == 2


@pytest.mark.parametrize("background", [False, True])
def test_stop_kills_a_running_command(office, sandbox, monkeypatch, background):
    def stop_once_it_runs():
        while not bubblewrap._RUNNING:
            time.sleep(0.01)
        running.extend(bubblewrap._RUNNING)
        office.say("stop", root)

    for module in ("agent.shift", "flows.background"):
        monkeypatch.setattr(f"lucy.{module}.STOP_CHECK_SECONDS", 0.05)
    office.model.script = use("cmd", {"command": "sleep 500", "background": background})
    root, running = office.mention(), []
    threading.Thread(target=stop_once_it_runs, daemon=True).start()
    office.work()
    assert running[0].wait(30) != 0


def test_stop_ends_both_open_tasks_of_a_request(office, tracker, sandbox):
    office.model.script = in_turn(JOB, calls(delete("A")), calls(delete("B")), "Done.")
    root = office.ask()
    assert len(office.cards(root)) == 2
    office.say("stop", root)
    office.work()
    assert not office.cards(root)


@pytest.mark.parametrize("words", ["stop", "wait, not that one"])
def test_approve_then_stop_holds_with_two_open_tasks(office, tracker, sandbox, words):
    office.model.script = in_turn(JOB, calls(delete("A")), calls(delete("B")), "Done.")
    root = office.ask()
    office.click(office.cards(root)[1], "Approve")
    office.say(words, root)
    office.work()
    assert not tracker.ran


@pytest.mark.parametrize("moment", ["result queued", "result at work"])
def test_deleting_the_request_stops_its_jobs_turn(office, tracker, sandbox, moment):
    office.model.script = in_turn(JOB, "Running.", calls(create()), "Filed.")
    root = office.mention()
    office.work_once()

    def gone():
        office.deliver(office.slack.delete(root))

    if moment == "result queued":
        while not any("Exit status" in str(item.get("message", "")) for item in office.stored()):
            assert office.work_once()
        gone()
    else:
        office.wire.before("model", gone)
    office.work()
    assert not tracker.ran


@pytest.mark.parametrize("place", ["dm", "channel"])
def test_deleting_a_request_that_joined_a_task_holds_back_its_write(office, tracker, place):
    office.model.script = in_turn("Sunny.", calls(create()), "Filed.")
    root, second = office.mention("what is the weather like", getattr(office, place)), []
    where = office.dm if place == "dm" else root
    office.wire.before("model", lambda: second.append(office.mention("file a ticket", where)))
    hooked = office.model.script

    def script(asked):
        if len(office.model.asked) == 2:
            office.deliver(office.slack.delete(second[0]))
        return hooked(asked)

    office.model.script = script
    office.work()
    assert not tracker.ran


def test_an_edit_that_overtakes_its_message_is_heard(office):
    request = office.slack.write(office.ann, office.channel, f"{LUCY.mention} file one for Berlin")
    events = office.slack.events(request)
    office.deliver(office.slack.edit(request, f"{LUCY.mention} file one for Lisbon"))
    for event in events:
        office.deliver(event)
    office.work()
    assert "Lisbon" in office.model.asked[-1].text()


def test_the_askers_words_past_the_rate_still_hold_back_a_write(office, tracker):
    office.configure(LUCY_MESSAGES_PER_MINUTE="1")
    office.model.script = in_turn(calls(create()), "Left alone.")
    root = office.mention()
    office.wire.before("model", lambda: office.say("wait, not that one", root))
    office.work()
    assert not tracker.ran


def test_told_in_any_language_the_model_can_call_off_a_job(office, sandbox):
    office.model.script = in_turn(JOB, "Running.", calls(("stop_commands", {})), "Arrêté.")
    root = office.mention()
    office.wire.before("model", nothing)
    office.wire.before("model", lambda: office.say("arrête tout", root))
    office.work()
    assert office.replies(root) == ["Arrêté.\n\n> Stopped the background commands"]
    assert not office.calls("files.completeUploadExternal")
