"""Forms, reactions and the bot in the playground's page."""

import json
from urllib.parse import parse_qs

import pytest
from form_blocks import ELM, OAK, ROOM, SEATS, SEND, SPARES
from playwright.sync_api import expect

from world.playground import DEVICES, Site, chromium, needs_chromium, opened

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def sent(office, monkeypatch):
    """The body of each request, which triage is spared."""
    bodies, sign = [], office.slack.sign
    monkeypatch.setattr(office.slack, "sign", lambda p, **more: bodies.append(p) or sign(p, **more))
    monkeypatch.setattr(office, "run_triage", lambda _: {"statusCode": 200, "body": ""})
    return bodies


@pytest.fixture(params=DEVICES)
def tab(request, browser, office, sent):
    with Site(office) as site, opened(browser, request.param, f"{site.url}/#in=general") as tab:
        yield tab
        tab.check_width()


def general(office):
    return next(each for each in office.slack.channels() if each.name == "general")


def post(office, **message):
    assert office.slack.call("chat.postMessage", {"channel": general(office).id, **message})["ok"]


def test_what_is_entered_in_a_form_is_one_persons_and_stays_until_it_is_sent(tab, office, sent):
    post(office, blocks=[SEATS, ROOM, SPARES, SEND])
    seats = tab.page.get_by_label("Seats")
    tab.page.get_by_label("Room").select_option("Elm")
    tab.page.get_by_label("Oak").check()
    seats.fill("1")
    post(office, text="Meanwhile")
    expect(tab.message("Meanwhile")).to_be_visible()
    tab.page.keyboard.type("2")
    tab.choose("Ben")
    expect(seats).to_have_value("4")
    tab.choose("Ada")
    expect(seats).to_have_value("12")
    expect(tab.page.get_by_label("Oak")).to_be_checked()

    with tab.sending("press"):
        tab.find(".blocks").get_by_role("button").click()

    values = json.loads(parse_qs(sent[-1])["payload"][0])["state"]["values"]
    assert values["seats"]["it"]["value"] == "12"
    assert values["room"]["it"]["selected_option"] == ELM
    assert values["spares"]["it"]["selected_options"] == [OAK]


def test_a_bot_can_post_and_a_person_can_put_any_emoji_on_that(tab, sent):
    tab.choose("Home", "Alerts")
    expect(tab.entry("Home")).to_have_count(0)
    tab.say("Disk is full")
    assert sent[-1]["event"]["bot_id"]
    tab.choose("Ben")
    alert = tab.message("Disk is full")
    expect(alert.locator(".tag")).to_have_text("App")

    tab.react(alert, ":ticket:")
    tab.press("🎫 1", "react")

    expect(tab.find(".reactions")).to_have_count(0)
    told = [(each["event"]["type"], each["event"]["reaction"]) for each in sent[-2:]]
    assert told == [("reaction_added", "ticket"), ("reaction_removed", "ticket")]


def test_a_private_notice_shows_a_long_address_and_secret_in_full(tab, office):
    text = f"```http://127.0.0.1:3000/hooks/{'a' * 40}```\n`whsec_{'b' * 64}`"
    to = {"channel": general(office).id, "user": office.slack.member("Ada").id}
    office.slack.call("chat.postEphemeral", to | {"text": text})

    block = tab.message("whsec_").locator("pre")

    assert block.evaluate("node => node.scrollWidth - node.clientWidth") == 0
