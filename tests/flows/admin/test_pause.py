import threading

import pytest

from lucy.budget import PAUSED
from lucy.flows.alarms import fire
from lucy.flows.refresh import refresh
from lucy.local.slack import forms
from lucy.store import schedules
from world.admin import at_home, slash
from world.life import call
from world.model import calls, in_turn, use
from world.tracker import create, delete


def pause(office, ada):
    """As triage alone sees to it, with no worker free."""
    assert office.deliver(forms.command(ada, office.channel.id, "admin pause")) == 200


def test_while_paused_a_request_gets_one_reply_and_no_model_call(office, ada):
    slash(office, "admin pause", ada)
    assert office.replies(office.ask()) == [PAUSED]
    assert not office.model.asked + office.model.asked_utility
    assert "$0.00 of" in slash(office, "spend")
    slash(office, "admin resume", ada)
    assert office.replies(office.ask()) == ["Noted."]


def test_a_pause_holds_back_the_next_write_of_a_task_under_way(office, tracker, ada):
    office.model.script = in_turn(calls(create("A"), create("B")), "Done.")
    tracker.answer = lambda *_: str(pause(office, ada))
    [reply] = office.replies(office.ask())
    assert tracker.ran == [("create_ticket", "A")]
    assert reply.startswith(PAUSED)
    assert "Not carried out" in reply


def test_a_pause_does_not_wait_for_a_slow_model(office, ada):
    answered = threading.Event()

    def slow(_):
        pause(office, ada)
        answered.wait(60)
        return "Too late."

    office.model.script = slow
    replies = office.replies(office.ask())
    answered.set()
    assert replies == [PAUSED]


def test_an_approval_runs_nothing_while_paused(office, tracker, ada):
    office.model.script = use(*delete())
    root = office.ask()
    slash(office, "admin pause", ada)
    office.click(office.card(root), "Approve")
    office.work()
    assert (tracker.ran, office.replies(root)[-1].startswith(PAUSED)) == ([], True)


def test_a_background_command_does_not_start_while_paused(office, ada):
    invoked = []
    office.add_sandbox().functions["sandbox"] = lambda *given: invoked.append(given)
    office.model.script = use("cmd", {"command": "sleep 1", "background": True})
    root = office.mention()
    office.work_once()
    pause(office, ada)
    office.work()
    assert (invoked, office.replies(root)[-1]) == ([], PAUSED)


def test_schedules_wait_out_a_pause_and_each_runs_once_after_it(office, ada):
    once = call(office, "set_reminder", arguments={"text": "stretch", "when": "in 10 minutes"})
    often = call(office, "set_routine", arguments={"text": "Report.", "when": "every 30 minutes"})
    assert "I'm paused" in at_home(office, "admin show", "admin pause", by=ada)
    asked, services = len(office.model.asked), office.services
    office.pass_time(4 * 3600)
    refresh(
        services.budget, services.people, office.queue, services.objects, office.clock.now() + 300
    )
    office.work()
    assert (len(office.replies(once)), len(office.model.asked)) == (1, asked)

    assert "I'm running" in at_home(office, "admin show", "admin resume", by=ada)
    assert "Reminder, due" in office.replies(once)[-1]
    assert len(office.replies(often)) == 2
    office.pass_time(1_800)
    assert len(office.replies(often)) == 3
    assert [each.failures for each in schedules.of(office.table, office.ann.id)] == [0]


def test_a_schedule_outlasts_two_pauses_in_quick_succession(office, ada):
    root = call(office, "set_reminder", arguments={"text": "stretch", "when": "in 10 minutes"})
    pause(office, ada)
    office.pass_time(700)
    office.deliver(forms.command(ada, office.channel.id, "admin resume"))
    pause(office, ada)
    office.work()
    slash(office, "admin resume", ada)
    assert "stretch" in office.replies(root)[-1].partition("Reminder")[2]


@pytest.mark.parametrize("when", ["in 10 minutes", "every 10 minutes"])
def test_a_run_that_was_queued_at_the_pause_runs_after_it(office, ada, when):
    root = call(office, "set_routine", arguments={"text": "Report.", "when": when})
    [schedule] = schedules.of(office.table, office.ann.id)
    office.clock.time += 601
    fire(office.services, schedules.Alarm.of(schedule))
    pause(office, ada)
    office.work()
    office.pass_time(60)
    assert len(office.replies(root)) == 1
    slash(office, "admin resume", ada)
    assert office.replies(root)[1:] == ["Noted."]
