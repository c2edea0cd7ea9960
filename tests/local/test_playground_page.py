"""The playground in headless Chromium, at a desktop's width and a phone's, before real handlers."""

import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from lucy.local.slack import LUCY
from lucy.store import feedback
from world.model import Fault, calls, in_turn, use
from world.office import MODEL_KEY
from world.playground import DEVICES, TIMEZONE, Site, at_work, chromium, needs_chromium, opened
from world.tracker import delete, search

pytestmark = needs_chromium
CHART = {
    "name": "signups",
    "title": "Signups",
    "kind": "bar",
    "labels": ["May", "June"],
    "series": [{"values": [3, 5]}],
}
TO_THE_END = "list => list.scrollHeight - list.clientHeight - list.scrollTop"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(params=DEVICES)
def tab(request, browser, office):
    with Site(office) as site, opened(browser, request.param, f"{site.url}/#in=general") as tab:
        yield tab
        tab.check_width()


def channel(office, name):
    return next(each for each in office.slack.channels() if each.name == name)


def write(office, text, place=None):
    """A message of Ben's that she is not told of."""
    return office.slack.write(office.slack.member("Ben"), place or channel(office, "general"), text)


def ask(tab, office, text, script):
    office.model.script = script
    tab.say(text)
    office.work()


def test_a_draft_stays_with_its_person_place_and_thread(tab, office):
    write(office, "Who has the keys?")
    tab.box.fill("for the channel")
    tab.button("Reply in thread").click()
    expect(tab.box).to_have_value("")
    tab.box.fill("for the thread")
    tab.reload()
    expect(tab.box).to_have_value("for the thread")
    expect(tab.find("#chips")).to_contain_text("Who has the keys?")

    tab.choose("Lucy")
    expect(tab.box).to_have_value("")
    expect(tab.entry("general")).to_contain_text("draft")
    tab.box.fill("for her alone")
    tab.find("#files").set_input_files(
        {"name": "pay.txt", "mimeType": "text/plain", "buffer": b"1"}
    )
    tab.choose("Ben")
    expect(tab.box).to_have_value("")
    expect(tab.find("#chips")).to_be_empty()
    tab.choose("Ada")
    expect(tab.box).to_have_value("for her alone")
    expect(tab.find("#chips")).to_contain_text("pay.txt")

    tab.choose("general")
    expect(tab.box).to_have_value("for the channel")
    tab.button("Reply in thread").click()
    with tab.sending("say"):
        tab.box.press("Enter")
    root, reply = office.slack.messages(channel(office, "general"))
    assert (reply["text"], reply["thread_ts"]) == ("for the thread", root["ts"])
    assert "files" not in reply


def test_a_message_that_could_not_be_sent_returns_to_its_own_draft(tab):
    def move_on_and_fail(route):
        tab.choose("general")
        route.abort()

    tab.page.route("**/playground/say", move_on_and_fail)
    tab.choose("Lucy")
    tab.box.fill("my salary")
    tab.box.press("Enter")
    expect(tab.entry("Lucy")).to_contain_text("draft")
    expect(tab.box).to_have_value("")
    tab.choose("Lucy")
    expect(tab.box).to_have_value("my salary")


def test_a_stack_that_is_starting_moves_nobody_and_only_a_wrong_address_does(tab):
    tab.choose("Ben", "Lucy")
    tab.box.fill("my salary")
    starting = {"status": 404, "json": {"message": "Not Found"}}
    tab.page.route("**/playground/view*", lambda route: route.fulfill(**starting))
    expect(tab.find("#problem")).to_be_visible()
    tab.page.unroute_all(behavior="wait")
    expect(tab.find("#problem")).to_be_hidden()
    expect(tab.box).to_have_attribute("placeholder", "Message Lucy as Ben")
    expect(tab.box).to_have_value("my salary")

    tab.page.goto(re.sub("#.*", "#as=Gus&in=launch", tab.page.url))
    expect(tab.box).to_have_attribute("placeholder", "Message #partners as Gus")
    expect(tab.box).to_have_value("")


