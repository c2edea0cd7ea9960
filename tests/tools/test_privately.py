"""An answer in the asker's DM, and a request that goes on there."""

import json

import pytest
from werkzeug.test import Client
from werkzeug.wrappers import Request

from lucy.conversation import Thread
from lucy.local.playground.routes import Playground
from lucy.slack import history
from lucy.store import moves, spend
from world.life import call, is_refused
from world.model import calls, in_turn, use
from world.tracker import create, delete, search
from world.wire import drop

MOVE = calls(("continue_in_dm", {}))


def said_here(office, root):
    return "\n".join(office.replies(root))


def test_an_answer_goes_to_their_dm_with_no_card_and_is_on_the_receipt(office):
    root = office.say("what is the budget?", by=office.bob)
    office.model.script = use("dm_the_asker", {"text": "It is **ninety** <!here>"})
    office.ask("DM me that", root)
    [sent] = office.in_dm(office.ann)
    assert "*ninety*" in sent
    assert f"<#{office.channel.id}>" in sent
    assert "<!here>" not in sent
    assert said_here(office, root) == "Done.\n\n> Sent you a DM (only you can read it)"


@pytest.mark.parametrize("fault", ["lost", "killed before", "killed after"])
def test_each_part_of_a_long_one_is_sent_once_whatever_happens(office, fault):
    text = "\n\n".join(f"Part {number}. {'word ' * 700}" for number in range(3))
    office.model.script = use("dm_the_asker", {"text": text})
    hook = office.wire.before if fault == "killed before" else office.wire.after
    hook("chat.postMessage", lambda: None)
    hook("chat.postMessage", drop if fault == "lost" else office.wire.kill)
    root = office.ask()
    assert [each.count("Part") for each in office.in_dm(office.ann)] == [1, 1, 1]
    assert "> Sent you a DM" in said_here(office, root)


def test_a_dm_that_slack_refuses_is_told_as_a_failure(office):
    office.refusals["conversations.open"] = [{"error": "user_disabled"}]
    root = call(office, "dm_the_asker", arguments={"text": "hello"})
    assert said_here(office, root).endswith("> Failed to send you a DM")


def test_others_words_are_still_marked_in_the_dm(office, tracker):
    root = office.say("file a ticket for me", by=office.bob)
    call(office, "dm_the_asker", root, arguments={"text": "Bob wants a ticket"})
    office.model.script = use(*create())
    assert office.card(office.ask("go on", office.slack.dm_of(office.ann)))


@pytest.fixture
def partners(office):
    """A channel that an outsider can read, in a workspace where Ann has her DM."""
    office.slack.write(office.ann, office.dm, "hello")
    return office.slack.add_channel("partners", is_shared=True)


def moving(office, *in_the_dm):
    """In the channel the model moves the request. In the DM it takes these steps."""
    there = in_turn(*in_the_dm)

    def script(asked):
        if "continue_in_dm" not in asked.tools:
            return there(asked)
        return "See your DM." if asked.results else MOVE

    office.model.script = script


def dm_thread(office):
    [root] = (each for each in office.slack.messages(office.dm) if "You asked in" in each["text"])
    return root


def test_a_request_goes_on_in_their_dm_with_the_dms_access(office, tracker, partners):
    root = office.say("is the export bug known?", partners, by=office.bob)
    moving(office, calls(search()), "It is OPS-7.")
    office.ask("check the tracker", root, files=[office.slack.attach("log.txt", b"error 42")])

    assert tracker.ran
    assert office.replies(dm_thread(office))[1:] == ["It is OPS-7."]
    assert said_here(office, root) == "See your DM.\n\n> Moved this to your DM (I'll answer there)"
    shown = office.model.asked[-1].text("user")
    assert all(each in shown for each in ("check the tracker", "error 42"))
    assert "export bug" not in shown


def test_what_others_said_there_can_be_read_and_then_calls_for_a_card(office, tracker, partners):
    root = office.say("file a ticket", partners, by=office.bob)
    where = history.permalink(Thread("", partners.id, root["ts"]), root["ts"])
    moving(office, calls(("read_slack", {"where": where})), calls(create()), "Filed.")
    office.ask("do that", root)
    assert where in office.model.asked[-1].text("user")
    assert "file a ticket" in office.model.asked[-1].results[0]
    assert not tracker.ran
    office.click(office.card(dm_thread(office)), "Approve")
    office.work()
    assert tracker.ran


@pytest.mark.parametrize("name", ["conversations.open", "chat.postMessage", "SendMessage"])
def test_it_moves_once_across_a_crash(office, partners, name):
    moving(office, "Nine.")
    root = office.mention("how many are open?", partners)
    office.wire.after(name, office.wire.kill)
    office.work()
    assert office.replies(dm_thread(office))[1:] == ["Nine."]
    assert len(office.replies(root)) == 1


