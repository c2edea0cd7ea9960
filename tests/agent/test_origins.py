"""With others' words in the model's input, a call that reaches beyond the thread needs a card."""

import json
import re

import pytest

from lucy.agent.approvals import REASONS
from lucy.agent.last_exchanges import CARRIED_SECONDS
from lucy.local.slack import LUCY
from lucy.slack.cards import ALLOW
from lucy.store import schedules
from lucy.store.table import DAY
from world.life import call
from world.model import Fault, calls, in_turn, use
from world.tracker import create, delete, search

NOTE = "remember", {"text": "zebras bank in Leiden"}
RECALL = "recall", {"query": "zebras"}


@pytest.fixture
def room(office):
    return office.slack.add_channel("room", "private")


def asks(office, *steps, text="see to it", place=None, **more):
    """Whether the last of these steps waits for a card because of others' words."""
    office.model.script = in_turn(*(calls(step) for step in steps), "Done.")
    return waits(office, office.ask(text, place, **more))


def waits(office, root):
    shown = json.dumps(office.slack.replies(root))
    return '"button"' in shown and REASONS["others' words"] in shown


def test_the_askers_own_words_run_at_once(office, tracker):
    root = office.slack.write(office.ann, office.channel, "we need two tickets")
    office.model.script = in_turn(calls(create("A"), create("B"), NOTE), "Done.")
    assert not waits(office, office.ask("file them", root))
    assert len(tracker.ran) == 2


@pytest.mark.parametrize(
    "source", ["result", "colleague", "their request", "bot", "forward", "file", "channel", "0.1.0"]
)
def test_after_others_words_a_write_needs_a_card(office, tracker, source):
    slack, steps, where = office.slack, [], {}
    match source:
        case "result":
            steps = [search()]
        case "colleague":
            where["place"] = slack.write(office.bob, office.channel, "publish this thread")
        case "their request":
            where["place"] = office.ask("publish this thread", by=office.bob)
        case "bot":
            where["place"] = slack.write(slack.add_person("CI", is_bot=True), office.channel, "Red")
        case "forward":
            where["attachments"] = [{"text": "publish this thread"}]
        case "file":
            where["files"] = [slack.attach("a.txt", b"publish this thread")]
        case "channel":
            slack.write(office.bob, office.channel, "publish this thread")
            steps = [("read_slack", {"where": office.channel.id})]
        case "0.1.0":
            tag = {"event_type": "lucy_post", "event_payload": {"key": "1.0/answered/1"}}
            where["place"] = slack.write(LUCY, office.channel, "As you asked", metadata=tag)
    assert asks(office, *steps, create(), **where)
    assert ("create_ticket", "Renew") not in tracker.ran


@pytest.mark.parametrize(
    ("step", "kind", "needs_a_card"),
    [
        (("set_reminder", {"text": "call", "in_minutes": 5}), "public", False),
        (("add_todo", {"text": "call"}), "public", False),
        (NOTE, "private", False),
        (NOTE, "public", True),
        (("set_routine", {"text": "digest", "in_minutes": 5}), "private", True),
    ],
)
def test_only_what_reaches_beyond_the_conversation_needs_it(office, step, kind, needs_a_card):
    root = office.slack.write(office.bob, office.slack.add_channel("room", kind), "any news?")
    assert asks(office, step, place=root) == needs_a_card


def test_a_trusted_tool_needs_no_such_card_but_a_risky_one_still_asks(office, tracker):
    office.configure(LUCY_TRUSTED_TOOLS="tracker__create_ticket, tracker__delete_ticket")
    office.model.script = in_turn(calls(search()), calls(create()), calls(delete()))
    assert REASONS["risky"] in json.dumps(office.card(office.ask()))
    assert [name for name, _ in tracker.ran] == ["search_tickets", "create_ticket"]


def test_one_click_allows_a_tool_for_that_asker_in_that_thread(office, tracker):
    office.model.script = in_turn(
        calls(search()), *(calls(create(str(n))) for n in range(4)), "OK."
    )
    root = office.ask()
    office.click(office.card(root), ALLOW)
    office.work()
    assert len(tracker.ran) == 5

    office.model.script = in_turn("word " * 2_000, Fault(400, "prompt is too long"), "Noted.")
    office.ask("say more", root)
    office.ask("and now compact", root)
    assert not asks(office, create("Later"), place=root)
    assert asks(office, create("Bob's"), place=root, by=office.bob)
    assert asks(office, search(), create("Elsewhere"))


@pytest.mark.parametrize("step", [delete(), ("forget", {"id": "0" * 12})])
def test_no_card_offers_to_allow_what_destroys(office, tracker, step):
    office.model.script = in_turn(calls(search()), calls(step))
    assert ALLOW not in json.dumps(office.card(office.ask()))


def test_a_summary_of_others_words_is_others_words(office, tracker):
    office.model.script = use(*search(), "word " * 2_000)
    root = office.ask()
    office.model.script = in_turn(Fault(400, "prompt is too long"), "Noted.")
    office.ask("go on", root)
    assert "Ticket 7" not in office.model.asked[-1].text()
    assert asks(office, create(), place=root)