def test_a_redraw_keeps_the_readers_place_and_focus(tab, office):
    messages = [write(office, f"line {number}.") for number in range(30)]
    expect(tab.message("line 29.")).to_be_in_viewport()
    write(office, "followed")
    expect(tab.message("followed")).to_be_in_viewport(ratio=1)
    assert tab.find("#list").evaluate(TO_THE_END) < 1

    read = tab.message("line 12.")
    read.evaluate("row => row.scrollIntoView()")
    reply = tab.button("Reply in thread").nth(12)
    reply.focus()
    top = read.bounding_box()["y"]
    write(office, "far above", messages[0])
    write(office, "far below")
    expect(tab.message("far below")).to_be_attached()
    assert read.bounding_box()["y"] == pytest.approx(top, abs=1)
    expect(reply).to_be_focused()

    expect(tab.find("#news")).to_contain_text("new messages")
    tab.find("#news").click()
    expect(tab.find("#news")).to_be_hidden()
    expect(tab.page).to_have_title("Lucy playground")


def test_long_words_code_and_a_card_fit_the_width_with_every_control_in_reach(tab, office, tracker):
    wide = "x" * 300
    write(office, f"{wide} https://example.com/{wide}\n```{wide}```")
    ask(tab, office, f"@Lucy remove {wide}", use(*delete(f"{wide}\n_{wide}")))
    for control in (tab.button("Approve"), tab.button("Cancel"), tab.box, tab.find("#send")):
        expect(control).to_be_in_viewport(ratio=1)
    assert tab.find(".blocks pre").evaluate("pre => pre.scrollWidth - pre.clientWidth") == 0
    assert tab.find("#list").bounding_box()["width"] >= 390
    expect(tab.find("nav")).to_be_visible(visible=not tab.is_phone)


def test_a_chart_is_shown_and_a_file_that_could_run_is_only_downloaded(tab, office):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" onload="document.title = 1"/>'
    files = [("<b>.svg", "image/svg+xml"), ("posing.png", "image/png"), ("page.html", "text/html")]
    tab.find("#files").set_input_files(
        [{"name": name, "mimeType": kind, "buffer": svg} for name, kind in files]
    )
    ask(tab, office, "@Lucy chart the signups", use("make_chart", CHART, "Here it is."))
    expect(tab.message("Here it is.")).to_be_in_viewport()
    assert "document.title = 1" in office.model.asked[-1].text()
    chart = tab.find("img")
    expect(chart).to_have_attribute("alt", "signups.png")
    assert chart.evaluate("image => image.decode().then(() => image.naturalWidth)") > 300
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="<b>.svg").click()
    assert download.value.path().read_bytes() == svg


def test_markup_stays_text_and_bare_urls_are_links(tab, office):
    markup = "<img src=x onerror=alert(1)>"
    answer = f"It says `{markup}`, [see](https://example.com/a_b). {MODEL_KEY}"
    ask(
        tab,
        office,
        f"@Lucy read {markup} _now_ :tada: at https://a.example/?x=1&y=2.",
        in_turn(answer),
    )
    write(office, "(https://b.example/a_(b)_c), `https://c.example` <javascript:alert(1)|this>")
    expect(tab.find("article.reply code")).to_have_text(markup)
    expect(tab.find("article").first).to_contain_text(f"{markup} now 🎉")
    expect(tab.find("article").last).to_contain_text("this")
    assert tab.find("#list a").evaluate_all("links => links.map((each) => each.href)") == [
        "https://a.example/?x=1&y=2",
        "https://example.com/a_b",
        "https://b.example/a_(b)_c",
    ]
    assert tab.find("img").count() == 0
    assert MODEL_KEY not in tab.page.content()


def test_every_time_is_in_the_viewers_zone(tab, office):
    dates = "<!date^1900000000^{date_num} at {time}|17:46 UTC> <!date^1^{moon}|some day>"
    written = datetime.fromtimestamp(float(write(office, dates)["ts"]), ZoneInfo(TIMEZONE))
    expect(tab.find(".mrkdwn")).to_have_text(re.compile(r"^2030-03-18 at 0?2:46 some day$"))
    expect(tab.find("time")).to_contain_text(f"{written.hour}:{written:%M}")
    reminder = {"text": "stretch", "when": "tomorrow at 9:00"}
    ask(tab, office, "@Lucy remind me to stretch", use("set_reminder", reminder))
    expect(tab.find("article.reply")).to_contain_text(f"at 09:00 ({TIMEZONE})")


