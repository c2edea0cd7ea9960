"""The playground's routes, in front of a triage that only takes note of what it is sent."""

import io
import json
from types import SimpleNamespace

import pytest
from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

from lucy.completion import Call, Completion, Usage
from lucy.conversation import Person, Words
from lucy.local.playground import trail
from lucy.local.playground.routes import Playground
from lucy.local.serving import LoopbackServer
from lucy.local.slack import LUCY, Workspace
from lucy.session.records import Closed, Ended, Entry, Finished, Opened, Posting
from lucy.session.tasks import Tasks
from lucy.slack.events import is_signed


@pytest.fixture
def site():
    site = SimpleNamespace(workspace=Workspace(), received=[], status=200)

    def triage(request):
        site.received.append((request.get_data(), {k.lower(): v for k, v in request.headers}))
        return Response("For you alone.", site.status)

    with LoopbackServer(triage) as server:
        site.url = server.url
        client = Client(Request.application(Playground(site.workspace, None, site.url).answer))

        def get(path, headers=None, **query):
            return client.get(path, base_url=site.url, headers=headers, query_string=query)

        def post(route, headers=None, **form):
            headers = {"Origin": site.url} if headers is None else headers
            where = {"base_url": site.url, "headers": headers}
            return client.post(f"/playground/{route}", data=site.here | form, **where)

        site.get, site.post = get, post
        site.view = lambda **query: get("/playground/view", **query).json
        site.here = {"as": site.view()["me"], "channel": site.view()["channel"]}
        site.ben = site.view()["people"][1]
        yield site


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_sites_page_can_neither_read_nor_act(site, headers):
    assert site.get("/", headers).status_code == 403
    assert site.get("/playground/view", headers).status_code == 403
    assert site.post("say", {"Origin": site.url} | headers, text="hi").status_code == 403
    assert site.received == []


def test_a_post_must_name_its_origin(site):
    assert site.post("say", {}, text="hi").status_code == 403


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(site):
    policy = site.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert site.get("/playground/../routes.py").status_code == 404


def test_a_message_is_encoded_and_signed_as_slack_would(site):
    site.post("say", text="@lucy is 1 < 2? `@lucy` me@lucy")
    events = [json.loads(body)["event"] for body, _ in site.received]
    assert [event["type"] for event in events] == ["message", "app_mention"]
    assert events[0]["text"] == f"{LUCY.mention} is 1 &lt; 2? `@lucy` me@lucy"
    assert is_signed(*site.received[0], site.workspace.signing_secret, float(events[0]["ts"]))


def test_a_commands_answer_and_a_dm_are_for_one_person(site):
    site.post("say", text="/lucy help")
    assert [each["text"] for each in site.view()["messages"]] == ["For you alone."]
    assert site.view(**{"as": site.ben})["messages"] == []
    dm = site.view()["channels"][-1]["id"]
    assert site.get("/playground/view", channel=dm, **{"as": site.ben}).status_code == 404


def test_a_second_press_takes_a_reaction_off(site):
    site.post("say", text="hello")
    for expected in ([["+1", site.here["as"]]], []):
        site.post("react", ts=site.view()["messages"][0]["ts"], name="+1")
        assert site.view()["messages"][0]["reactions"] == expected
    kinds = [json.loads(body)["event"]["type"] for body, _ in site.received[1:]]
    assert kinds == ["reaction_added", "reaction_removed"]


def test_a_file_comes_back_only_as_an_attachment(site):
    site.post("say", file=(io.BytesIO(b"<h1>hi</h1>"), "pagé.html"))
    [message] = site.view()["messages"]
    file = site.get(
        "/playground/file", ts=message["ts"], file=message["files"][0]["id"], **site.here
    )
    assert (file.data, file.mimetype) == (b"<h1>hi</h1>", "application/octet-stream")
    assert file.headers["Content-Disposition"].startswith("attachment")


def test_what_cannot_be_done_is_said(site):
    site.post("say", text="hello")
    ts = site.view()["messages"][0]["ts"]
    assert site.post("say", text=" ").status_code == 400
    assert site.post("say", text="hi", ts="1.0").status_code == 404
    assert site.post("press", ts=ts, label="Approve").status_code == 409
    site.status = 500
    assert "did not reach Lucy" in site.post("stop", ts=ts).json["message"]


def test_people_and_channels_that_are_there_are_used_again(site):
    before = site.workspace.people(), site.workspace.channels()
    Playground(site.workspace, None, site.url)
    assert (site.workspace.people(), site.workspace.channels()) == before


def test_a_trail_accounts_for_all_the_time_and_guesses_no_price():
    message = Words("T", "C", "1.0", "1.0", "U", 10, "look it up")
    records = {
        11: Opened(message, Person("U", "Ada"), tone="They seem tired."),
        13: Completion("", "m", (Call("c", "search", "{}"),), Usage(900, dollars=0.01)),
        14: Posting("progress"),
        17: Finished("c", "failed", ""),
        18: Completion("No luck.", "m"),
        19: Ended("answered", "No luck."),
        21: Closed(),
    }
    found = trail.of_a_task(Tasks(Entry(at, at, "1.0", r) for at, r in records.items())["1.0"])
    assert found.seconds == {"intake": 1, "model": 3, "tools": 4, "output": 1, "delivery": 2}
    steps = {step.name: step for step in found.steps}
    assert steps["Tools"].details == ("search: failed",)
    assert steps["Cost"].summary == "Price unknown, 2 model calls"
    assert "tired" not in repr(found)
