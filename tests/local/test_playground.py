"""The playground's routes, in front of a triage that only takes note of what it is sent."""

import io
import json
from types import SimpleNamespace

import pytest
from PIL import Image
from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

from lucy.local.playground.routes import Playground
from lucy.local.serving import LoopbackServer
from lucy.local.slack import LUCY, Workspace
from lucy.slack.requests import is_signed


@pytest.fixture
def site():
    site = SimpleNamespace(workspace=Workspace(), received=[], status=200)

    def triage(request):
        site.received.append((request.get_data(), {k.lower(): v for k, v in request.headers}))
        return Response("For you alone.", site.status)

    table = SimpleNamespace(get=lambda _: None)  # That triage stores nothing.
    with LoopbackServer(triage) as server:
        site.url = server.url
        client = Client(Request.application(Playground(site.workspace, table, site.url).answer))

        def get(path, headers=None, **query):
            return client.get(path, base_url=site.url, headers=headers, query_string=query)

        def post(route, headers=None, **form):
            headers = {"Origin": site.url} if headers is None else headers
            where = {"base_url": site.url, "headers": headers}
            return client.post(f"/playground/{route}", data=site.here | form, **where)

        site.get, site.post = get, post
        site.view = lambda **query: get("/playground/view", **query).json
        site.here = {"as": "Ada", "in": "general"}
        site.events = lambda: [json.loads(body)["event"] for body, _ in site.received]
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
    events = site.events()
    assert [event["type"] for event in events] == ["message", "app_mention"]
    assert events[0]["text"] == f"{LUCY.mention} is 1 &lt; 2? `@lucy` me@lucy"
    assert is_signed(*site.received[0], site.workspace.signing_secret, float(events[0]["ts"]))


def test_a_commands_answer_and_a_dm_are_for_one_person(site):
    site.post("say", text="/lucy help")
    assert [each["text"] for each in site.view()["messages"]] == ["For you alone."]
    site.post("say", text="between us", **{"in": "Lucy"})
    for place in ("general", "Lucy"):
        assert site.view(**{"as": "Ben", "in": place})["messages"] == []


def test_a_guest_can_neither_read_nor_write_outside_their_channel(site):
    assert site.view(**{"as": "Gus"})["in"] == "partners"
    for place in ("general", "launch"):
        there = {"as": "Gus", "in": place}
        assert site.get("/playground/view", **there).status_code == 410
        assert site.post("say", text="hi", **there).status_code == 410


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("see https://a.example/?x=1&y=2.", "see <https://a.example/?x=1&amp;y=2>."),
        (
            "(https://a.example/b_(c)) `https://d.example`",
            "(<https://a.example/b_(c)>) `https://d.example`",
        ),
        ("@Ben #general <@U1> &lt;", "<@U00000002> <#C00000003|general> &lt;@U1&gt; &amp;lt;"),
    ],
)
def test_what_was_typed_comes_back_for_editing(site, text, sent):
    site.post("say", text=text)
    [message] = site.view()["messages"]
    assert (message["text"], message["typed"]) == (sent, text)


def test_an_edit_and_a_deletion_are_told_as_slack_tells_them(site):
    site.post("say", text="hello")
    ts = site.view()["messages"][0]["ts"]
    for action in ("edit", "delete"):
        assert site.post(action, ts=ts, text="mine now", **{"as": "Ben"}).status_code == 403
    for text in ("hello", "hello @Lucy"):
        site.post("edit", ts=ts, text=text)
    site.post("delete", ts=ts)

    _, changed, mention, deleted = site.events()
    assert (changed["subtype"], changed["hidden"]) == ("message_changed", True)
    assert changed["previous_message"]["text"] == "hello"
    assert changed["message"]["text"] == f"hello {LUCY.mention}"
    assert changed["ts"] == changed["event_ts"] != changed["message"]["ts"] == ts
    assert not changed.keys() & {"user", "text"}
    assert (mention["type"], mention["edited"]) == ("app_mention", changed["message"]["edited"])
    assert (deleted["subtype"], deleted["deleted_ts"]) == ("message_deleted", ts)


def test_a_read_mark_neither_moves_back_nor_runs_ahead(site):
    def unread():
        return [each["is_unread"] for each in site.view(**{"as": "Ben"})["messages"]]

    site.post("say", text="one")
    for ts in ("9999999999.0", "1.0"):
        site.post("read", ts=ts, **{"as": "Ben"})
    site.post("say", text="two")
    assert unread() == [False, True]


def test_only_a_real_time_zone_is_taken_from_the_browser(site):
    for timezone in ("Europe/Lisbon", "Etc/Unknown", "../passwd", ""):
        assert site.post("visit", timezone=timezone).status_code == 204
    assert site.workspace.member("Ben").timezone == "Europe/Lisbon"


def test_a_thumb_is_taken_off_by_the_other_one_and_by_a_second_press(site):
    site.post("say", text="hello")
    for thumb, expected in (("+1", ["+1"]), ("-1", ["-1"]), ("-1", [])):
        site.post("rate", ts=site.view()["messages"][0]["ts"], thumb=thumb)
        assert [r["name"] for r in site.view()["messages"][0].get("reactions", [])] == expected
    assert [(event["type"], event["reaction"]) for event in site.events()[1:]] == [
        (kind, thumb) for thumb in ("+1", "-1") for kind in ("reaction_added", "reaction_removed")
    ]


def test_a_file_comes_back_only_as_an_attachment(site):
    site.post("say", file=(io.BytesIO(b"<h1>hi</h1>"), "pagé.html"))
    [message] = site.view()["messages"]
    file = site.get(
        "/playground/file", ts=message["ts"], file=message["files"][0]["id"], **site.here
    )
    assert (file.data, file.mimetype) == (b"<h1>hi</h1>", "application/octet-stream")
    assert file.headers["Content-Disposition"].startswith("attachment")


def test_a_files_bytes_and_not_its_name_decide_whether_it_is_shown(site):
    png = io.BytesIO()
    Image.new("RGB", (3, 2)).save(png, "PNG")
    contents = {"a.html": png.getvalue(), "b.png": b"<svg/>", "c.png": png.getvalue()[:12]}
    site.post("say", file=[(io.BytesIO(content), name) for name, content in contents.items()])
    [message] = site.view()["messages"]
    shown = [
        site.get("/playground/picture", ts=message["ts"], file=file["id"], **site.here)
        for file in message["files"]
    ]
    assert [each.status_code for each in shown] == [200, 404, 404]
    assert (shown[0].mimetype, shown[0].headers["X-Content-Type-Options"]) == (
        "image/png",
        "nosniff",
    )


def test_what_cannot_be_done_is_said(site):
    site.post("say", text="hello")
    ts = site.view()["messages"][0]["ts"]
    assert site.post("say", text=" ").status_code == 400
    assert site.post("say", text="hi", ts="1.0").status_code == 404
    assert site.post("press", ts=ts, label="Approve").status_code == 409
    assert site.post("choose", value="forget 1").status_code == 409
    assert site.post("edit", ts=ts, text="").status_code == 400
    site.status = 500
    assert "did not reach Lucy" in site.post("stop", ts=ts).json["message"]


def test_people_and_channels_that_are_there_are_used_again(site):
    before = site.workspace.people(), site.workspace.channels()
    Playground(site.workspace, None, site.url)
    assert (site.workspace.people(), site.workspace.channels()) == before
