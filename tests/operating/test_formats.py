"""The fixtures are exports by the code of their time. Never make one again.

Each `format_N.jsonl` is `settle_in`. `release_0_2_0.jsonl` is that in format 4 as 0.2.0 writes it,
with a trigger, a channel's rules, a DM's events and a refresh. `format_1_under_way.jsonl` is a task
whose worker died after two steps with reasoning, and a follow-up that waits in the inbox.
`format_1_waiting.jsonl` has an open card, a background job and a new request, with the card and the
queue in the `.json` beside it.
"""

import json
from pathlib import Path

import pytest

from lucy.access import Access
from lucy.conversation import Click, JobResult, ScheduledRun, Stop, Thread, Words, parse_message
from lucy.local.slack import TEAM
from lucy.provenance import OTHERS, Provenance, url_hash
from lucy.session import log
from lucy.store import controls, inbox, migrations
from lucy.store.attributes import plain
from lucy.store.changes import FORMAT
from lucy.store.kinds import kind_of
from lucy.store.queue import Wake
from lucy.store.table import key_of
from world.life import call
from world.model import use
from world.providers import Provider
from world.tracker import create


def again_in_slack(office, message):
    office.clock.time = float(message["ts"]) + 4e-7  # Against rounding down.
    place = office.dm if message["is_dm"] else office.channel
    written = office.slack.write(office.ann, place, "(the same thread)")
    assert (written["channel"], written["ts"]) == (message["channel"], message["ts"])
    return written


def restore(office, lucy, name):
    """Import a fixture, and return the first thread's root."""
    assert lucy("import", Path(__file__).with_name(f"{name}.jsonl")).status == 0
    opened = [item for item in map(plain, office.stored()) if item.get("kind") == "Opened"]
    said = sorted((json.loads(item["text"])["message"] for item in opened), key=lambda m: m["ts"])
    root, *_ = [again_in_slack(office, message) for message in said]
    office.clock.time += 60
    return root


@pytest.mark.parametrize("name", [*(f"format_{n}" for n in range(1, FORMAT + 1)), "release_0_2_0"])
def test_data_stored_in_every_format_still_works(office, lucy, name):
    root = restore(office, lucy, name)
    office.model.provider = Provider()  # This Claude did not sign what is stored.

    office.ask("carry on", root)
    assert "see to it" in office.model.asked[-1].text("user")
    assert office.replies(root) == ["Noted."]
    call(office, "recall", by=office.bob, query="zebra")
    assert "Thursdays" in office.model.asked[-1].results[-1]
    call(office, "list_todos", office.dm)
    assert "feed the zebra" in office.model.asked[-1].results[-1]
    office.pass_time(2 * 3600)
    assert office.calls("chat.postMessage")[-1]["text"].endswith("Reminder: zebra time")


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*.jsonl")), ids=lambda p: p.stem
)
def test_all_that_a_release_stored_is_of_a_known_kind(path):
    items = [plain(json.loads(line)["item"]) for line in path.read_text().splitlines()[1:-1]]
    assert items
    assert [key_of(item) for item in items if kind_of(item) is None] == []


def test_forget_leaves_nothing_of_a_dm_that_0_1_0_stored(office, lucy):
    restore(office, lucy, "format_1")
    assert "does not know" not in lucy("forget", "--user", office.ann.id, "--yes").out
    assert [item for item in office.table.scan() if office.dm.id in item["pk"]] == []


def test_a_trigger_a_channels_rules_and_a_dms_events_of_0_2_0_still_work(office, lucy):
    restore(office, lucy, "release_0_2_0")
    office.model.provider = Provider()

    office.ask("explain the last one again", office.dm)
    assert "Stripes are camouflage." in office.model.asked[-1].latest
    assert not office.calls("conversations.history")

    office.ask()
    assert "Mind the zebra" in office.model.asked[-1].latest
    assert controls.rules_of(office.table, office.channel.id).cap == 5

    office.configure(LUCY_LISTENS_IN=office.channel.id)
    office.clock.time += 600
    office.say("a zebra is loose", by=office.bob)
    office.pass_time(60)
    assert "a zebra is loose" in office.model.asked[-1].latest


def test_a_thread_that_was_stored_with_no_origins_counts_as_others_words(office, lucy, tracker):
    root = restore(office, lucy, "format_1")
    office.model.provider, office.model.script = Provider(), use(*create())
    office.ask("file a ticket", root)
    assert "other people's words" in json.dumps(office.card(root))


def test_a_schedule_of_an_earlier_format_keeps_the_urls_in_its_text():
    lines = Path(__file__).with_name("format_1.jsonl").read_text().splitlines()[1:-1]
    [item] = (i for line in lines if "origin" in (i := plain(json.loads(line)["item"])))
    item["origin"] = item["origin"].replace("zebra time", "check https://a.example/b")
    run = migrations.message_in(item, "origin")
    assert run.provenance == Provenance(OTHERS, (url_hash("https://a.example/b"),))