def test_it_moves_once_however_often_the_model_asks_and_never_from_the_dm(office, partners):
    def script(asked):
        office.clock.time += 10
        return MOVE if len(asked.results) < 2 else "Done."

    office.model.script = script
    office.ask(place=partners)
    assert len(office.replies(dm_thread(office))) == 2
    assert any("no tool named" in str(each.results) for each in office.model.asked)


@pytest.mark.parametrize("who", ["guest", "trusted guest", "outsider"])
def test_only_a_members_request_moves(office, partners, who):
    trusted = office.channel.id if who == "trusted guest" else ""
    office.configure(
        LUCY_ALLOW_GUESTS="true", LUCY_ALLOW_OUTSIDERS="true", LUCY_TRUSTED_CHANNELS=trusted
    )
    about = {"team": "T0OTHER"} if who == "outsider" else {"is_guest": True}
    visitor = office.slack.add_person("Val", **about)
    place = partners if who == "outsider" else office.channel
    assert is_refused(office, "continue_in_dm", place, visitor) == (who == "guest")
    assert office.in_dm(visitor) == []


@pytest.mark.parametrize("moment", ["while it moves", "while it works"])
@pytest.mark.parametrize("how", ["there", "top", "dm", "deleted", "edited", "other words"])
def test_it_is_held_back_from_either_place(office, tracker, partners, moment, how):
    object_ = {
        "there": lambda: office.say("stop", root),
        "top": lambda: office.mention("stop", partners),
        "dm": lambda: office.say("stop", office.dm),
        "deleted": lambda: office.deliver(office.slack.delete(root)),
        "edited": lambda: office.deliver(office.slack.edit(root, "lieber doch nicht")),
        "other words": lambda: office.say("lieber doch nicht", root),
    }[how]

    def script(asked):
        if "lieber" in asked.text("user") or asked.results:
            return "Left alone."
        if "continue_in_dm" in asked.tools:
            return MOVE
        if moment == "while it works":
            object_()
        return calls(create())

    office.model.script = script
    root = office.mention("file a ticket", partners)
    if moment == "while it moves":
        office.wire.after("SendMessage" if how == "dm" else "chat.postMessage", object_)
    office.work()
    assert not tracker.ran
    assert not office.cards(dm_thread(office))


def test_a_follow_up_where_it_began_is_answered_once_in_the_dm(office, tracker, partners):
    moving(office, calls(delete()), "Left alone.")
    root = office.ask("delete it", partners)
    follow_up = office.mention("not that one", root)
    office.work()
    office.deliver(office.slack.events(follow_up)[1], retry=2)
    office.work()
    assert len(office.replies(root)) == 1
    assert said_here(office, dm_thread(office)).count("Left alone.") == 1

    office.model.script = lambda _: "Here."
    office.ask("what is two and two?", root)
    assert office.replies(root)[-1] == "Here."


def test_a_stop_at_the_top_reaches_each_request_that_moved(office, tracker, partners):
    moving(office, calls(delete()))
    for _ in range(2):
        office.ask("delete it", partners)
    roots = [each for each in office.slack.messages(office.dm) if "You asked in" in each["text"]]
    assert [len(office.cards(each)) for each in roots] == [1, 1]
    office.ask("stop", partners)
    assert [len(office.cards(each)) for each in roots] == [0, 0]


def test_both_threads_draw_on_one_account(office, partners):
    moving(office, "Nine.")
    office.ask(place=partners)
    assert len(list(spend.BY_TASK.scan(office.table))) == 1


def test_the_persons_daily_cap_covers_the_dm_too(office, partners):
    moving(office, "Nine.")
    office.wire.after(
        "chat.postMessage", lambda: office.configure(LUCY_BUDGET_USER_DAILY_USD="0.0001")
    )
    office.ask(place=partners)
    assert "spending limit" in office.replies(dm_thread(office))[-1]


def test_the_playground_shows_both_and_has_the_moved_requests_trail(office):
    url = "http://127.0.0.1:3000"
    page = Client(Request.application(Playground(office.slack, office.table, url).answer))

    def get(path, **more):
        asked = {"as": "Ada", "in": "Lucy", **more}
        return page.get(f"/playground/{path}", base_url=url, query_string=asked).json

    ada = office.slack.member("Ada")
    [partners] = (each for each in office.slack.channels() if each.name == "partners")
    call(office, "dm_the_asker", partners, ada, arguments={"text": "Eight."})
    moving(office, "Nine.")
    office.ask(place=partners, by=ada)

    sent, _, answer = get("view")["messages"]
    assert (sent["text"][-6:], sent["ending"], answer["text"]) == ("Eight.", None, "Nine.")
    assert get("trail", ts=answer["ts"])["steps"]


def test_forget_covers_a_move(office, partners, lucy):
    moving(office, "Nine.")
    office.ask(place=partners)
    assert list(moves.MOVES.items(office.table, office.ann.id))
    assert lucy("forget", "--user", office.ann.id, "--yes").status == 0
    assert office.ann.id not in json.dumps(office.stored())
