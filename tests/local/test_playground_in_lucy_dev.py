"""The playground in headless Chromium, on a real `lucy dev` with a scripted model."""

import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from dev_stack import model_settings, running, spare_port
from playwright.sync_api import expect

from world.model import ScriptedModel, calls, in_turn, use
from world.playground import DEVICES, chromium, needs_chromium, opened
from world.tracker import delete, search
from world.wire import Wire

pytestmark = needs_chromium
CHART = {
    "name": "open-tickets",
    "title": "Open tickets by team",
    "kind": "horizontal_bar",
    "labels": ["Platform", "Billing", "Mobile", "Support"],
    "series": [{"values": [14, 9, 6, 3]}],
}


@pytest.fixture
def laptop(tmp_path, tracker_server):
    wire, port = Wire(), spare_port()
    with ScriptedModel(wire) as model, chromium() as browser:
        settings = model_settings(model) | {"LUCY_APPROVAL_SECONDS": "3600"}
        tracker_server.join(SimpleNamespace(wire=wire, configure=settings.update))
        yield SimpleNamespace(
            model=model, browser=browser, dev=lambda: running(tmp_path, port, **settings)
        )


def get_as_far_as_a_card(tab, model):
    answer = "Great question! **Platform** has the most, with 14 of the 32."
    model.script = in_turn(calls(search()), calls(("make_chart", CHART)), answer)
    tab.say("@Lucy chart the open tickets in the tracker by team")
    reply = tab.message("has the most")
    expect(reply.locator("strong")).to_have_text("Platform")
    expect(reply).not_to_contain_text("Great question")
    with tab.trail(reply) as trail:
        for words in ("search_tickets: done", "1,000 tokens", "Great q", "$0.0030", "delivery"):
            expect(trail).to_contain_text(words)
    reply.get_by_title("Thumbs up").click()
    expect(reply.get_by_title("Thumbs up")).to_have_text("👍 1")

    model.script = use(*delete(), "I deleted `OPS-7`.")
    tab.button("Reply in thread").click()
    tab.say("OPS-7 is a duplicate. Delete it.")
    expect(tab.button("Approve")).to_be_visible()
    expect(tab.find(".working")).to_have_count(0)


def take_the_picture(tab, path):
    tab.page.set_viewport_size({"width": 1280, "height": 880})
    tab.page.mouse.move(0, 0)
    expect(tab.page).to_have_title("Lucy playground")
    tab.page.screenshot(path=path)


@pytest.mark.long
def test_who_and_where_one_is_a_draft_and_an_open_card_all_outlast_a_restart(
    laptop, tracker_server
):
    with ExitStack() as browsing:
        with laptop.dev() as dev:
            assert f"playground: {dev.url}/" in dev.output.read_text()
            tabs = [browsing.enter_context(opened(laptop.browser, d, dev.url)) for d in DEVICES]
            desktop, phone = tabs
            get_as_far_as_a_card(desktop, laptop.model)
            if path := os.environ.get("PLAYGROUND_SCREENSHOT"):
                take_the_picture(desktop, path)
            for tab, words in zip(tabs, ("hi", "hello"), strict=True):
                tab.choose("Ben", "Lucy")
                tab.box.fill(words)
        for tab in tabs:
            expect(tab.find("#problem")).to_contain_text("Lucy does not answer")

        with laptop.dev():
            for tab, words in zip(tabs, ("hi", "hello"), strict=True):
                expect(tab.find("#problem")).to_be_hidden()
                expect(tab.box).to_have_value(words)
                tab.page.goto(dev.url)  # As a new tab, whose address says nothing of the place.
                tab.loaded()
                expect(tab.box).to_have_attribute("placeholder", "Message Lucy as Ben")
                with tab.sending("say"):
                    tab.box.press("Enter")
            expect(phone.find(".thread article:first-child .mrkdwn")).to_have_text(["hi", "hello"])
            with phone.trail(phone.find("article.reply").first) as trail:
                expect(trail).to_contain_text("Fast path: greeting")
            phone.say("/lucy style")
            expect(phone.message("default style")).to_contain_text("Only visible to you")

            phone.choose("Ada", "general")
            expect(phone.find(".thread")).to_have_count(1)
            expect(phone.page.get_by_title("Thumbs up")).to_have_text("👍 1")
            phone.press("Approve", "press")
            with phone.trail(phone.message("I deleted")) as trail:
                expect(trail).to_contain_text("delete_ticket: approved, done")
    assert tracker_server.ran == [("search_tickets", "open"), ("delete_ticket", "OPS-7")]
