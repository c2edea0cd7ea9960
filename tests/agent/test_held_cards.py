"""What the asker writes while a card waits."""

import pytest

from world.cards import fields_on
from world.model import calls, in_turn, use
from world.tracker import create, delete, search


@pytest.fixture
def root(office, tracker):
    office.model.script = use(*delete())
    return office.ask()


def write(office, text, place, *answers, **more):
    office.clock.time += 1
    office.model.script = in_turn(*answers)
    message = office.say(text, place, **more)
    office.work()
    return message


def approve(office, card):
    office.clock.time += 1
    office.model.script = in_turn("It is gone.")
    office.click(card, "Approve")
    office.work()


def test_thanks_leaves_the_very_same_card_standing(office, tracker, root):
    card = office.card(root)
    for _ in range(4):
        write(office, "thanks", root, calls(delete()))
    assert (office.card(root), tracker.ran) == (card, [])
    assert "exactly the same call" in office.model.asked[-1].results[-1]
    assert sum("still waits for approval" in text for text in office.replies(root)) == 4
    approve(office, card)
    assert tracker.ran == [("delete_ticket", "OPS-7")]
    assert "Not carried out" not in office.replies(root)[-1]


def test_a_question_is_answered_once_while_the_card_stands(office, tracker, root):
    card, answer = office.card(root), "It is **the** renewal ticket. " * 10
    write(office, "what is it about?", root, calls(search()), calls(delete(), text=answer))
    assert office.replies(root)[-1].startswith("It is *the* renewal ticket.")
    approve(office, card)
    assert office.replies(root)[-1].startswith("It is gone.")


def test_another_call_gets_another_card_and_the_first_can_no_longer_run(office, tracker, root):
    card = office.card(root)
    write(office, "I meant OPS-8", root, calls(delete("OPS-8")))
    assert fields_on(office.card(root)) == {"Key": "OPS-8"}
    assert office.replies(root)[0] == "Withdrawn. Nothing here was run."
    approve(office, card)
    assert not tracker.ran


@pytest.mark.parametrize(("step", "ran"), [(calls(delete()), 1), ("Leaving it.", 0)])
def test_a_click_behind_a_message_counts_only_if_the_card_stands(office, tracker, root, step, ran):
    card = office.card(root)
    office.model.script = in_turn(step, "Done.")
    office.say("one moment", root)
    office.clock.time += 1
    office.click(card, "Approve")
    office.work()
    assert (len(tracker.ran), office.cards(root)) == (ran, [])


def test_holding_a_card_does_not_lengthen_its_day(office, tracker, root):
    office.pass_time(86_000)
    write(office, "thanks", root, calls(delete()))
    office.pass_time(500)
    assert not office.cards(root)
    assert office.replies(root)[-1].count("attempt") == 1


def test_words_to_a_colleague_draw_no_reply(office, tracker, root):
    office.say("is that the old one?", root, by=office.bob)
    write(office, f"{office.bob.mention} yes", root, calls(delete(), text="Waiting."))
    assert office.slack.replies(root) == [office.card(root)]
    assert len(office.model.asked) == 2


@pytest.mark.parametrize("moment", ["before", "after"])
def test_the_reply_beside_a_card_is_posted_once_across_a_crash(office, tracker, root, moment):
    getattr(office.wire, moment)("chat.postMessage", office.wire.kill)
    write(office, "thanks", root, calls(delete(), text="Any time."))
    assert len(office.replies(root)) == 2


def test_the_reply_beside_a_card_leaves_the_models_input_once_deleted(office, tracker, root):
    write(office, "why?", root, calls(delete(), text="Because of the zebras."))
    office.deliver(office.slack.delete(office.slack.replies(root)[-1]))
    approve(office, office.card(root))
    assert "zebras" not in office.model.asked[-1].text()


@pytest.mark.parametrize(("seconds", "joins"), [(60, True), (3_600, False)])
def test_a_dm_line_joins_a_card_only_while_that_is_new(office, tracker, seconds, joins):
    root = write(office, "clear out the tickets", office.dm, calls(delete()))
    office.clock.time += seconds
    line = write(office, "explain FIFO queues to me", office.dm, "They keep order.")
    assert office.replies(line) == ([] if joins else ["They keep order."])
    assert bool(office.cards(root)) != joins