def test_an_admin_caps_a_channel_and_pauses_her_at_home(tab, office):
    with tab.sending("visit"):
        tab.choose("Home")
    office.work()
    tab.press("For admins", "choose")
    office.work()
    with tab.sending("choose"):
        tab.page.get_by_label("Set a channel's cap").select_option("general")
    office.work()
    cap = tab.page.get_by_label("Daily cap")
    cap.fill("4")
    with tab.sending("choose"):
        cap.press("Enter")
    office.work()
    expect(tab.find("#content")).to_contain_text("#general: $4.00 a day")
    tab.press("Pause", "choose")
    office.work()
    expect(tab.find("#content")).to_contain_text("I'm paused")
    tab.check_width()


def test_home_shows_ones_own_things_and_its_controls_work(tab, office):
    saved = calls(
        ("remember", {"text": "I like <b>oolong</b>"}),
        ("add_todo", {"text": "send the report"}),
        ("set_reminder", {"text": "stretch", "every_minutes": 60}),
    )
    tab.choose("Lucy")
    ask(tab, office, "note these for me", in_turn(saved, "Done."))
    with tab.sending("visit"):
        tab.choose("Home")
    office.work()
    home = tab.find("#content")
    expect(home).to_contain_text("I like <b>oolong</b>")
    expect(tab.box).to_be_hidden()
    tab.check_width()
    for label, gone in (("Forget", "oolong"), ("Done", "send the report"), ("Pause", "next on")):
        expect(home).to_contain_text(gone)
        tab.press(label, "choose")
        office.work()
        expect(home).not_to_contain_text(gone)
    style = tab.page.get_by_label("My style with you")
    with tab.sending("choose"):
        style.select_option("terse")
    office.work()
    expect(style.locator("[selected]")).to_have_text("terse")

    with tab.sending("visit"):
        tab.choose("Ben")
    office.work()
    expect(home).to_contain_text("Schedules")
    expect(home).not_to_contain_text("stretch")


def test_a_reminder_shows_in_the_channel_and_is_unread_for_each_until_they_look(tab, office):
    reminder = {"text": "stretch", "in_minutes": 1}
    ask(tab, office, "@Lucy remind me in a minute", use("set_reminder", reminder, "Will do."))
    tab.say("a later thread")
    expect(tab.message("a later thread")).to_be_visible()
    tab.choose("Lucy")
    expect(tab.page).to_have_title("Lucy playground")
    office.pass_time(120)
    expect(tab.entry("general").locator(".badge")).to_have_text("1")
    expect(tab.page).to_have_title("(1) Lucy playground")
    expect(tab.find("#menu.unread")).to_be_visible(visible=tab.is_phone)

    tab.choose("general")
    last = tab.find("article").last
    for words in ("Reminder: stretch", "Replied to a thread: @Lucy remind me in a minute", "New"):
        expect(last).to_contain_text(words)
    expect(last).to_be_in_viewport()
    expect(tab.message("Reminder: stretch")).to_contain_text("Also sent to the channel")
    expect(tab.page).to_have_title("Lucy playground")
    expect(tab.entry("Ben").locator(".badge")).to_have_text("4")
    expect(tab.entry("Gus").locator(".badge")).to_have_count(0)


def test_a_failed_turn_and_a_stopped_one_are_shown_as_such(tab, office, tracker):
    ask(tab, office, "@Lucy explain the outage", in_turn(Fault(401)))
    replies = tab.find("article.reply")
    expect(replies.locator(".ending.failed")).to_contain_text("Failed")
    with tab.trail(replies) as trail:
        expect(trail.locator(".failed")).to_contain_text("could not finish")

    tab.say("@Lucy go through every ticket in the tracker")
    with at_work(office, use(*search())):
        tab.press("Stop", "stop")
    expect(replies.locator(".ending.halted")).to_contain_text("Stopped")
    expect(tab.find(".working")).to_have_count(0)
    with tab.trail(replies.last) as trail:
        expect(trail.locator(".halted")).to_contain_text("called it off")


def test_a_dm_line_that_joined_a_running_task_says_so(tab, office):
    tab.choose("Lucy")
    tab.say("draft the launch note")
    with at_work(office, in_turn("A first draft.", "A short draft.")):
        tab.say("and keep it short")
        expect(tab.message("keep it short")).to_contain_text("Joined the running task: draft the")
    tab.reload()
    with tab.trail(tab.message("A short draft.")) as trail:
        expect(trail).to_contain_text("1 later message")
    expect(tab.message("keep it short")).to_contain_text("Joined the running task")


