import json
import threading

import pytest

from lucy.agent import shift
from lucy.clients import mcp_client
from lucy.conversation import Thread
from lucy.local.slack import events
from lucy.pipeline.humanize import FALLBACKS
from world.model import Fault, calls, in_turn, use
from world.tracker import create, delete, search
from world.wire import aws_outage, nothing


def is_a_stop(reply):
    return reply.startswith(FALLBACKS["task_cancelled"])


def press_stop(office, root, by):
    where = {"channel": root["channel"], "thread_ts": root["ts"], "user": by.id}
    event = {"type": "agent_session_stopped", "event_ts": f"{float(root['ts']) + 60:.6f}", **where}
    assert office.deliver(events.envelope(event)) == 200


def test_status_gives_the_real_task_step_and_time_from_triage(office, tracker):
    office.model.script = in_turn(calls(create()), calls(search()), "Found it.")
    root = office.mention("find the renewal tickets")

    def ask_how_it_stands():
        office.clock.time += 2
        office.say("any update?", root)
        seen.extend(office.replies(root))

    seen = []
    office.wire.before("tool", nothing)
    office.wire.before("tool", ask_how_it_stands)
    office.work()
    [status] = seen
    assert status.startswith("I'm 2 s into “find the renewal tickets”, at step 2: search")
    assert len(office.model.asked) == 3


def test_status_and_stop_work_from_the_moment_the_task_is_queued(office):
    root = office.mention("find the renewal tickets")
    office.say("and the overdue ones", root)
    office.say("status?", root)
    office.mention("stop", root)
    status, stopped = office.replies(root)
    assert "is queued" in status
    assert is_a_stop(stopped)
    office.work()
    assert office.replies(root) == [status, stopped]
    assert not office.model.asked


def test_a_stop_that_triage_fails_on_is_confirmed_once_on_slacks_retry(office):
    root = office.mention()
    [event] = office.slack.events(office.slack.write(office.ann, root, "stop"))
    office.wire.before("PutItem", aws_outage)
    assert [office.deliver(event), office.deliver(event, retry=1)] == [500, 200]
    office.work()
    assert list(map(is_a_stop, office.replies(root))) == [True]


@pytest.mark.parametrize("way", ["word", "twice", "button", "top of the DM"])
def test_stop_lets_no_further_tool_start_and_says_what_was_done(office, tracker, way):
    office.model.script = in_turn(calls(create("First"), create("Second")), "Back again.")
    root = office.say("file the two tickets", office.dm)
    stops = {
        "word": lambda: office.say("stop", root),
        "twice": lambda: (office.say("stop", root), office.say("STOP!", root)),
        "button": lambda: press_stop(office, root, office.ann),
        "top of the DM": lambda: office.say("never mind", office.dm),
    }
    office.wire.before("tool", stops[way])
    office.work()
    [reply] = office.replies(root)
    assert is_a_stop(reply)
    assert "First" in reply
    assert tracker.ran == [("create_ticket", "First")]
    assert len(office.calls("chat.postMessage")) == 1
    assert not office.slack.working

    office.say("what did you get done?", root)
    office.work()
    assert office.replies(root)[-1] == "Back again."


@pytest.mark.parametrize("answer", [calls(search()), "The unwanted answer."])
def test_stop_overrules_a_model_call_in_flight(office, tracker, answer):
    office.model.script = in_turn(answer)
    root = office.mention()
    office.wire.before("model", lambda: office.say("stop", root))
    office.work()
    assert list(map(is_a_stop, office.replies(root))) == [True]
    assert not tracker.ran


@pytest.mark.parametrize("slow", ["model", "tool"])
def test_stop_does_not_wait_for_a_slow_model_or_read(office, tracker, monkeypatch, slow):
    monkeypatch.setattr(shift, "STOP_CHECK_SECONDS", 0)
    office.model.script = use(*search())
    root, over, gave_up = office.mention(), threading.Event(), []
    office.wire.before(slow, lambda: (office.say("stop", root), gave_up.append(over.wait(30))))
    office.work()
    assert not gave_up
    over.set()
    assert list(map(is_a_stop, office.replies(root))) == [True]