def test_a_thread_is_suspended_for_as_long_as_its_card_waits(office, tracker, root):
    assert office.slack.session(root).status == "suspended"
    office.model.script = in_turn("Lima.")
    office.ask("what is the capital of Peru?", root, by=office.bob)
    assert office.slack.session(root).status == "suspended"
    approve(office, office.card(root))
    assert office.slack.session(root).status == "active"


@pytest.mark.parametrize("place", ["channel", "dm"])
def test_a_click_runs_nothing_once_the_asker_may_no_longer_ask(office, tracker, place):
    office.model.script = use(*delete())
    root = office.ask(place=getattr(office, place))
    office.slack.change(office.ann, is_guest=True)
    office.clock.time += 3_600
    approve(office, office.card(root))
    assert not tracker.ran


@pytest.mark.parametrize("while_it_is_held", [False, True])
def test_cancel_ends_the_task_though_a_message_came_first(office, tracker, root, while_it_is_held):
    card = office.card(root)

    def cancel(_):
        office.click(card, "Cancel")
        return calls(create())

    office.say("hm, one moment", root)
    office.model.script = cancel if while_it_is_held else in_turn("Take your time.")
    if not while_it_is_held:
        cancel(None)
    office.work()
    assert (tracker.ran, office.whispers()) == ([], [])
    assert office.replies(root)[0] == "Cancelled. Nothing here was run."


def test_what_was_done_meanwhile_has_its_receipt_at_once(office, tracker, root):
    write(office, "and file one", root, calls(create("More")), calls(delete()))
    assert office.replies(root)[-1].endswith("approval.\n\n> Created a ticket in Tracker (“More”)")


def test_a_second_question_after_a_crash_gets_its_own_answer(office, tracker, root):
    office.wire.after("chat.postMessage", office.wire.kill)
    office.model.script = in_turn(calls(delete(), text="First."))
    office.say("why?", root)
    office.work_once()
    write(office, "and who?", root, calls(delete(), text="Second."))
    assert [text.split()[0] for text in office.replies(root)[1:]] == ["First.", "Second."]


def test_a_crash_as_the_card_stands_again_leaves_no_working_status(office, tracker, root):
    office.wire.before("CreateSchedule", office.wire.kill)
    write(office, "thanks", root, calls(delete()))
    assert office.slack.session(root).status == "suspended"


def test_a_dm_line_right_after_a_late_click_holds_the_call_back(office, tracker):
    root = write(office, "clear out the tickets", office.dm, calls(delete()))
    office.clock.time += 3_600
    write(office, "explain FIFO queues to me", office.dm, "They keep order.")
    office.click(office.card(root), "Approve")
    write(office, "oh no, wrong ticket", office.dm, "Leaving it.")
    assert not tracker.ran


def test_a_card_expires_before_a_short_session_forgets_it(office, tracker):
    office.configure(LUCY_SESSION_DAYS="1")
    office.model.script = use(*delete())
    root = office.ask()
    office.pass_time(90_000)
    assert office.replies(root)[0] == "Expired. Nothing here was run."


def test_words_that_held_a_card_are_answered_though_it_is_then_cancelled(office, tracker, root):
    card = office.card(root)
    office.say("when is the launch?", root)
    office.model.script = in_turn("It is on Friday.")
    office.wire.before("PutItem", lambda: None, 2)  # Once they have joined the task.
    office.wire.before("PutItem", lambda: office.click(card, "Cancel"))
    office.work()
    assert (office.replies(root).count("It is on Friday."), tracker.ran) == (1, [])


def test_if_the_model_was_at_work_on_them_she_says_that_they_are_unanswered(office, root):
    card = office.card(root)
    office.say("when is the launch?", root)
    office.wire.before("model", lambda: office.click(card, "Cancel"))
    office.work()
    assert "hadn't yet answered what you wrote" in office.replies(root)[-1]