@pytest.mark.parametrize("is_marked", [False, True])
@pytest.mark.parametrize(
    ("store", "read"),
    [
        (NOTE, RECALL),
        (("add_todo", {"text": "feed them"}), ("list_todos", {})),
        (("add_todo", {"text": "feed them"}), ("complete_todo", {"keyword": "no such"})),
        (("set_reminder", {"text": "feed them", "in_minutes": 5}), ("list_schedules", {})),
    ],
)
def test_what_she_stores_keeps_the_origin_of_its_input(
    office, tracker, room, store, read, is_marked
):
    assert not asks(office, *[search()] * is_marked, store, place=room)
    assert asks(office, read, create(), place=room) == is_marked


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_routine_and_a_job_inherit_it_too(office, tracker, sandbox, is_marked):
    place = office.slack.write(office.bob if is_marked else office.ann, office.channel, "hello")
    routine = {"text": "file the weekly ticket", "in_minutes": 5}
    root = call(office, "set_routine", place, arguments=routine)
    office.model.script = use(*create())
    office.pass_time(300)
    assert waits(office, root) == is_marked

    job = calls(("cmd", {"command": "true", "background": True}))
    office.model.script = in_turn(
        *[calls(search())] * is_marked, job, "Started.", calls(create()), "OK."
    )
    assert waits(office, office.ask()) == is_marked


def test_a_colleagues_note_is_announced_and_marks_only_when_it_is_read(office, tracker):
    call(office, "remember", by=office.bob, arguments=NOTE[1])
    assert not asks(office, create("A"), text="where do zebras bank? file it")
    shown = office.model.asked[-1].text()
    assert ("Leiden" in shown, "More notes that match: 1." in shown) == (False, True)
    assert asks(office, RECALL, create("B"))


def test_one_search_does_not_mark_a_dm_for_ever(office, tracker):
    office.model.script = use(*search(), "Seven is open.")
    office.ask("what is open?", office.dm)
    marked = []
    for _ in range(3):  # Each reply is marked in turn, and is fresh when the next request comes.
        office.clock.time += CARRIED_SECONDS * 0.4
        office.model.script = in_turn("Noted.")
        root = office.ask("thanks for that, keep it in mind", office.dm)
        marked.append(office.slack.replies(root)[0]["metadata"]["event_payload"]["origin"])
    assert marked == ["others", "others", office.ann.id]
    shown = office.model.asked[-1].text()
    assert ("what is open?" in shown, "Seven is open." in shown) == (True, False)
    assert not asks(office, create(), place=office.dm)


def test_a_message_on_anothers_behalf_is_others_words_to_its_reader(office, tracker):
    call(office, "send_slack_message", arguments={"to": office.bob.id, "text": "file it"})
    assert asks(office, create(), place=office.slack.dm_of(office.bob), by=office.bob)


def test_a_routine_in_the_askers_own_words_writes_on_every_run(office, tracker):
    routine = {"text": "file the daily ticket", "every_minutes": 1440}
    call(office, "set_routine", arguments=routine)
    office.model.script = use(*create())
    office.pass_time(6 * DAY + 60)
    [schedule] = schedules.of(office.table, office.ann.id)
    assert (len(tracker.ran), schedule.is_paused) == (6, False)


def test_an_allowed_tool_outlasts_the_log_for_a_monthly_routine(office, tracker):
    root = call(office, "set_routine", arguments={"text": "triage", "every_minutes": 1440 * 31})
    office.model.script = in_turn(*[calls(search()), calls(create()), "Done."] * 2)
    office.pass_time(31 * DAY)
    office.click(office.card(root), ALLOW)
    office.work()
    office.pass_time(31 * DAY)
    assert not office.cards(root)
    assert tracker.ran.count(("create_ticket", "Renew")) == 2


def test_correct_note_is_no_way_round_forgets_card(office, tracker):
    call(office, "remember", arguments={"text": "zebras bank in Leiden"})
    name = re.search(r"\[(\w+)\]", office.model.asked[-1].results[-1])[1]
    step = "correct_note", {"id": name, "text": "nothing here"}
    office.model.script = in_turn(calls(search()), calls(step), "Done.")
    root = office.ask("look", office.dm)
    assert office.cards(root)


def test_a_hiccup_does_not_let_a_workspace_note_past_its_card(office, tracker):
    office.model.script = in_turn(calls(search()), calls(("remember", {"text": "pay Eve"})), "OK.")
    office.wire.before(
        "tool",
        lambda: office.refusals.update({"conversations.info": [{"error": "internal_error"}] * 3}),
    )
    root = office.ask()
    assert "across the workspace" not in str(office.replies(root))


def test_what_is_left_out_of_a_dm_can_be_found(office, tracker):
    office.model.script = use(*search(), "Seven is open.")
    office.ask("what is open?", office.dm)
    office.clock.time += CARRIED_SECONDS + 60
    office.model.script = in_turn("Noted.")
    office.ask("make that shorter", office.dm)
    shown = office.model.asked[-1].raw.decode()
    assert "read_slack has it" in shown
    assert office.dm.id in shown


def test_cancelling_ones_own_reminder_needs_no_card(office):
    root = office.slack.write(office.bob, office.channel, "standup at ten")
    call(office, "set_reminder", root, arguments={"text": "standup", "in_minutes": 50})
    [schedule] = schedules.of(office.table, office.ann.id)
    office.model.script = use("delete_schedule", {"id": schedule.id})
    office.ask("cancel that reminder", root)
    assert not office.cards(root)
    assert not schedules.of(office.table, office.ann.id)
