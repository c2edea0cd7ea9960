import json
import random
import threading
from collections import Counter

import pytest
from moto import mock_aws

from lucy.conversation import Thread
from lucy.local.slack import TEAM
from lucy.session.lease import Lease, LeaseLost, acquire
from lucy.store.queue import Wake
from lucy.store.table import Table
from world.model import Fault, calls, in_turn, use
from world.office import Office
from world.tracker import WRITE, create, delete, listed, search
from world.wire import aws_outage, nothing

SHARDS = 4
STATUS = "agents.sessions.setStatus"


def busy_script(asked):
    steps = [calls(search(), create("A")), calls(delete("B"))]
    return steps[len(asked.results) // 2] if len(asked.results) < 3 else "All done."


def busy_turn(aws, tracker, death=None):
    """A turn with a read, a write, progress and an approval. Returns the calls of its workers."""
    with mock_aws():
        office = Office(aws)
        tracker.join(office)
        office.services.catalog.tools(office.settings.servers)
        office.model.script = busy_script
        tracker.answer = lambda *_: office.clock.sleep(4) or "OK."
        root = office.say("tidy the tickets", office.dm)
        office.wire.crossed.clear()
        if death:
            moment, number = death
            getattr(office.wire, moment)("*", nothing, number)
            getattr(office.wire, moment)("*", office.wire.kill)
        office.work()
        with office.wire.aside():
            office.click(office.card(root), "Approve")
        office.work()
        office.close()

    card, reply = office.slack.replies(root)
    assert "button" not in json.dumps(card), death
    assert reply["text"].startswith("All done."), death
    assert not office.slack.working, death
    ran = Counter(name for name, _ in tracker.ran)
    missing = [ran["create_ticket"], ran["delete_ticket"]].count(0)
    assert max(ran["create_ticket"], ran["delete_ticket"]) == 1, death
    assert reply["text"].count("unknown") >= missing, death
    return office.wire.crossed


@pytest.mark.long
@pytest.mark.parametrize("shard", range(SHARDS))
def test_a_crash_at_any_outside_call_gives_one_reply_and_no_write_twice(aws, tracker_server, shard):
    random.seed(shard)
    crossed = busy_turn(aws, tracker_server)
    assert {"PutItem", "ChangeMessageVisibility", "chat.delete", "model", "tool"} <= set(crossed)
    for number in range(shard, len(crossed), SHARDS):
        for moment in ("before", "after"):
            busy_turn(aws, tracker_server, (moment, number))


def test_an_answer_is_kept_though_the_look_at_the_inbox_after_it_fails(office):
    office.wire.after("model", lambda: office.wire.before("Query", aws_outage))
    root = office.ask()
    office.pass_time(120)
    assert (office.replies(root), len(office.model.asked)) == (["Noted."], 1)


def test_a_stop_that_comes_while_she_reads_up_withdraws_the_request(office):
    root = office.mention()
    office.wire.before("BatchGetItem", lambda: office.say("stop", root))
    office.work()
    [reply] = office.replies(root)
    assert "I hadn't started on it yet." in reply
    assert not office.model.asked


def test_a_worker_that_loses_to_a_late_closing_leaves_no_status_on(office, monkeypatch):
    write, late = Table.write, []

    def with_a_late_closing(table, *changes):
        is_closing = any(e.request.get("Item", {}).get("kind") == {"S": "Closed"} for e in changes)
        if is_closing and not late:  # It is still on its way when its worker dies.
            late.append(changes[0])
            office.wire.kill()
        elif late and late[0] and changes[0].key.pk.startswith("log#"):
            write(table, late[0])
            late[0] = None
        return write(table, *changes)

    monkeypatch.setattr(Table, "write", with_a_late_closing)
    root = office.ask()
    assert late == [None]
    assert office.replies(root) == ["Noted."]
    assert not office.slack.working


def test_a_status_that_lands_after_the_next_worker_has_finished_is_put_right(office, tracker):
    office.model.script = use(*delete())
    root = office.mention()

    def another_worker_finishes():
        office.click(office.card(root), "Cancel")
        office.clock.time += office.settings.lease_seconds + 1
        assert office.invoke(*office.in_flight)

    office.wire.after(
        "chat.postMessage", lambda: office.wire.before(STATUS, another_worker_finishes)
    )
    office.work()
    assert len(office.replies(root)) == 2
    assert office.slack.session(root).status == "active"


def test_a_status_that_is_set_late_follows_what_happened_meanwhile(office, tracker):
    office.model.script = use(*delete())
    root = office.ask()

    def it_is_cancelled():
        office.click(office.card(root), "Cancel")
        office.work_once()

    thread = Thread(TEAM, root["channel"], root["ts"])
    office.queue.send(Wake(thread, root["ts"], only_clears_status=True))
    office.wire.before(STATUS, it_is_cancelled)
    office.work()
    assert len(office.replies(root)) == 2
    assert office.slack.session(root).status == "active"


def test_a_write_with_no_result_is_told_as_unknown_and_not_retried(office, tracker):
    office.model.script = use(*create())
    office.wire.after("tool", office.wire.kill)
    [reply] = office.replies(office.ask())
    assert tracker.ran == [("create_ticket", "Renew")]
    assert "unknown" in reply
    assert "unknown" in office.model.asked[-1].results[0]


def test_the_model_cannot_repeat_an_unknown_write_without_approval(office, tracker):
    office.model.script = in_turn(calls(create()))
    office.wire.after("tool", office.wire.kill)
    assert office.card(office.ask())
    assert len(tracker.ran) == 1


@pytest.mark.parametrize("knows_it", [True, False], ids=["by its clock", "by the log alone"])
@pytest.mark.parametrize("frozen_in", ["model", "tool"])
def test_a_worker_that_lost_its_lease_starts_no_further_action_or_post(
    office, tracker, monkeypatch, frozen_in, knows_it
):
    if not knows_it:
        monkeypatch.setattr(Lease, "check", lambda _: None)
    tracker.tools.append(listed("add_label", "name", WRITE))
    office.model.script = lambda asked: (
        "Done." if asked.results else calls(create("A"), ("tracker__add_label", {"name": "B"}))
    )
    root, taken_over = office.mention(), []

    def another_worker_finishes():
        office.clock.time += office.settings.lease_seconds + 1
        assert office.invoke(*office.in_flight)
        taken_over.append(len(office.slack.calls))

    office.wire.after(frozen_in, another_worker_finishes)
    monkeypatch.setattr("lucy.agent.posts.QUIET_SECONDS", 1000)
    office.work_once()
    assert tracker.ran == [("create_ticket", "A"), ("add_label", "B")]
    assert len(office.replies(root)) == 1
    assert taken_over == [len(office.slack.calls)]


def stall(office, name, passed, meanwhile):
    """After so many calls of that name, the answer to the next takes longer than the lease."""

    def take_over():
        office.clock.time += office.settings.lease_seconds + 1
        office.invoke(*office.in_flight)
        meanwhile()

    office.wire.after(name, nothing, passed)
    office.wire.after(name, take_over)


@pytest.mark.parametrize(
    ("name", "passed"), [("PutItem", 0), *(("TransactWriteItems", n) for n in range(8))]
)
def test_a_worker_whose_answer_from_the_table_came_late_sends_nothing(
    office, tracker, name, passed
):
    office.ask()  # So that her prompts are stored.
    office.model.script = lambda asked: "Done." if asked.results else calls(create())
    root, taken_over = office.mention(), []

    def sent():
        return list(tracker.ran), office.replies(root)

    stall(office, name, passed, lambda: taken_over.append(sent()))
    office.work_once()
    assert taken_over == [sent()]
    assert len(office.replies(root)) == 1


def test_a_worker_that_got_its_lease_late_leaves_a_click_to_the_next(office, tracker):
    office.model.script = in_turn(calls(delete()), "Done.")
    root = office.mention()
    stall(office, "TransactWriteItems", 0, lambda: office.click(office.card(root), "Approve"))
    office.work()
    assert tracker.ran == [("delete_ticket", "OPS-7")]
    assert not office.whispers()


def test_a_renewal_whose_answer_came_late_is_no_proof_of_the_lease(office):
    thread = Thread(TEAM, "C1", "1.0")

    def take_over():
        office.clock.time += 31
        assert acquire(office.table, thread, "another", office.clock.now() + 30)

    with (lease := Lease(office.table, thread, 30)).held(lambda _: None):
        office.clock.time += 31
        office.wire.after("UpdateItem", take_over)
        with pytest.raises(LeaseLost):
            lease.check()


def test_a_lease_held_by_another_is_a_failure_and_never_a_success(office):
    root, outcomes = office.mention(), []
    office.wire.before("model", lambda: outcomes.append(office.invoke(*office.in_flight)))
    office.work()
    assert (outcomes, office.replies(root)) == ([False], ["Noted."])


def test_the_heartbeat_renews_lease_and_visibility_and_ends_with_the_work(office):
    hidden, twice = [], threading.Event()

    def hide(seconds):
        hidden.append(seconds)
        office.clock.time += 0.6
        if len(hidden) == 3:
            twice.set()

    thread, threads = Thread(TEAM, "C1", "1.0"), threading.active_count()
    with Lease(office.table, thread, 1).held(hide):
        assert twice.wait(30)
    assert hidden[:3] == [2, 1, 1]
    assert office.wire.crossed[:3] == ["PutItem", "UpdateItem", "UpdateItem"]
    assert threading.active_count() <= threads


def test_a_long_task_hands_over_with_fresh_wakes_past_the_receive_count(office, tracker):
    office.model.script = in_turn(*(calls(search(str(n))) for n in range(8)), "Found it.")
    office.wire.before("tool", lambda: office.clock.sleep(650), 8)
    root = office.ask()
    assert office.replies(root) == ["Found it."]
    assert len(tracker.ran) == 8
    assert office.wire.crossed.count("SendMessage") == 2 + 8


def test_retries_that_run_out_of_time_go_on_in_the_next_invocation(office, tracker):
    def script(asked):
        if not asked.results:
            office.clock.time += 590
            return calls(search())
        return Fault(429, retry_after=100) if len(office.model.asked) < 5 else "Done."

    office.model.script = script
    root = office.mention()
    office.work(900)
    assert office.replies(root)[-1] == "Done."
