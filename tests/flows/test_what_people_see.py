"""What people see in a message reaches the model, wherever that message stands."""

import json

import pytest

from lucy.local.slack import LUCY, events
from world.life import link
from world.model import calls, in_turn, use
from world.office import MODEL_KEY

TERMS = b"Notice is eleven weeks."


@pytest.fixture(params=["request", "follow-up", "earlier"])
def shown(request, office):
    """All that the model gets for a message. If that came earlier, it opens the named file."""

    def shown(text="see this", opens="", **fields):
        if request.param == "request":
            office.ask(text, **fields)
        elif request.param == "follow-up":
            root = office.mention()
            office.wire.before("model", lambda: office.say(text, root, **fields))
            office.work()
        else:
            root = office.say(text, by=office.bob, **fields)
            if opens:
                office.model.script = use("read_file", {"name": opens})
            office.ask("what is that?", root)
            assert opens in office.model.asked[0].text("user")
        return office.model.asked[-1].text("user", "tool")

    return shown


def test_a_file_inside_a_forwarded_message_is_read(office, shown):
    file = office.slack.attach("terms.txt", TERMS)
    original = office.slack.write(
        office.bob, office.slack.add_channel("legal"), "new", files=[file]
    )
    forward = events.forward(original, office.bob)
    assert "eleven weeks" in shown(opens="terms.txt", attachments=[forward])


def test_an_app_cannot_have_her_open_a_file_by_dressing_it_as_a_forward(office):
    stub = events.stub(office.slack.attach("terms.txt", TERMS))
    dressed = [{"is_share": True, "text": "see", "files": [stub]}]
    office.ask(bot_id="B0APP", app_id="A0APP", attachments=dressed)
    assert "eleven weeks" not in office.model.asked[-1].text()


def test_a_file_that_is_listed_as_a_stub_is_read(office, shown):
    stub = events.stub(office.slack.attach("terms.csv", b"party;weeks\nAcme;11\n"))
    assert 'table "terms.csv"' in shown(opens="terms.csv", files=[stub])


def test_a_stub_that_slack_will_not_tell_of_is_told_as_that(office):
    office.ask(files=[events.stub({"id": "F0GONE"})])
    assert "F0GONE ===\n[could not be read" in office.model.asked[-1].text("user")


def raw(text):
    return {"type": "raw_text", "text": text}


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


@pytest.mark.parametrize("where", ["attachments", "blocks"])
def test_a_table_keeps_its_rows_its_columns_and_every_sign(office, shown, where):
    page = {"type": "link", "url": "https://a.example/?a=1&b=2", "text": "plan"}
    rows = [
        [raw("City"), raw("Spend"), raw("Lead")],
        [raw("Ghent"), {"type": "raw_number", "value": 0}, rich(page)],
        [raw("Lisbon"), raw(""), rich({"type": "text", "text": "<b> &amp;\nTomas"})],
        [None, raw("<5 | >9")],
    ]
    blocks = [{"type": "table", "rows": rows}]
    pasted = [{"fallback": "[no preview available]", "blocks": blocks}]
    lines = shown(**{where: pasted if where == "attachments" else blocks}).splitlines()
    assert [line.strip() for line in lines if line.strip().startswith("|")] == [
        "| City | Spend | Lead |",
        "| Ghent | 0 | plan (https://a.example/?a=1&b=2) |",
        "| Lisbon |  | <b> &amp; <br> Tomas |",
        "|  | <5 \\| >9 |  |",
    ]


def test_a_table_too_long_for_the_thread_is_cut_between_rows_and_whole_behind_its_link(office):
    rows = [[raw(f"row {number} {'x' * 80}"), raw("123456")] for number in range(100)]
    root = office.say("", by=office.bob, blocks=[{"type": "table", "rows": rows}])
    office.model.script = use("read_slack", {"where": link(root)})
    office.ask("total?", root)
    assert "123456 |\n  [the rest is cut]" in office.model.asked[0].text("user")
    assert office.model.asked[1].results[0].count("123456") == 100


