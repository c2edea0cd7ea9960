"""Each source of events in headless Chromium, on a real `lucy dev` with a scripted model."""

import pytest
from dev_stack import fetch, model_settings, picture, running
from playwright.sync_api import expect

from world.model import ScriptedModel, use
from world.playground import chromium, needs_chromium, opened
from world.wire import Wire

pytestmark = [needs_chromium, pytest.mark.long]


@pytest.fixture
def model():
    with ScriptedModel(Wire()) as model:
        yield model


@pytest.fixture
def tab(tmp_path, model):
    with (
        running(tmp_path, **model_settings(model)) as dev,
        chromium() as browser,
        opened(browser, "desktop", dev.url) as tab,
    ):
        yield tab


def set_up(tab, model, when, **trigger):
    done = f"The {trigger['source']} trigger is set."
    model.script = use("set_trigger", {"text": "Look into it.", **trigger}, done)
    tab.say(f"@Lucy whenever {when}, look into it")
    tab.press("Approve", "press")
    expect(tab.message(done)).to_be_visible()


def test_a_bots_message_a_reaction_and_a_webhook_each_start_a_run(tab, model):
    set_up(tab, model, "a webhook fires", source="webhook")
    url, secret = tab.message("The secret is").locator("code").all_text_contents()
    picture(tab.page, "secret")
    model.script = lambda _: "Version 2 is out."
    assert fetch(url, b"{}", {"Authorization": "Bearer wrong"})[0] == 401
    assert fetch(url, b'{"version": 2}', {"Authorization": f"Bearer {secret}"})[0] == 202
    expect(tab.message("Version 2 is out")).to_be_visible()

    set_up(tab, model, "the alert bot posts here", source="message", sender="bots")
    set_up(tab, model, "someone reacts with :ticket:", source="reaction", emoji="ticket")
    model.script = lambda _: "The logs filled it."
    tab.choose("Alerts")
    tab.say("Disk is full")
    tab.choose("Ben")
    with tab.trail(tab.message("The logs filled it")) as trail:
        expect(trail).to_contain_text("A trigger's filter let 1 event through")

    model.script = lambda _: "That needs a bigger disk."
    tab.react(tab.message("Disk is full"), "ticket")
    thread = tab.find(".thread").filter(has_text="Disk is full")
    expect(thread).to_contain_text("That needs a bigger disk")
    picture(tab.page, "triggered")
