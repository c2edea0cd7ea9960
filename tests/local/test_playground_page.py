"""The playground in headless Chromium, on a real `lucy dev` with a scripted model."""

import os
import shutil
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from test_lucy_dev import running

from world.laptop import PATIENCE
from world.model import UTILITY, ScriptedModel, use
from world.tracker import delete, search
from world.wire import Wire

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
KEY = "scripted-model-key"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=PATIENCE * 1000 / 6)


@pytest.fixture(scope="module")
def desk(tmp_path_factory, tracker_server):
    folder, wire = tmp_path_factory.mktemp("playground"), Wire()
    with ScriptedModel(wire) as model, sync_playwright() as playwright:
        settings = {
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": KEY,
            "LUCY_MODEL": "test/main",
            "LUCY_MODEL_UTILITY": UTILITY,
            "XDG_CONFIG_HOME": str(folder / "config"),
        }
        tracker_server.join(
            SimpleNamespace(wire=wire, configure=lambda **more: settings.update(more))
        )
        with running(folder, **settings) as dev:
            assert f"playground: {dev.url}/" in dev.output.read_text()
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            yield SimpleNamespace(url=dev.url, model=model, tracker=tracker_server, browser=browser)
            browser.close()


@pytest.fixture
def page(desk):
    page = desk.browser.new_page(viewport={"width": 1240, "height": 900})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(desk.url)
    expect(page.locator("#title")).to_have_text("# general")
    yield page
    page.close()
    assert errors == []


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def become(page, name):
    page.locator("#people").get_by_role("button", name=name).click()
    expect(page.locator("#people [aria-current=true]")).to_contain_text(name)


def open_dm(page):
    page.locator("#dms button").click()
    expect(page.locator("#title")).to_have_text("Lucy")


def test_a_thread_with_a_tool_a_trail_a_reaction_and_a_card(desk, page):
    answer = (
        "Great question! One is still open: **ticket 7**. Let me know if you need anything else!"
    )
    desk.model.script = use(*search(), answer)
    say(page, "@Lucy which tickets are still open in the tracker?")
    reply = page.locator("article.reply").first
    expect(reply.locator("strong")).to_have_text("ticket 7")
    for words in ("search_tickets: done", "1,000 tokens", "Great question", "$0.0020", "delivery"):
        expect(reply.locator(".trail")).to_contain_text(words)
    expect(reply.locator(".body")).not_to_contain_text("Great question")
    reply.get_by_title(":+1:").click()
    expect(reply.get_by_title(":+1:")).to_have_text("👍 1")

    desk.model.script = use(*delete(), "I deleted `OPS-7`.")
    page.get_by_role("button", name="Reply in thread").click()
    say(page, "That one is a duplicate. Delete OPS-7.")
    approve = page.get_by_role("button", name="Approve")
    expect(approve).to_be_visible()
    if path := os.environ.get("PLAYGROUND_SCREENSHOT"):
        page.mouse.move(0, 0)
        page.screenshot(path=path)

    become(page, "Ben")
    approve.click()
    expect(page.locator("article", has_text="Only visible to you")).to_contain_text("Only @Ada")
    assert len(desk.tracker.ran) == 1
    become(page, "Ada")
    expect(page.get_by_text("Only visible to you")).to_have_count(0)
    approve.click()
    expect(page.locator(".trail").last).to_contain_text("delete_ticket: approved, done")
    assert len(desk.tracker.ran) == 2


def test_a_greeting_and_a_command_need_no_model(page):
    open_dm(page)
    say(page, "hi")
    expect(page.locator(".trail").last).to_contain_text("Fast path: greeting")
    say(page, "/lucy style")
    expect(page.locator("article", has_text="Only visible to you")).to_contain_text("default style")


def test_files_travel_and_markup_stays_text(desk, page):
    markup = "<img src=x onerror=alert(1)>"
    desk.model.script = lambda _: f"It says `{markup}`, [see](https://example.com/a_b). {KEY}"
    become(page, "Ben")
    open_dm(page)
    file = {"name": "<b>.txt", "mimeType": "text/plain", "buffer": b"quarterly figures"}
    page.locator("#files").set_input_files(file)
    say(page, f"read this {markup} _now_ :tada:")
    expect(page.locator("article.reply code")).to_have_text(markup)
    expect(page.get_by_role("link", name="see")).to_have_attribute(
        "href", "https://example.com/a_b"
    )
    expect(page.locator("article").first).to_contain_text(f"{markup} now 🎉")
    expect(page.locator(".trail")).to_contain_text("Cost")
    assert page.locator("img").count() == 0
    assert KEY not in page.content()
    assert "quarterly figures" in desk.model.asked[-1].text()
    with page.expect_download() as download:
        page.get_by_role("link", name="<b>.txt").click()
    assert download.value.path().read_bytes() == b"quarterly figures"


def test_the_stop_button_ends_her_work(desk, page):
    asked, released = threading.Event(), threading.Event()

    def script(request):
        asked.set()
        released.wait(PATIENCE)
        return use(*search())(request)

    desk.model.script = script
    page.get_by_role("button", name="# launch").click()
    expect(page.locator("#title")).to_have_text("# launch")
    say(page, "@Lucy go through every ticket in the tracker")
    try:
        assert asked.wait(PATIENCE)
        with page.expect_response("**/playground/stop"):
            page.get_by_role("button", name="Stop").click()
    finally:
        released.set()
    expect(page.locator(".trail")).to_contain_text("stopped")
    expect(page.locator(".working")).to_have_count(0)