def test_a_task_under_way_in_format_1_is_finished_with_the_reasoning_that_is_still_good(
    office, lucy
):
    root = restore(office, lucy, "format_1_under_way")
    before = [item for item in office.stored() if item["pk"]["S"].startswith("log#")]

    office.queue.send(Wake(Thread(TEAM, root["channel"], root["ts"]), root["ts"]))
    office.work()

    [asked], [reply] = office.model.asked, office.replies(root)
    assert reply.startswith("Noted.\n\n> Added a to-do")
    assert (len(asked.results), asked.latest.splitlines()[-1]) == (2, "and the lion")
    assert "save_note" in asked.tools
    assert b"sealed-in-format-1" in asked.raw
    assert b"signed-in-format-1" not in asked.raw
    assert all(item in office.stored() for item in before)


@pytest.fixture
def left_waiting(office, lucy):
    """Restore what format 1 left waiting, and return the three requests and the card."""
    assert lucy("import", Path(__file__).with_name("format_1_waiting.jsonl")).status == 0
    left = json.loads(Path(__file__).with_name("format_1_waiting.json").read_text())
    card = left["card"]

    def request(ts):
        return again_in_slack(office, {"ts": ts, "channel": card["channel"], "is_dm": False})

    first = request(card["thread_ts"])
    shown = {name: card[name] for name in ("channel", "thread_ts", "text", "blocks", "metadata")}
    assert office.services.slack.call("chat.postMessage", **shown)["ts"] == card["ts"]
    return first, request("1900000001.000000"), request("1900000002.000000"), left


def test_a_card_that_was_open_in_format_1_can_be_approved(office, tracker, left_waiting):
    root, *_, left = left_waiting

    office.click(left["card"], "Approve")
    office.work()

    assert tracker.ran == [("delete_ticket", "OPS-7")]
    assert "Deleted a ticket" in office.replies(root)[-1]
    assert '"button"' not in json.dumps(office.slack.replies(root))


def test_a_wake_and_a_job_that_were_queued_in_format_1_are_served(office, sandbox, left_waiting):
    _, with_a_job, question, left = left_waiting

    for message in left["queue"]:
        office.queue.client.send_message(QueueUrl=office.queue.url, **message)
    office.work()

    assert office.replies(with_a_job) == office.replies(question) == ["Noted."]
    shown = "".join(asked.latest for asked in office.model.asked)
    assert "Exit status 0.\n42" in shown
    assert "capital of Peru" in shown


@pytest.mark.parametrize(
    ("stored", "kind", "fields"),
    [
        ({"kind": "canned", "reply": "Hi!"}, Words, {"reply": "Hi!"}),
        ({"kind": "canned", "schedule": "a1", "reply": "Go"}, ScheduledRun, {"reply": "Go"}),
        ({"schedule": "a1", "is_quiet": True}, ScheduledRun, {"schedule": "a1", "is_quiet": True}),
        ({"observation": "42"}, JobResult, {"output": "42"}),
        ({"kind": "stop", "joins": "2"}, Stop, {"joins": "2"}),
        ({"kind": "cancel", "card": "1/card/0"}, Click, {"kind": "cancel", "card": "1/card/0"}),
    ],
)
def test_each_use_of_the_one_old_message_gets_its_own_type(stored, kind, fields):
    lines = Path(__file__).with_name("format_1_waiting.jsonl").read_text().splitlines()[1:-1]
    [item] = (i for line in lines if "message" in (i := plain(json.loads(line)["item"])))
    item["message"] = json.dumps(json.loads(item["message"]) | stored)

    message = migrations.message_in(item)

    assert type(message) is kind
    assert vars(message).items() >= fields.items()
    # An update stores the new shape under the old format's number.
    assert migrations.message_in(item | {"message": message.to_json()}) == message


@pytest.mark.parametrize(
    ("reach", "access"),
    [
        (["web", "sandbox"], Access("thread")),
        (["web", "channel"], Access("channel")),
        (
            ["channel", "workspace", "email", "mcp:hr", "era:2", "cited:C1"],
            Access("workspace", ("hr",), ("C1",), 2),
        ),
    ],
)
def test_an_old_task_keeps_its_access_and_gains_none(reach, access):
    text = json.dumps({"shown_from": 1, "read_from": 1, "reach": reach})
    item = {"sk": "1", "at": 0, "task": "1", "kind": "Compacted", "format": 1}
    assert log.entry_of(item, text).record.access == access


def test_a_step_for_messages_reaches_them_in_the_inbox_and_inside_records(
    office, lucy, monkeypatch
):
    root = restore(office, lucy, "format_1_under_way")
    thread = Thread(TEAM, root["channel"], root["ts"])
    monkeypatch.setitem(migrations.STEPS[2], "Message", lambda old: old | {"text": "changed"})

    [waiting], [opening, *_] = inbox.waiting(office.table, thread), log.whole(office.table, thread)

    assert (waiting.text, opening.record.message.text) == ("changed", "changed")


def test_a_message_with_a_field_from_newer_code_is_answered(office):
    root = office.mention()
    key = inbox.key_of(Thread(TEAM, root["channel"], root["ts"]), root["ts"])
    item = office.table.get(key)
    newer = json.loads(item["message"]) | {"mood": "sunny"}
    office.table.restore(item | {"message": json.dumps(newer)})

    office.work()

    assert office.replies(root) == ["Noted."]
    assert parse_message(newer) == parse_message(json.loads(item["message"]))
