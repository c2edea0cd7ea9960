"""Catching up on a channel, and reading a private one from a DM."""

import json
import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from lucy.conversation import Permit, Thread
from lucy.local.slack import LUCY
from lucy.slack import channel_page
from lucy.slack.delivery import Post
from lucy.store import schedules, stays
from lucy.store.table import DAY
from world import life
from world.life import link
from world.model import calls, in_turn, use
from world.tracker import create


def read(office, place=None, by=None, **arguments):
    office.model.script = use("read_slack", arguments)
    office.ask("what did I miss?", place, by=by)
    return office.model.asked[-1].results[-1]


def way_on(result):
    call = re.search(r"call with (.*)\]", result)
    return call and dict(re.findall(r'(\w+)="([^"]*)"', call[1]))


def numbers(result):
    return [int(each) for each in re.findall(r"update (\d+)\.", result)]


@pytest.fixture
def support(office):
    return office.slack.add_channel("support")


@pytest.fixture
def board(office):
    board = office.slack.add_channel("board", "private")
    office.slack.join(office.ann, board)
    office.slack.write(office.bob, board, "the offer is ninety")
    return board


@pytest.mark.parametrize("padding", ["", "很长的一句话" * 40])
def test_a_busy_channel_is_read_from_its_newest_page_back_with_no_gap(office, support, padding):
    for number in range(260):
        office.slack.write(office.bob, support, f"update {number}. {padding}")
    pages, arguments = [], {"where": "#support"}
    while arguments:
        pages.append(numbers(result := read(office, **arguments)))
        arguments = way_on(result)
    assert len(pages) > 1
    assert [number for page in reversed(pages) for number in page] == list(range(260))


def test_since_monday_opens_threads_and_finds_new_replies_under_an_old_message(office, support):
    write, berlin = office.slack.write, ZoneInfo("Europe/Berlin")
    old = write(office.bob, support, "the old outage")
    write(office.ann, old, "a stale reply")
    write(office.bob, support, "stale news")
    office.clock.time += DAY * (
        14 + 2 - datetime.fromtimestamp(office.clock.time, berlin).weekday()
    )
    root = write(office.bob, support, "refunds are stuck")
    reply = write(office.ann, root, "fixed by the restart")
    write(office.ann, old, "it is back")

    result = read(office, where="#support", since="Monday")

    assert re.search(r"from Mon \S+ 00:00 until now", result)
    said = re.findall(r"^(↳ )?\[.*?\) ([a-z ]+)$", result, re.MULTILINE)
    assert said == [
        ("", "the old outage"),
        ("↳ ", "it is back"),
        ("", "refunds are stuck"),
        ("↳ ", "fixed by the restart"),
    ]
    assert "1 of its replies are not shown" in result
    assert f"{link(reply).partition('.com')[2]}?thread_ts={root['ts']}" in result


def test_it_says_how_far_back_it_looked_for_new_replies(office, support, monkeypatch):
    monkeypatch.setattr(channel_page, "MOST_OLDER", 30)
    for number in range(90):
        office.slack.write(office.bob, support, f"update {number}.")
    office.clock.time += 2 * DAY
    result = read(office, where=support.id, days=1)
    assert "were not checked for new replies" in result
    assert (numbers(result), len(office.calls("conversations.history"))) == ([], 2)


def busy_threads(office, channel, count):
    for number in range(count):
        office.slack.write(
            office.ann, office.slack.write(office.bob, channel, "help"), f"update {number}."
        )


def test_the_newest_threads_are_opened_and_the_others_named(office, support):
    busy_threads(office, support, 25)
    result = read(office, where=support.id)
    assert numbers(result) == list(range(5, 25))
    assert result.count("Its link opens them") == 5


def test_reads_side_by_side_share_what_slack_allows(office):
    channels = [office.slack.add_channel(f"team-{number}") for number in range(4)]
    for each in channels:
        busy_threads(office, each, 20)
    office.model.script = in_turn(
        calls(*(("read_slack", {"where": c.id}) for c in channels)), "Ok."
    )
    office.ask()
    assert len(office.calls("conversations.replies")) <= 30


