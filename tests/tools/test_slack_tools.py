import json

import pytest

from world.life import is_refused, link, result_of
from world.model import calls, use
from world.tracker import create
from world.wire import drop, nothing


def permalink(message):
    return "https://slack.com" + link(message).partition(".com")[2]


@pytest.mark.parametrize("form", ["#eng", "<#{}|eng>", "{}"])
def test_a_public_channels_recent_history_comes_with_permalinks(office, form):
    eng = office.slack.add_channel("eng")
    office.slack.write(office.bob, eng, "stale news")
    office.clock.time += 8 * 86_400
    said = office.slack.write(office.bob, eng, "we ship on Friday")
    result = result_of(office, "read_slack", where=form.format(eng.id))
    assert f"Bob ({office.bob.mention}): ({permalink(said)}) we ship on Friday" in result
    assert "stale" not in result


def test_a_link_to_a_reply_reads_its_whole_thread(office):
    root = office.slack.write(office.bob, office.slack.add_channel("eng"), "the question")
    reply = office.slack.write(office.ann, root, "the answer")
    result = result_of(office, "read_slack", where=f"{link(reply)}?thread_ts={root['ts']}&cid=C1")
    assert result.index("the question") < result.index("the answer")


@pytest.mark.parametrize("kind", ["private", "dm", "group_dm"])
def test_what_is_not_public_is_read_only_from_inside(office, kind):
    closed = office.slack.add_channel("board", kind)
    said = office.slack.write(office.ann, closed, "the merger")
    for where in (closed.id, link(said), "#board"):
        assert "merger" not in result_of(office, "read_slack", where=where)
    assert "merger" not in result_of(office, "search_slack", query="merger")
    assert "merger" in result_of(office, "read_slack", closed, where=closed.id)


def test_a_shared_channel_reads_no_other(office):
    office.slack.write(office.bob, office.channel, "our margin is 60%")
    partners = office.slack.add_channel("partners", is_shared=True)
    assert "60%" not in result_of(office, "read_slack", partners, where=office.channel.id)
    assert is_refused(office, "search_slack", partners)
    assert is_refused(office, "send_slack_message", partners)


def test_search_gives_permalinks(office):
    said = office.slack.write(office.bob, office.slack.add_channel("eng"), "postgres it is")
    assert f"postgres it is ({permalink(said)})" in result_of(
        office, "search_slack", query="postgres"
    )


@pytest.mark.parametrize("fault", [nothing, drop])
def test_a_message_to_somebody_needs_approval_and_says_on_whose_behalf(office, fault):
    office.model.script = use(
        "send_slack_message", {"to": office.bob.mention, "text": "Lunch <!here>?"}
    )
    root = office.ask()
    assert f"Bob ({office.bob.id})" in json.dumps(office.card(root))
    assert len(office.calls("chat.postMessage")) == 1
    office.wire.after("chat.postMessage", fault)
    office.click(office.card(root), "Approve")
    office.work()
    [sent] = [
        post for post in office.calls("chat.postMessage") if post["channel"] != root["channel"]
    ]
    assert sent["text"].startswith(f"On behalf of {office.ann.mention}:\nLunch")
    assert "<!here>" not in sent["text"]


def test_she_posts_to_no_private_channel_on_anyones_behalf(office):
    board = office.slack.add_channel("board", "private")
    assert "only to people" in result_of(office, "send_slack_message", to=board.id, text="hi")


def test_a_120_message_thread_becomes_tickets_under_one_card(office, tracker):
    tracker.join(office, risk={"create_ticket": "approve"})
    root = office.slack.write(office.bob, office.channel, "planning")
    for number in range(120):
        text = f"DECIDED: item {number}" if number % 40 == 0 else f"some talk, number {number}"
        office.slack.write(office.bob, root, text)

    def script(asked):
        decided = [
            line.split(": ")[-1] for line in asked.text("user").splitlines() if "DECIDED" in line
        ]
        return f"{len(decided)} decisions." if asked.results else calls(*map(create, decided))

    office.model.script = script
    office.ask("turn this thread into tickets", root)
    office.click(office.card(root), "Approve")
    office.work()
    assert [title for _, title in tracker.ran] == ["item 0", "item 40", "item 80"]
    assert "3 decisions.\n\n> Created 3 tickets" in office.replies(root)[-1]