def test_one_thumb_takes_the_others_place(tab, office):
    ask(tab, office, "@Lucy explain our pricing", in_turn("It is simple."))
    up, down = (tab.page.get_by_title(f"Thumbs {way}") for way in ("up", "down"))
    for pressed, shown, counted in (
        (up, ["👍 1", "👎"], [(1, 0)]),
        (down, ["👍", "👎 1"], [(0, 1)]),
        (down, ["👍", "👎"], []),
    ):
        with tab.sending("rate"):
            pressed.click()
        expect(up.or_(down)).to_have_text(shown)
        expect(pressed).to_be_focused()
        assert [(each.up, each.down) for each in feedback.rated(office.table)] == counted


def test_a_card_answers_only_to_its_asker_and_loses_its_buttons_when_it_expires(
    tab, office, tracker
):
    ask(tab, office, "@Lucy delete OPS-7", use(*delete()))
    tab.choose("Ben")
    tab.press("Approve", "press")
    expect(tab.message("Only @Ada")).to_contain_text("Only visible to you")
    tab.choose("Ada")
    expect(tab.button("Approve")).to_be_visible()
    expect(tab.message("Only @Ada")).to_have_count(0)
    office.pass_time(87_000)
    expect(tab.find(".ending.halted")).to_contain_text("Expired")
    expect(tab.find("article.card")).to_contain_text("Expired. Nothing here was run.")
    expect(tab.find("article.card .blocks button")).to_have_count(0)
    assert tracker.ran == []


def test_an_edit_joins_the_running_task(tab, office):
    tab.say("@Lucy plan the R&D offsite in Lisbon")
    tab.box.fill("half a thought")
    with at_work(office, in_turn("Lisbon it is.", "Porto it is.")):
        tab.button("Edit").click()
        expect(tab.box).to_have_value("@Lucy plan the R&D offsite in Lisbon")
        tab.say("@Lucy plan the R&D offsite in Porto", "edit")
    expect(tab.message("offsite in Porto")).to_contain_text("edited")
    expect(tab.box).to_have_value("half a thought")
    with tab.trail(tab.message("Porto it is.")) as trail:
        expect(trail).to_contain_text("1 edit")
    assert "offsite in Porto" in office.model.asked[-1].text("user")
    tab.choose("Ben")
    expect(tab.button("Edit").or_(tab.button("Delete"))).to_have_count(0)


def test_deleting_a_request_stops_it_and_a_root_with_replies_leaves_a_mark(tab, office, tracker):
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.say("@Lucy go through every ticket in the tracker")
    with at_work(office, use(*search())):
        tab.press("Delete", "delete")
    expect(tab.find("#content")).to_contain_text("Nothing here yet")
    assert (tracker.ran, office.slack.messages(channel(office, "general"))) == ([], [])

    ask(tab, office, "@Lucy explain our pricing", in_turn("It is simple."))
    expect(tab.message("It is simple.")).to_be_visible()
    tab.press("Delete", "delete")
    expect(tab.find("article")).to_contain_text(["This message was deleted.", "It is simple."])


def test_with_a_guest_present_she_knows_that_conversation_alone(tab, office):
    note = {"text": "The zebra release ships on Thursday"}
    ask(tab, office, "@Lucy remember the release day", use("remember", note))
    recall = use("recall", {"query": "zebra release"}, "I looked.")
    for place, knows in (("general", "workspace's notes"), ("partners", "This conversation alone")):
        tab.choose(place)
        ask(tab, office, "@Lucy when does the zebra release ship?", recall)
        is_shown = note["text"] in json.dumps(office.model.asked[-1].body)
        assert is_shown == (place == "general")
        with tab.trail(tab.message("I looked.")) as trail:
            expect(trail).to_contain_text(knows)
    expect(tab.find("#hint")).to_contain_text("Gus is a guest here")

    tab.choose("general", "Gus")
    expect(tab.find("#title")).to_have_text("#partners")
    expect(tab.find("nav .places .name")).to_have_text(["#partners", LUCY.name, "Home"])
    ask(tab, office, "@Lucy what else ships?", recall)
    expect(tab.message("full members")).to_contain_text("Only visible to you")
