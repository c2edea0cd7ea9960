"""Connecting an account in headless Chromium, on a real `lucy dev` with a scripted model."""

import json
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from dev_stack import model_settings, picture, running, spare_port
from playwright.sync_api import expect

from world.model import ScriptedModel, calls
from world.notes import Notes
from world.playground import chromium, needs_chromium, opened
from world.wire import Wire

pytestmark = [needs_chromium, pytest.mark.long]


@pytest.fixture
def laptop(tmp_path):
    port = spare_port()
    with ScriptedModel(Wire()) as model, closing(Notes()) as notes, chromium() as browser:
        servers = {"mcpServers": {"notes": {"url": notes.url, "oauth": True}}}
        settings = model_settings(model) | {"LUCY_MCP_CONFIG": json.dumps(servers)}
        yield SimpleNamespace(
            model=model,
            notes=notes,
            folder=tmp_path,
            dev=lambda: running(tmp_path, port, **settings),
            tab=lambda dev: opened(browser, "desktop", dev.url),
        )


def relaying(tool, **arguments):
    """A script that calls one of the server's tools, and answers with what came back."""

    def script(asked):
        if asked.messages[-1]["role"] != "tool":
            return calls((f"notes__{tool}", arguments))
        lines = asked.messages[-1]["content"].splitlines()
        return "Found: " + next(each for each in lines if "note about" in each or "ooked" in each)

    return script


def sign_in(tab, name):
    page = tab.follow("Connect notes")
    expect(page.get_by_role("heading")).to_have_text("Sign in with Slack")
    picture(page, "sign-in")
    page.get_by_role("link", name=f"Continue as {name}").click()
    return page


def connect(laptop, tab):
    laptop.model.script = relaying("search_notes", query="the launch")
    tab.say("@Lucy search my notes for the launch")
    expect(tab.message("The link is in your DM")).to_be_visible()
    expect(tab.page.get_by_role("link", name="Connect notes")).to_have_count(0)
    picture(tab.page, "card")
    tab.choose("Lucy")
    tab.page.get_by_role("link", name="your thread").click()
    expect(tab.find(".thread.chosen")).to_contain_text("search my notes")
    tab.choose("Lucy")

    forwarded = sign_in(tab, "Ben")
    expect(forwarded.locator("body")).to_contain_text("made for somebody else")
    picture(forwarded, "forwarded")
    picture(tab.page, "link")
    assert laptop.notes.issued == []

    page = sign_in(tab, "Ada")
    page.get_by_role("link", name="Allow as ann").click()
    expect(page.get_by_role("heading")).to_contain_text("connected")
    picture(page, "connected")
    tab.choose("general")
    with tab.trail(tab.message("ann's private note about the launch")) as trail:
        expect(trail).to_contain_text("notes, an account: connected")
    picture(tab.page, "answer")


def book_a_room(laptop, tab):
    laptop.model.script = relaying("book_room", day="Monday")
    tab.choose("Lucy")
    tab.say("Book a room for Monday in the notes app")
    tab.press("Approve", "press")
    seats, card = tab.page.get_by_label("Seats"), tab.message("has a question")
    expect(seats).to_have_value("4")
    tab.page.get_by_label("Room").select_option("Elm")
    seats.fill("40")
    with tab.sending("press"):
        card.get_by_role("button", name="Send").click()
    expect(tab.message("haven't sent that")).to_contain_text("Only visible to you")
    picture(tab.page, "form")
    seats.fill("6")
    with tab.sending("press"):
        card.get_by_role("button", name="Send").click()
    with tab.trail(tab.message('{"room": "Elm", "seats": 6}')) as trail:
        expect(trail).to_contain_text("notes, a form: answered")
    picture(tab.page, "booked")


def disconnect(laptop, tab):
    tab.choose("Home")
    expect(tab.find(".section").filter(has=tab.button("Disconnect"))).to_contain_text("notes")
    picture(tab.page, "home")
    tab.press("Disconnect", "choose")
    expect(tab.button("Disconnect")).to_have_count(0)
    assert laptop.notes.revoked == ["ann"]


def test_an_account_is_connected_by_its_person_alone_and_outlasts_a_restart(laptop):
    with ExitStack() as browsing:
        with laptop.dev() as dev:
            tab = browsing.enter_context(laptop.tab(dev))
            connect(laptop, tab)
        written = dev.output.read_bytes()
        with laptop.dev():
            tab.reload()
            book_a_room(laptop, tab)
            written += b"".join(each.read_bytes() for each in laptop.folder.glob("state.db*"))
            disconnect(laptop, tab)

    written += dev.output.read_bytes() + b"".join(each.raw for each in laptop.model.asked)
    assert not [token for token in laptop.notes.issued if token.encode() in written]
    assert [each[:2] for each in laptop.notes.ran] == [
        ("search_notes", "ann"),
        ("book_room", "ann"),
    ]