def test_a_thread_that_slack_holds_back_is_named_and_not_waited_for(office, support):
    busy_threads(office, support, 20)
    office.refusals["conversations.replies"] = [{"error": "ratelimited", "retry_after": 60}] * 20
    result = read(office, where=support.id)
    assert result.count("Its link opens them") == 20
    assert office.wire.crossed.count("conversations.replies") < 20
    assert not office.clock.slept


def test_a_reply_that_was_also_sent_to_the_channel_is_shown_once(office, support):
    root = office.slack.write(office.bob, support, "the question")
    office.slack.write(office.ann, root, "update 1.", subtype="thread_broadcast")
    result = read(office, where=support.id)
    assert (numbers(result), "not shown" in result) == ([1], False)


def test_a_deleted_message_above_its_replies_does_not_cost_the_result(office, support):
    root = office.slack.write(office.bob, support, "the password")
    office.slack.write(office.ann, root, "update 1.")
    office.deliver(office.slack.delete(root))
    assert numbers(read(office, where=link(root))) == [1]


def test_a_long_thread_is_read_back_to_its_start_from_a_link_to_any_reply(office, support):
    root = office.slack.write(office.bob, support, "the question")
    replies = [office.slack.write(office.ann, root, f"update {n}. {'x' * 900}") for n in range(60)]
    newest = read(office, where=link(replies[3]))
    assert "the question" in newest
    assert numbers(read(office, **way_on(newest))) + numbers(newest) == [*range(60), 3]


@pytest.mark.parametrize(
    "arguments", [{}, {"where": "this channel", "since": None}, {"where": "#board"}]
)
def test_the_channel_at_hand_needs_no_id(office, board, arguments):
    assert "ninety" in read(office, board, **arguments)


def test_a_time_that_cannot_be_read_goes_back_to_the_model(office):
    assert "Give it as 'Monday'" in read(office, since="my holiday")


def test_the_look_for_an_earlier_post_starts_at_the_new_end(office, support):
    first, *_ = (office.slack.write(office.bob, support, "chatter") for _ in range(50))
    post = Post(Thread("T", support.id, ""), "key", "hello", after=first["ts"])
    ts = office.services.delivery.send(post)
    assert office.services.delivery.find(post) == ts
    assert len(office.calls("conversations.history")) == 1


def forms_of(office, channel):
    return channel.id, f"#{channel.name}", link(office.slack.messages(channel)[0])


def test_a_private_channel_is_read_in_a_members_dm_and_nowhere_else(office, board):
    other = office.slack.add_channel("leads", "private")
    for where in forms_of(office, board):
        assert "ninety" in read(office, office.dm, where=where)
        assert "ninety" not in read(office, where=where) + read(office, other, where=where)


@pytest.mark.parametrize("absent", ["ann", "lucy"])
def test_nothing_tells_a_private_channel_from_one_that_does_not_exist(office, board, absent):
    office.slack.leave(office.ann if absent == "ann" else LUCY, board)
    forms = (*forms_of(office, board), "C99999999", "#nowhere")
    assert len({read(office, office.dm, where=where) for where in forms}) == 1


def test_a_write_after_reading_a_private_channel_needs_a_card(office, tracker):
    own = office.slack.add_channel("notes", "private")
    office.slack.write(office.ann, own, "only my own words")
    office.model.script = in_turn(calls(("read_slack", {"where": own.id})), calls(create()), "Ok.")
    assert office.card(office.ask(place=office.dm))
    assert not tracker.ran


def test_what_was_read_leaves_the_thread_when_the_asker_leaves_the_channel(office, board):
    def is_shown(root):
        office.model.script = lambda _: "Noted."
        office.ask("and then?", root)
        return "ninety" in office.model.asked[-1].text()

    root = life.call(office, "read_slack", office.dm, where=board.id)
    assert is_shown(root)
    for _ in range(2):  # A second stay ends as the first did.
        office.deliver(office.slack.leave(office.ann, board))
        assert not is_shown(root)
        office.deliver(office.slack.join(office.ann, board))
        assert "ninety" in read(office, root, where=board.id)


def test_a_stay_ends_even_if_no_event_tells_of_the_leaving(office, board):
    root = life.call(office, "read_slack", office.dm, where=board.id)
    office.slack.leave(office.ann, board)
    office.ask("and then?", root)
    assert "ninety" not in office.model.asked[-1].text()
    assert not stays.channels_of(office.table, office.ann.id)


