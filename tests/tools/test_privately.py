"""An answer in the asker's DM."""

import json

import pytest

from world.life import call
from world.model import calls, in_turn, use
from world.tracker import create
from world.wire import drop, nothing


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
    hook("chat.postMessage", nothing)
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


def test_its_text_is_not_shown_to_the_model_for_the_next_request(office):
    root = call(office, "dm_the_asker", arguments={"text": "It is ninety"})
    office.ask("what did you send her?", root, by=office.bob)
    assert "ninety" not in office.model.asked[-1].raw.decode()


def test_its_text_is_on_no_card(office):
    def interrupted():
        office.say("thanks, no rush", root)
        office.wire.kill()

    office.model.script = in_turn(*[calls(("dm_the_asker", {"text": "It is ninety"}))] * 2, "Sent.")
    root = office.mention()
    office.wire.before("conversations.open", interrupted)
    office.work()
    assert office.cards(root)
    assert "ninety" not in json.dumps(office.slack.thread(root))
