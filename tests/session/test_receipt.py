import json

import pytest

from world.desk import said
from world.model import calls, in_turn, use
from world.tracker import create, delete, search
from world.wire import drop, nothing

LINK = "https://desk.example/browse/OPS-12"


def receipt_after(office, *steps):
    office.model.script = in_turn(*steps, "Done.")
    return office.replies(office.ask())[-1].removeprefix("Done.").replace("\u200b", "").strip()


def sheet(total):
    table = {"name": "totals.csv", "columns": ["Total"], "rows": [[total]]}
    return calls(("make_spreadsheet", table))


def uploaded(office):
    posts = office.slack.messages(office.channel)
    return [
        office.slack.download(file["id"]).split()[-1] for m in posts for file in m.get("files", ())
    ]


@pytest.mark.parametrize(
    ("result", "named"),
    [
        ("Filed.", "“Crash”"),
        (f"Filed OPS-12: {LINK}.", f"“Crash”, “OPS-12”, <{LINK}>"),
        ("Filed OPS-12, like OPS-3 and OPS-4.", "“Crash”"),
        (json.dumps({"id": 1001, "key": "OPS-12", "owner": {"id": 7}}), "“Crash”, “OPS-12”"),
        (json.dumps({"ok": True, "bug": {"number": 12, "url": LINK}}), f"“Crash”, “12”, <{LINK}>"),
        (json.dumps({"url": "https://a.example/|<!channel>"}), "“Crash”"),
    ],
)
def test_a_change_is_named_by_its_title_and_by_what_the_result_calls_it(
    office, desk, result, named
):
    desk.next_answers = [said(result)]
    step = calls(("desk__file_bug", {"project": "acme", "title": "Crash"}))
    assert receipt_after(office, step) == f"> Filed a bug in Desk ({named})"


def test_with_no_title_no_argument_is_passed_off_as_one(office, desk):
    step = calls(("desk__file_bug", {"project": "acme", "severity": 2}))
    assert receipt_after(office, step) == "> Filed a bug in Desk (“project: acme, severity: 2”)"


@pytest.mark.parametrize(
    ("call", "attempt"),
    [
        (("tracker__create_ticket", {"headline": "A"}), "create a ticket in Tracker (“A”)"),
        (("tracker__create_ticket", '{"title": "half'), "create a ticket in Tracker"),
        (("run_found_tool", {"name": "add_todo", "text": "A"}), "add a to-do (“A”)"),
        (("send_email", {"subject": "Hi"}), "send an email (“Hi”)"),
        (("file_it", {}), "run “file_it”"),
    ],
    ids=["invalid", "broken", "badly wrapped", "not set up", "made up"],
)
def test_the_receipt_covers_a_write_that_was_refused_before_it_started(
    office, tracker, call, attempt
):
    assert receipt_after(office, calls(call)) == f"> Not carried out: an attempt to {attempt}"


def test_a_read_that_was_refused_is_no_change(office, tracker):
    assert not receipt_after(office, calls(("tracker__search_tickets", {}), ("read_email", {})))


def test_the_receipt_covers_the_calls_that_a_cancelled_card_held_up(office, tracker):
    office.model.script = in_turn(calls(delete(), create()))
    root = office.ask()
    office.click(office.card(root), "Cancel")
    office.work()
    assert office.replies(root)[-1].count("> Not carried out") == 2


@pytest.mark.parametrize("is_refused", [True, False], ids=["refused", "never answered"])
def test_the_receipt_covers_an_upload_that_failed(office, is_refused):
    method = "files.getUploadURLExternal"
    office.refusals[method] = [{"error": "storage_limit_reached"}] * is_refused
    office.wire.before(method, drop, 3)
    assert receipt_after(office, sheet(41)) == "> Failed to upload a file (“totals.csv”)"
    assert "could not be uploaded" in office.model.asked[-1].results[0]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_second_file_of_the_same_name_is_not_taken_for_the_first(office, moment):
    getattr(office.wire, moment)("files.completeUploadExternal", nothing)
    getattr(office.wire, moment)("files.completeUploadExternal", drop)
    assert not receipt_after(office, sheet(41), sheet(42))
    assert uploaded(office) == [b"41", b"42"]


def test_somebody_elses_file_of_that_name_is_not_taken_for_hers(office):
    office.model.script = in_turn(sheet(41), "Done.")
    root, theirs = office.mention(), office.slack.attach("totals.csv", b"Total 7")
    office.slack.write(office.bob, root, "", files=[theirs])
    office.wire.before("files.getUploadURLExternal", drop)
    office.work()
    assert uploaded(office) == [b"7", b"41"]


def test_a_stop_tells_what_she_had_found(office, tracker):
    office.model.script = use(*search("renewals"))
    root = office.mention()
    office.wire.before("model", nothing)
    office.wire.before("model", lambda: office.say("stop", root))
    office.work()
    [reply] = office.replies(root)
    assert "I hadn't changed anything." in reply
    assert reply.endswith("> Searched tickets in Tracker (“renewals”): “Ticket 7 is open.”")


def test_a_write_that_was_held_and_then_made_is_not_reported_as_undone(office, tracker):
    office.model.script = in_turn(calls(create()), calls(create()), "Filed.")
    root = office.mention()
    office.wire.before("model", lambda: office.say("no rush", root))
    office.work()
    assert tracker.ran == [("create_ticket", "Renew")]
    assert "Not carried out" not in office.replies(root)[-1]


@pytest.mark.parametrize("name", ["search_web", "web_search"], ids=["not set up", "made up"])
def test_a_closed_read_is_no_attempt_to_change_something(office, tracker, name):
    office.model.script = in_turn(calls((name, {"query": "x"})), calls(search()), "Here.")
    root = office.ask()
    assert office.replies(root) == ["Here."]


def test_a_stops_findings_hold_no_instructions_for_the_model(office):
    office.model.script = in_turn(calls(("search_notes", {"query": "zebra"})), "Done.")
    root = office.mention()
    office.wire.before("model", nothing)
    office.wire.before("model", lambda: office.say("stop", root))
    office.work()
    assert "general knowledge" not in office.replies(root)[-1]