def test_stop_withdraws_a_waiting_card(office, tracker):
    office.model.script = use(*delete())
    root = office.ask()
    office.click(office.card(root), "Approve")
    office.say("stop", root)
    office.work()
    assert not tracker.ran
    assert is_a_stop(office.replies(root)[-1])


def test_only_the_asker_stops_a_task_and_they_need_no_floor(office, tracker):
    office.model.script = in_turn(calls(search("a")), calls(search("b")), calls(search("c")))
    root = office.mention()
    office.wire.before("tool", lambda: office.mention("stop", root, by=office.bob))
    office.wire.before("tool", lambda: office.say("stop", root))
    office.work()
    to_bob, to_ann = office.replies(root)
    assert office.ann.mention in to_bob
    assert is_a_stop(to_ann)
    assert len(tracker.ran) == 2


def test_what_follows_a_stop_is_a_new_request(office, tracker):
    office.model.script = in_turn(calls(search()), "Lima.")
    root = office.mention()
    office.wire.before(
        "tool", lambda: (office.say("stop", root), office.say("capital of Peru?", root))
    )
    office.work()
    assert list(map(is_a_stop, office.replies(root))) == [True, False]


def test_the_stop_button_clears_the_status_even_with_nothing_running(office):
    root = office.ask()
    office.services.delivery.set_status(Thread("", root["channel"], root["ts"]), "processing")
    press_stop(office, root, office.ann)
    office.work()
    assert not office.slack.working
    assert office.replies(root) == ["Noted."]


def test_follow_ups_join_at_the_next_step_in_order(office, tracker):
    office.model.script = in_turn(calls(search()), "Both noted.")
    root = office.mention()
    office.wire.before("tool", lambda: [office.say(text, root) for text in ("only EU", "in euros")])
    office.work()
    assert office.replies(root) == ["Both noted."]
    said = [message["content"].splitlines()[-1] for message in office.model.asked[-1].messages[-2:]]
    assert said == ["only EU", "in euros"]


@pytest.mark.parametrize("overtaken", [calls(create("Wrong")), "The stale answer."])
def test_a_correction_overtakes_the_write_or_answer_in_flight(office, tracker, overtaken):
    office.model.script = in_turn(overtaken, "Corrected.")
    root = office.mention()
    office.wire.before("model", lambda: office.say("sorry, I meant the other project", root))
    office.work()
    [reply] = office.replies(root)
    assert (reply.partition("\n\n> Not carried out")[0], tracker.ran) == ("Corrected.", [])
    assert "stale" not in office.model.asked[-1].text()


def test_somebody_elses_request_waits_its_turn(office, tracker):
    office.model.script = in_turn(calls(search()), "For Ann.", "For Bob.")
    root = office.mention()
    office.wire.before("tool", lambda: office.mention("delete everything", root, by=office.bob))
    office.work()
    assert office.replies(root) == ["For Ann.", "For Bob."]
    assert "delete everything" not in office.model.asked[1].text()


def test_lines_at_the_top_of_a_dm_join_its_running_task(office, tracker):
    office.model.script = in_turn(calls(search()), "All three.")
    root = office.say("find the renewals", office.dm)
    office.say("only the EU ones", office.dm)
    office.wire.before("tool", lambda: office.say("and use euros", office.dm))
    office.work()
    assert [post["thread_ts"] for post in office.calls("chat.postMessage")] == [root["ts"]]
    assert "only the EU ones" in office.model.asked[0].text()
    assert "and use euros" in office.model.asked[1].text()


def test_a_line_that_just_misses_the_task_is_answered_in_its_own_thread(office):
    office.model.script = in_turn("First.", "Second.")
    root, late = office.say("what is our refund window?", office.dm), []
    office.wire.before(
        "DeleteItem",
        lambda: late.extend(office.say(t, office.dm) for t in ("and for cards?", "in EU")),
    )
    office.work()
    assert [office.replies(each) for each in (root, *late)] == [["First."], ["Second."], []]