def test_a_canvas_is_given_as_text_with_its_ticks_numbers_and_links(office, shown):
    html = """<p class="line">Open in <b>Liège</b>: <lnk href="https://a.example/p">map</lnk></p>
    <div data-section-style='7'><ul><li class='checked'>Hire</li><li class=''>Rent</li></ul></div>
    <div data-section-style='6'><ul><li value='1'>Paint</li><li>Open</li></ul></div>"""
    text = shown(opens="Plan_v1.pdf", files=[office.slack.add_canvas("Plan v1.pdf", html)])
    assert all(each in text for each in ("Liège", "a.example/p", "☒ Hire", "☐ Rent", "2. Open"))
    assert "<p" not in text


def test_a_canvas_is_read_as_it_now_stands(office):
    canvas = office.slack.add_canvas("Plan", "<p>We open in Ghent.</p>")
    root = office.ask(files=[canvas])
    office.slack.rewrite_canvas(canvas, "<p>We open in Porto.</p>")
    office.model.script = in_turn(*[calls(("read_file", {"name": "Plan"}))] * 2, "Porto.")
    office.ask("and now?", root)
    assert all("Porto" in each for each in office.model.asked[-1].results)
    assert len(office.objects()) == 4  # Two versions, each with its reading.


def test_the_sign_in_page_never_passes_for_a_canvas(office):
    canvas = office.slack.add_canvas("Plan", "")
    page = office.slack.attach("page", b"<html><title>Sign in</title>quip-canvas-content</html>")
    office.ask(files=[canvas | {"url_private": page["url_private"], "size": page["size"]}])
    assert "Slack sent its sign-in page" in office.model.asked[-1].text("user")
    assert not office.objects()


def test_a_user_group_is_shown_by_its_handle(office, shown):
    group = office.slack.set_group("payments-oncall")
    inside = [{"blocks": [rich({"type": "usergroup", "usergroup_id": group.id})]}]
    text = shown(f"should <!subteam^{group.id}> own it?", attachments=inside)
    assert (text.count("@payments-oncall"), group.id in text) == (2, False)


def test_a_group_that_slack_cannot_name_keeps_its_id_and_costs_no_answer(office):
    office.refusals["usergroups.list"] = [{"error": "internal_error"}] * 2
    assert office.replies(office.ask("ask <!subteam^S0123456>")) == ["Noted."]
    assert "<!subteam^S0123456>" in office.model.asked[-1].text("user")


def test_reading_a_channel_shows_the_same(office):
    group, clip = office.slack.set_group("payments-oncall"), office.slack.add_clip()
    files = [events.stub(office.slack.attach("terms.txt", TERMS))]
    files += [office.slack.transcribe(clip, "Ship it", "on Friday"), office.slack.add_clip("none")]
    office.say(f"<!subteam^{group.id}> look", by=office.bob, files=files, bot_id="B0APP")
    office.model.script = use("read_slack", {})
    office.ask()
    result = office.model.asked[-1].results[-1]
    wanted = ("Bob (", "@payments-oncall", "[file: terms.txt]", "The start of", "no transcript")
    assert [each for each in wanted if each not in result] == []


def test_a_clip_is_given_as_its_whole_transcript(office, shown):
    clip = office.slack.transcribe(office.slack.add_clip(), "Ship it", "on Friday &amp; rest")
    assert "Ship it\non Friday & rest" in shown(opens=clip["name"], files=[clip])


def test_she_waits_a_moment_for_a_transcript_that_is_under_way(office):
    clip = office.slack.add_clip()
    office.wire.after("files.info", lambda: office.slack.transcribe(clip, f"Use {MODEL_KEY} now"))
    office.say("", office.dm, files=[clip])
    office.work()
    assert "may have misheard]\nUse " in office.model.asked[-1].text("user")
    assert MODEL_KEY not in office.model.asked[-1].text() + json.dumps(office.stored())


