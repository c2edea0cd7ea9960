import pytest
from botocore.exceptions import BotoCoreError

from lucy.cli.admin import redrive
from lucy.store import dead_letters
from world.life import dead_letter, link
from world.model import calls, use
from world.tracker import create
from world.wire import aws_outage, nothing


@pytest.mark.parametrize("place", ["channel", "dm"])
def test_a_dead_letter_gets_one_answer_however_often_it_is_replayed(office, lucy, place):
    root = dead_letter(office, place=getattr(office, place))
    [apology] = office.replies(root)
    assert office.ann.id in lucy("redrive", "--list").out
    assert not office.work_once()
    assert "replayed" in lucy("redrive").out
    assert "no dead letters" in lucy("redrive").out
    office.work()
    assert office.replies(root) == [apology, "Noted."]
    assert "the poisonous request" in office.model.asked[-1].messages[-1]["content"]


def test_only_the_named_letter_is_replayed(office, lucy):
    first, second = dead_letter(office), dead_letter(office)
    lucy("redrive", link(second))
    office.work()
    assert [len(office.replies(root)) for root in (first, second)] == [1, 2]
    assert lucy("redrive", link(second)).status == 1


def test_a_replay_that_broke_off_is_finished_and_not_doubled(office, lucy):
    root = dead_letter(office)
    office.wire.before("DeleteItem", aws_outage)
    with pytest.raises(BotoCoreError):
        redrive.replay(office.table, office.queue, *dead_letters.every(office.table))
    office.work()
    lucy("redrive")
    office.work()
    assert office.replies(root)[1:] == ["Noted."]


def test_a_write_that_ran_is_not_made_again(office, lucy, tracker):
    office.model.script = lambda _: calls(create())
    office.wire.before("model", nothing)
    root = dead_letter(office, "file a ticket")
    office.clock.time += 60
    office.model.script = use(*create())
    assert "writes made: 1" in lucy("redrive").out
    office.work()
    assert tracker.ran == [("create_ticket", "Renew")]
    assert office.model.asked[-1].results[-1].startswith("Not run")
    assert office.replies(root)[-1].startswith("Done.\n\n> Skipped as a repeat")
