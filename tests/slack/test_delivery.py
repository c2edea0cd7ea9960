import json
import re

import pytest

from world.model import Answer, in_turn
from world.wire import drop, nothing

STATUS = "agents.sessions.setStatus"
ROWS = [f"row_{number:04d} = compute({number})" for number in range(500)]
LONG = "Here:\n\n```python\n" + "\n".join(ROWS) + "\n```\n\nThe end."
HUGE = "\n\n".join(f"Paragraph {number} is A & B. " + "word " * 60 for number in range(1500))


def rows_in(replies):
    return re.findall(r"row_\d+ = compute\(\d+\)", "\n".join(replies))


def test_a_reply_is_mrkdwn_with_no_unfurling_and_no_crowd_ping(office):
    office.model.script = in_turn(f"**Done** <!channel>, ask {office.bob.mention}")
    [reply] = office.replies(office.ask())
    [post] = office.calls("chat.postMessage")
    assert reply.startswith("*Done*")
    assert office.bob.mention in reply
    assert "<!channel" not in reply
    assert (post["unfurl_links"], post["unfurl_media"]) == (False, False)


def test_the_working_status_is_shown_and_then_cleared(office):
    office.ask()
    shown = [call["status"] for call in office.calls(STATUS)]
    assert shown == ["processing", "active"]


def test_a_workspace_without_the_status_still_gets_its_answer(office):
    office.refusals[STATUS] = [{"error": "feature_disabled"}] * 2
    assert office.replies(office.ask()) == ["Noted."]


def test_a_long_answer_arrives_whole_and_in_order(office):
    office.model.script = in_turn(LONG)
    replies = office.replies(office.ask())
    assert rows_in(replies) == ROWS
    assert len(replies) > 2
    assert all(len(part) <= 4000 and part.count("```") % 2 == 0 for part in replies)


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_crash_between_parts_neither_loses_nor_repeats_one(office, moment):
    office.model.script = in_turn(LONG)
    hook = getattr(office.wire, moment)
    hook("chat.postMessage", nothing)
    hook("chat.postMessage", office.wire.kill)
    assert rows_in(office.replies(office.ask())) == ROWS
    assert len(office.model.asked) == 1
    assert not office.slack.working


@pytest.mark.parametrize("fault", [nothing, drop])
def test_a_huge_answer_is_uploaded_once_and_no_item_nears_the_limit(office, fault):
    office.model.script = in_turn(HUGE)
    office.wire.after("files.completeUploadExternal", fault)
    upload, note = office.slack.replies(office.ask())
    content = office.slack.download(upload["files"][0]["id"]).decode()
    assert re.findall(r"Paragraph (\d+) is A & B", content) == [str(n) for n in range(1500)]
    assert "file" in note["text"]
    assert max(len(json.dumps(item)) for item in office.stored()) < 100_000


def test_where_uploads_are_refused_a_huge_answer_comes_as_messages(office):
    office.model.script = in_turn(HUGE[:45_000])
    office.refusals["files.getUploadURLExternal"] = [{"error": "file_uploads_disabled"}]
    assert " ".join(office.replies(office.ask())).count("Paragraph") == HUGE[:45_000].count("Para")


def test_a_status_that_will_not_clear_holds_up_nothing_and_is_cleared_later(office):
    office.wire.before(
        "model", lambda: office.refusals.update({STATUS: [{"error": "fatal_error"}] * 5})
    )
    root = office.mention()
    office.work_once()
    assert office.replies(root) == ["Noted."]
    office.work()
    assert not office.slack.working


def test_throttling_inside_a_200_is_waited_out(office):
    office.refusals["chat.postMessage"] = [{"error": "rate_limited"}]
    assert office.replies(office.ask()) == ["Noted."]


def test_retry_after_is_honoured(office):
    office.refusals["chat.postMessage"] = [{"error": "ratelimited", "retry_after": 17}]
    assert office.replies(office.ask()) == ["Noted."]
    assert office.clock.slept == [17]


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("times", [1, 4])
def test_a_dropped_post_is_made_once_and_the_model_is_not_asked_again(office, moment, times):
    getattr(office.wire, moment)("chat.postMessage", drop, times)
    assert office.replies(office.ask()) == ["Noted."]
    assert len(office.model.asked) == 1


def test_an_answer_that_was_cut_short_says_so(office):
    office.model.script = in_turn(Answer("The three causes are", finish="length"))
    assert "incomplete" in office.replies(office.ask())[0]
