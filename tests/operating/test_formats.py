"""The fixtures are exports by the code of their time. Never make one again.

Each `format_N.jsonl` is `settle_in`. `format_1_under_way.jsonl` is a task whose worker died after
two steps with reasoning, and a follow-up that waits in the inbox.
"""

import json
from pathlib import Path

import pytest

from lucy.conversation import Thread, parse_message
from lucy.local.slack import TEAM
from lucy.session import log
from lucy.store import inbox, keys, migrations
from lucy.store.queue import Wake
from lucy.store.table import FORMAT, plain
from world.life import call
from world.providers import Provider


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


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_data_stored_in_every_format_still_works(office, lucy, version):
    root = restore(office, lucy, f"format_{version}")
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
    key = keys.message(Thread(TEAM, root["channel"], root["ts"]), root["ts"])
    item = office.table.get(key)
    newer = json.loads(item["message"]) | {"mood": "sunny"}
    office.table.restore(item | {"message": json.dumps(newer)})

    office.work()

    assert office.replies(root) == ["Noted."]
    assert parse_message(newer) == parse_message(json.loads(item["message"]))
