"""A mention that an edit adds, and a person who posts through an app."""

import pytest

from lucy.local.slack import LUCY
from lucy.store.table import DAY
from world.model import calls, in_turn, use
from world.tracker import create, delete

APP = {"bot_id": "B0APP", "app_id": "A0APP"}


def edit(office, message, text):
    """Both of the events that Slack sends for it."""
    return office.slack.edit(message, text), office.slack.mention_again(message)


def deliver(office, *events):
    for event in events:
        assert office.deliver(event) == 200


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0,), (1,), (1, 0, 1, 0)])
@pytest.mark.parametrize("seconds", [5, 3 * DAY])
def test_a_mention_added_by_an_edit_is_answered_once(office, order, seconds):
    message = office.say("how many tickets are opne?")
    office.clock.time += seconds
    events = edit(office, message, f"{LUCY.mention} how many tickets are opne?")
    deliver(office, *(events[at] for at in order))
    office.work()
    deliver(office, *edit(office, message, f"{LUCY.mention} how many tickets are open?"))
    office.work()
    assert (office.replies(message), len(office.model.asked)) == (["Noted."], 1)


def test_long_afterwards_only_the_edit_that_adds_her_counts(office):
    answered, plain = office.ask("how many are opne?"), office.say("how many are shut?")
    office.clock.time += 40 * DAY
    deliver(office, *edit(office, answered, f"{LUCY.mention} how many are open?"))
    deliver(office, *edit(office, plain, f"{LUCY.mention} how many are shut?"))
    office.work()
    assert [len(office.replies(each)) for each in (answered, plain)] == [1, 1]


def test_what_was_said_between_the_message_and_its_edit_is_context(office):
    message = office.say("who owns the export?")
    office.say("stop", message)
    office.say("maybe Ines does", message, by=office.bob)
    office.clock.time += 3_600
    deliver(office, *edit(office, message, f"{LUCY.mention} who owns the export?"))
    office.work()
    assert "maybe Ines does" in office.model.asked[0].text("user")
    assert office.model.asked[0].text("user").count("who owns the export") == 1
    office.say("and the import?", message)
    office.work()
    assert office.replies(message) == ["Noted."] * 2


def test_mending_a_typo_does_not_give_the_floor_back(office):
    root = office.ask("how many are opne?")
    office.say("nine, I think", root, by=office.bob)
    deliver(office, *edit(office, root, f"{LUCY.mention} how many are open?"))
    office.say("thanks Bob", root)
    office.work()
    assert len(office.replies(root)) == 1


@pytest.mark.parametrize("place", ["channel", "dm"])
def test_a_person_who_posts_through_an_app_is_answered_and_keeps_the_floor(office, place):
    root = office.ask(place=getattr(office, place), **APP)
    office.say("and who owns that?", root, **APP)
    office.work()
    assert office.replies(root) == ["Noted."] * 2


def test_through_an_app_they_can_hold_back_a_write(office, tracker):
    office.model.script = in_turn(calls(create()), "Left alone.")
    root = office.mention()
    office.wire.before("model", lambda: office.say("wait, not that one", root, **APP))
    office.work()
    assert not tracker.ran
    assert not office.cards(root)


def test_what_an_app_posts_for_someone_is_not_taken_for_their_own_typing(office, tracker):
    office.model.script = use(*create())
    assert office.card(office.ask(**APP))


def test_a_bot_is_never_answered_and_is_looked_up_once(office):
    pager = office.slack.add_person("Pager", is_bot=True)
    for text in ("hi", "list the tickets"):
        message = office.mention(text, by=pager)
    deliver(office, *edit(office, message, f"{LUCY.mention} list them again"))
    assert office.wire.crossed == ["users.info"]


def test_a_bots_ordinary_messages_and_her_own_cost_nothing(office):
    alert = office.say("disk is full", by=office.slack.add_person("Pager", is_bot=True))
    deliver(office, office.slack.edit(alert, "disk is fine"))
    own = office.mention("hello", by=LUCY)
    deliver(office, *edit(office, own, f"{LUCY.mention} hello again"))
    office.mention(subtype="bot_message", **APP)
    office.mention(bot_id="B0HOOK")
    assert not office.wire.crossed


def test_a_bots_reply_in_a_thread_that_is_not_hers_costs_no_call_to_slack(office):
    office.say("passed", office.say("build it"), by=office.slack.add_person("CI", is_bot=True))
    assert sorted(office.wire.crossed) == ["GetItem", "PutItem"]  # The floor, and its id.


def test_if_slack_cannot_say_who_posted_its_retry_is_answered(office):
    office.refusals["users.info"] = [{"error": "internal_error"}]
    message = office.slack.write(office.ann, office.dm, "list the tickets", **APP)
    [event] = office.slack.events(message)
    assert [office.deliver(event), office.deliver(event, retry=1)] == [500, 200]
    office.work()
    assert office.replies(message) == ["Noted."]


def test_an_edit_that_was_overtaken_does_not_undo_the_later_one(office):
    message = office.say("refund 500")
    first = edit(office, message, f"{LUCY.mention} refund 500")
    office.clock.time += 3
    deliver(office, *edit(office, message, f"{LUCY.mention} refund 50 only"), *first)
    office.work()
    assert "refund 500" not in office.model.asked[-1].text("user")


def test_a_remark_that_a_task_overheard_is_answered_once_an_edit_addresses_it(office, tracker):
    office.model.script = in_turn(calls(delete()), calls(delete()), "Deleted.", "Nine.")
    root = office.ask()
    remark = office.say(f"{office.bob.mention} how many are left?", root)
    office.work()
    office.click(office.card(root), "Approve")
    office.work()
    office.clock.time += 3_600
    deliver(office, *edit(office, remark, f"{LUCY.mention} how many are left?") * 2)
    office.work()
    assert office.replies(root)[2:] == ["Nine."]