def test_a_routine_in_a_dm_reads_a_private_channel_only_while_its_owner_is_in_it(office, board):
    life.call(office, "set_routine", office.dm, arguments={"text": "digest", "when": "every hour"})
    office.model.script = use("read_slack", {"where": "#board"})
    office.pass_time(3_600)
    assert "ninety" in office.model.asked[-1].results[-1]
    office.deliver(office.slack.leave(office.ann, board))
    office.model.asked.clear()
    office.pass_time(3_600)
    assert "no such channel" in office.model.asked[-1].results[-1]
    assert "ninety" not in "".join(each.text() for each in office.model.asked)


def test_a_routine_that_writes_unasked_reads_no_private_channel_from_a_dm(office, board):
    life.call(office, "set_routine", office.dm, arguments={"text": "digest", "when": "every hour"})
    [routine] = schedules.of(office.table, office.ann.id)
    permit = Permit("send_slack_message", {"to": office.channel.id}, ("text",))
    routine = replace(routine, run=replace(routine.run, permits=(permit,)))
    schedules.start(office.table, office.scheduler, routine)
    office.model.script = use("read_slack", {"where": "#board"})
    office.pass_time(3_600)
    assert "may write without asking" in office.model.asked[-1].results[-1]


def test_a_note_made_of_a_private_channel_stays_in_the_dm(office, board):
    note = "save_note", {"text": "the zebra offer is ninety"}
    office.model.script = in_turn(calls(("read_slack", {"where": board.id})), calls(note), "Ok.")
    office.ask(place=office.dm)
    life.call(office, "search_notes", query="zebra offer")
    assert "ninety" not in office.model.asked[-1].text()
    life.call(office, "search_notes", office.dm, query="zebra offer")
    assert "ninety" in office.model.asked[-1].results[-1]


def test_forget_and_export_cover_a_stay(office, board, lucy, tmp_path):
    life.call(office, "read_slack", office.dm, where=board.id)
    assert lucy("export", tmp_path / "all.jsonl").status == 0
    assert f"stay#{office.ann.id}" in (tmp_path / "all.jsonl").read_text()
    assert lucy("forget", "--user", office.ann.id, "--yes").status == 0
    assert office.ann.id not in json.dumps(office.stored())


def test_a_period_with_an_end_holds_no_later_reply(office, support):
    old = office.slack.write(office.bob, support, "An old matter")
    office.clock.time += 5 * DAY
    root = office.slack.write(office.bob, support, "An incident")
    office.slack.write(office.ann, root, "update 1.")
    office.clock.time += 3 * DAY
    for each in (root, old):
        office.slack.write(office.ann, each, "update 2.")
    for period in ({"since": "4 days ago"}, {"days": 2}):
        result = read(office, where=support.id, before="2 days ago", **period)
        assert (numbers(result), "old matter" in result) == ([1], False)
    assert "earlier than" in read(office, where=support.id, since="today", before="5 days ago")


def test_the_liveliest_thread_is_opened_however_old_its_root(office, support):
    roots = [office.slack.write(office.bob, support, "A matter") for _ in range(25)]
    for number, root in enumerate([*roots[1:], roots[0]]):
        office.slack.write(office.ann, root, f"update {number}.")
    assert 24 in numbers(read(office, where=support.id))


def test_a_linked_message_is_always_shown(office, support):
    root = office.slack.write(office.bob, support, "update 100.")
    replies = [office.slack.write(office.ann, root, f"update {n}. {'x' * 900}") for n in range(60)]
    assert 3 in numbers(read(office, where=link(replies[3])))
    assert 100 in numbers(result := read(office, where=support.id, since=link(root)))
    assert "from before that time" not in result


def test_a_reply_that_was_also_sent_to_the_channel_says_that_it_is_one(office, support):
    root = office.slack.write(office.bob, support, "Shall we refund Acme?")
    office.slack.write(office.bob, support, "Shall we close the office?")
    office.slack.write(office.ann, root, "yes, do it", subtype="thread_broadcast")
    assert "[a reply in its thread] yes, do it" in read(office, where=support.id)
