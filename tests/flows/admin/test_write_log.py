import csv
import io
import json

import pytest

from lucy.slack.cards import REFER
from world.admin import at_home, slash
from world.life import call
from world.model import calls, in_turn, use
from world.tracker import create, delete, search


def exported(office, ada):
    slash(office, "admin export", ada)
    [file] = office.slack.messages(office.slack.dm_of(ada))[-1]["files"]
    text = office.slack.download(file["id"]).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def brief(rows):
    return [(r["Asked by"], r["Approved by"], r["Tool"], r["Outcome"], r["Channel"]) for r in rows]


def test_it_says_who_asked_who_approved_which_tool_and_the_outcome(office, tracker, ada):
    tracker.join(office, approvers={"delete_ticket": [office.bob.id]})
    tracker.answer = lambda name, _: RuntimeError("no") if "create" in name else "OK."
    office.model.script = in_turn(calls(create(), delete()), calls(search()), "Done.")
    office.click(office.card(office.ask()), REFER)
    office.work()
    office.click(office.slack.messages(office.slack.dm_of(office.bob))[-1], "Approve", office.bob)
    office.work()
    slash(office, "admin cap 5", ada)
    assert brief(exported(office, ada)) == [
        ("Ann", "", "tracker__create_ticket", "failed, or done in part", "#team"),
        ("Ann", "Bob", "tracker__delete_ticket", "done", "#team"),
        ("Ada", "", "admin: cap $5.00", "done", "#team"),
    ]
    line = f"delete_ticket` in <#{office.channel.id}>, approved by {office.bob.mention}: done"
    slash(office, "admin log", ada)
    assert line in office.in_dm(ada)[-1]
    assert line in at_home(office, "admin show", by=ada)


def test_it_holds_no_words_of_a_private_conversation(office, tracker, ada):
    closed = office.slack.add_channel("zebra-layoffs", "private")
    tracker.answer = lambda *_: "Filed the zebra."
    for place in (office.dm, closed):
        office.clock.time += 10
        call(office, "tracker__create_ticket", place, text="the zebra", title="zebra")
    rows = exported(office, ada)
    slash(office, "admin log", ada)
    kept = [item for item in office.stored() if item["pk"]["S"].startswith("writes")]
    assert [row["Channel"] for row in rows] == ["DM", closed.id]
    assert "zebra" not in json.dumps(
        [rows, kept, office.in_dm(ada), at_home(office, "admin show", by=ada)]
    )


def test_a_name_cannot_become_a_formula(office, tracker, ada):
    call(office, "tracker__create_ticket", by=office.slack.add_person("=cmd|x!A1"), title="A")
    assert exported(office, ada)[0]["Asked by"] == "'=cmd|x!A1"


def test_a_write_is_there_while_it_runs_and_once_after_a_crash(office, tracker, ada):
    seen = []
    tracker.answer = lambda *_: str(seen.extend(str(each) for each in office.stored()))
    office.wire.after("tool", office.wire.kill)
    office.model.script = use(*create())
    office.ask()
    assert any("'started'" in each for each in seen)
    assert [row["Outcome"] for row in exported(office, ada)] == ["unknown"]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_report_is_sent_once_across_a_crash(office, ada, moment):
    getattr(office.wire, moment)("chat.postMessage", office.wire.kill)
    slash(office, "admin log", ada)
    assert office.in_dm(ada) == ["No writes in the last 30 days."]


def test_forget_keeps_each_write_and_takes_the_person_out_of_it(office, tracker, ada, lucy):
    call(office, "tracker__delete_ticket", key="OPS-7")
    assert lucy("forget", "--user", office.ann.id, "--yes").status == 0
    assert office.ann.id not in str(office.stored())
    [row] = exported(office, ada)
    assert (row["Asker's id"], row["Approver's id"], row["Outcome"]) == (
        "forgotten",
        "forgotten",
        "done",
    )
