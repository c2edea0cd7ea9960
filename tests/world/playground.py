"""The playground in front of an office, and a browser's tab as a person uses it."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.wrappers import Response

from lucy.local import gateway
from lucy.local.playground.routes import Playground
from lucy.local.serving import LoopbackServer
from world.laptop import PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
TIMEZONE = "Asia/Tokyo"
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True},
}
expect.set_options(timeout=PATIENCE * 1000 / 3)


class Site(LoopbackServer):
    """Triage runs as each request comes. The workers run only when a test says so."""

    def __init__(self, office):
        super().__init__(self._answer)
        self._office, self._answered = office, []
        self._playground = Playground(office.slack, office.table, self.url)

    def close(self):
        """Wait for every request, since one that outlived the office would find no moto."""
        super().close()
        for answered in self._answered:
            answered.wait(PATIENCE)

    def _answer(self, request):
        self._answered.append(answered := threading.Event())
        try:
            return self._route(request) if self._is_open else Response(status=503)
        finally:
            answered.set()

    def _route(self, request):
        if request.path != "/slack/events":
            return self._playground.answer(request)
        result = self._office.run_triage(gateway.http_event(request))
        return Response(result["body"], result["statusCode"])


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@contextmanager
def opened(browser, device, url):
    """A tab in a profile of its own. A script's error or a broken content policy fails the test."""
    faults = []
    with browser.new_context(timezone_id=TIMEZONE, locale="en-GB", **DEVICES[device]) as context:
        context.set_default_timeout(PATIENCE * 1000 / 3)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        yield Tab(context.new_page(), url, is_phone=device == "phone")
    assert faults == []


@contextmanager
def at_work(office, script):
    """Have a worker wait for the model's first answer until the block ends, and then finish."""
    asked, released = threading.Event(), threading.Event()

    def held(request):
        asked.set()
        released.wait(PATIENCE)
        return script(request)

    office.model.script = held
    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(office.work)
        try:
            assert asked.wait(PATIENCE)
            yield
        finally:
            released.set()
        worker.result()


class Tab:
    def __init__(self, page, url, *, is_phone):
        self.page, self.is_phone, self.find = page, is_phone, page.locator
        self.box = page.get_by_role("textbox", name="Message")
        page.goto(url)
        self.loaded()

    def loaded(self):
        expect(self.find("#content > *").first).to_be_attached()

    def reload(self):
        self.page.reload()
        self.loaded()

    def entry(self, name):
        """A place or a person in the sidebar, whether that is open or not."""
        return self.find(f'nav button[data-key="{name}"]')

    def choose(self, *names):
        for name in names:
            if self.is_phone:
                self.find("#menu").click()
            self.entry(name).click()
            self.loaded()

    @contextmanager
    def sending(self, action):
        """The block ends once triage has had what it sent."""
        with self.page.expect_response(f"**/playground/{action}") as sent:
            yield
        assert sent.value.ok

    def say(self, text, action="say"):
        self.box.fill(text)
        with self.sending(action):
            self.find("#send").click() if self.is_phone else self.box.press("Enter")

    def press(self, name, action):
        with self.sending(action):
            self.button(name).click()

    def follow(self, name):
        """Click the latest link of that name, and return the tab that it opens."""
        with self.page.context.expect_page() as opening:
            self.page.get_by_role("link", name=name).last.click()
        return opening.value

    def react(self, message, emoji):
        self.page.once("dialog", lambda dialog: dialog.accept(emoji))
        message.hover()
        with self.sending("react"):
            message.get_by_role("button", name="React").click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def message(self, text):
        return self.find(".thread article").filter(has=self.find(".mrkdwn", has_text=text))

    @contextmanager
    def trail(self, reply):
        reply.locator(".ending").click()
        expect(self.find("#trail dl")).to_be_visible()
        yield self.find("#trail")
        if self.is_phone:
            self.button("Close").click()

    def check_width(self):
        """Nothing makes the page or its list scroll sideways, or is cut off at its edge."""
        for part in ("html", "#list"):
            assert self.find(part).evaluate("node => node.scrollWidth - node.clientWidth") == 0