def test_a_dm_line_long_after_an_unanswered_card_starts_afresh(office, tracker):
    office.model.script = in_turn(calls(delete()), "Lima.")
    root = office.say("delete OPS-7", office.dm)
    office.work()
    office.clock.time += 90_000
    question = office.say("what is the capital of Peru?", office.dm)
    office.work()
    assert office.replies(question) == ["Lima."]
    assert "expired" in office.replies(root)[-1].lower()


def test_one_progress_message_appears_is_edited_and_goes(office, tracker):
    office.model.script = in_turn(*(calls(search(query)) for query in "abcd"), "Found it.")
    office.wire.before("tool", lambda: office.clock.sleep(5), 4)
    assert office.replies(office.ask()) == ["Found it."]
    progress, _ = office.calls("chat.postMessage")
    assert progress["text"].startswith(FALLBACKS["task_background_ack"])
    assert office.calls("chat.update")[-1]["text"].startswith(FALLBACKS["progress_early"])


def test_progress_appears_during_one_long_call(office, tracker):
    posted = threading.Event()
    office.model.script = use(*search())
    office.wire.after("chat.postMessage", posted.set)
    tracker.answer = lambda *_: (office.clock.sleep(5), posted.wait(30))[1]
    assert office.replies(office.ask()) == ["Done."]
    assert office.model.asked[-1].results == ["True"]


def test_progress_that_slack_refuses_costs_nothing(office, tracker):
    office.model.script = use(*search())
    office.wire.before("tool", lambda: office.clock.sleep(5))
    office.refusals["chat.postMessage"] = [{"error": "ratelimited", "retry_after": 50}]
    assert office.replies(office.ask()) == ["Done."]
    assert 50 not in office.clock.slept


def test_a_request_after_a_stop_can_be_stopped_too(office, tracker):
    root = office.mention()

    def during(name, args):
        if args["title"] == "A":
            office.say("stop", root)
            office.mention("create ticket B instead", root)
            office.say("stop", root)
        return "OK."

    tracker.answer = during
    office.model.script = in_turn(calls(create("A")), calls(create("B")), "Made B.")
    office.work()
    assert tracker.ran == [("create_ticket", "A")]


def test_stop_beats_an_approval_that_no_worker_has_seen(office, tracker):
    office.model.script = in_turn(calls(delete()), "Done.")
    root = office.ask()
    office.clock.time += 295
    office.click(office.card(root), "Approve")
    office.clock.time += 10
    office.say("stop", root)
    office.work()
    assert not tracker.ran


def test_stop_at_the_top_of_a_dm_finds_the_task_after_a_side_question(office, tracker):
    office.model.script = in_turn("Hi.")
    old = office.say("explain our ticket process", office.dm)
    office.work()
    office.model.script = in_turn(calls(delete()), "Sure.")
    root = office.say("delete ticket OPS-7", office.dm)
    office.work()
    office.say("and who owns that process?", old)
    office.work()
    office.say("stop", office.dm)
    office.work()
    assert "button" not in json.dumps(office.slack.replies(root))


def test_stop_counts_while_the_tools_are_being_listed(office, tracker):
    office.model.script = in_turn(calls(delete()), "Done.")
    office.ask("warm up")
    office.clock.time += 3500
    office.model.script = in_turn(calls(delete()), "Done.")
    root = office.ask()
    office.clock.time += 200
    office.click(office.card(root), "Approve")
    real = mcp_client.list_tools

    def slow(server):
        office.say("stop", root)
        return real(server)

    with pytest.MonkeyPatch.context() as m:
        m.setattr(mcp_client, "list_tools", slow)
        office.work()
    assert not tracker.ran


def test_stop_ends_the_retries_of_a_failing_model(office):
    root = office.mention()

    def script(_):
        if len(office.model.asked) == 1:
            office.say("stop", root)
        return Fault(429, retry_after=100)

    office.model.script = script
    office.work()
    assert len(office.model.asked) == 1