@pytest.mark.parametrize(
    ("status", "told"),
    [("processing", "still making"), ("none", "no transcript"), ("failed", "no transcript")],
)
def test_a_clip_with_no_transcript_is_told_as_that(office, status, told):
    office.ask(files=[office.slack.add_clip(status)])
    assert told in office.model.asked[-1].text("user").partition("could not be read")[2]


def test_a_transcript_whose_rest_cannot_be_fetched_is_marked_as_partial(office):
    preview = {"status": "complete", "preview": {"content": "Ship it", "has_more": True}}
    page = office.slack.attach("page", b"<html>Sign in</html>")
    office.ask(files=[office.slack.attach("a.m4a", b"\0", transcription=preview, vtt=page["id"])])
    assert "could not be fetched]\nShip it" in office.model.asked[-1].text("user")


def twins(office, text, *lacking, **fields):
    """A mention, and its two events. The first lacks some of what the second has."""
    message = office.slack.write(office.ann, office.channel, f"{LUCY.mention} {text}", **fields)
    whole, poor = office.slack.events(message)
    poor["event"] = {key: value for key, value in poor["event"].items() if key not in lacking}
    return message, poor, whole


@pytest.mark.parametrize("moment", ["queued", "working"])
def test_files_on_the_second_twin_reach_the_task(office, moment):
    file = office.slack.attach("terms.txt", TERMS)
    message, poor, whole = twins(office, "read the terms", "files", files=[file])
    office.model.script = use("read_file", {"name": "terms (earlier).txt"})
    office.deliver(poor)
    if moment == "queued":
        office.deliver(whole)
    office.wire.before("model", lambda: office.deliver(whole))
    office.work()
    assert office.model.asked[-1].text("user").count("eleven weeks") == 1
    assert "no file of that name" in office.model.asked[-1].results[-1]
    assert office.replies(message) == ["Done."]


def test_deleting_a_message_ends_the_task_that_its_second_twin_opened(office):
    message, poor, whole = twins(office, "hi", "files", files=[office.slack.attach("a.txt", TERMS)])
    office.deliver(poor)
    office.deliver(whole)
    office.wire.before("model", lambda: office.deliver(office.slack.delete(message)))
    office.work()
    assert office.model.asked
    assert "Noted." not in office.replies(message)


def test_a_second_twin_that_comes_after_the_answer_repeats_nothing(office):
    file = office.slack.attach("terms.txt", TERMS)
    message, poor, whole = twins(office, "read the terms", "files", files=[file])
    for event in (poor, whole):
        office.deliver(event)
        office.work()
    assert len(office.replies(message)) == 1
    office.ask("it is attached", message)
    assert "[file: terms.txt]" in office.model.asked[-1].text("user")


def test_files_are_read_even_if_the_first_twin_passed_for_a_bare_mention(office):
    _, poor, whole = twins(office, "", "files", files=[office.slack.attach("terms.txt", TERMS)])
    for event in (poor, whole, whole):
        office.deliver(event)
        office.work()
    [asked] = office.model.asked
    assert "eleven weeks" in asked.text("user")


def test_the_action_token_on_the_second_twin_lets_her_search(office):
    message, poor, whole = twins(office, "find the postgres talk", "action_token")
    office.model.script = use("search_slack", {"query": "postgres"})
    office.deliver(poor)
    office.wire.before("model", lambda: office.deliver(whole))
    office.work()
    assert office.calls("assistant.search.context")[0]["action_token"].endswith(message["ts"])
    assert len(office.model.asked) == 2


def test_a_forward_that_slack_spells_out_twice_is_shown_once(office):
    words = {"type": "rich_text_section", "elements": [{"type": "text", "text": "pay 400"}]}
    again = [{"message": {"blocks": [{"type": "rich_text", "elements": [words]}]}}]
    office.ask(attachments=[{"is_share": True, "text": "pay 400", "message_blocks": again}])
    assert office.model.asked[-1].text().count("pay 400") == 1
