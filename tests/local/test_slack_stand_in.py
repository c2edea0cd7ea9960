"""The stand-in, driven by the real Slack SDK."""

from contextlib import closing

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.signature import SignatureVerifier

from lucy.local.database import Database
from lucy.local.slack import LUCY, TEAM, SlackServer, Workspace

TAG = {"event_type": "lucy_post", "event_payload": {"key": "k"}}


@pytest.fixture
def workspace():
    return Workspace(page_size=3)


@pytest.fixture
def client(workspace):
    with SlackServer(workspace) as server:
        yield WebClient(workspace.token, base_url=server.api_url, retry_handlers=[])


@pytest.fixture
def ada(workspace):
    return workspace.add_person("Ada")


@pytest.fixture
def root(workspace, ada):
    return workspace.write(ada, workspace.add_channel("general"), "lunch?")


def refusal(method, **args):
    with pytest.raises(SlackApiError) as caught:
        method(**args)
    return caught.value.response["error"]


def test_a_mention_has_a_twin_except_in_a_dm(workspace, ada):
    def kinds(kind):
        message = workspace.write(ada, workspace.add_channel("x", kind), f"{LUCY.mention} hi")
        events = [payload["event"] for payload in workspace.events(message)]
        return [(event["type"], event.get("channel_type")) for event in events]

    assert kinds("private") == [("message", "group"), ("app_mention", None)]
    assert kinds("dm") == [("message", "im")]


def test_an_outsider_in_a_shared_channel_is_marked_everywhere(workspace, client):
    outsider = workspace.add_person("Olu", team="T0OTHER")
    channel = workspace.add_channel("partners", is_shared=True)
    [payload] = workspace.events(workspace.write(outsider, channel, "hello"))

    assert payload["is_ext_shared_channel"]
    assert (payload["team_id"], payload["event"]["user_team"]) == (TEAM, "T0OTHER")
    assert client.users_info(user=outsider.id)["user"]["team_id"] == "T0OTHER"
    assert client.conversations_info(channel=channel.id)["channel"]["is_ext_shared"]


def test_events_carry_a_signature_that_the_sdk_accepts(workspace, root):
    request = workspace.sign(workspace.events(root)[0])
    verifier = SignatureVerifier(workspace.signing_secret)
    assert verifier.is_valid_request(request.body, request.headers)


def test_only_a_signing_secret_that_was_made_up_is_kept_for_the_next_run(tmp_path):
    runs = Workspace(), Workspace(signing_secret="given"), Workspace()
    for each in runs:
        with closing(Database(tmp_path / "state.db")) as database:
            each.keep_in(database)

    assert [each.signing_secret for each in runs[1:]] == ["given", runs[0].signing_secret]


def test_a_thread_is_read_in_pages_that_the_root_leads(workspace, client, ada, root):
    for number in range(4):
        workspace.write(ada, root, str(number))

    pages = client.conversations_replies(channel=root["channel"], ts=root["ts"])

    texts = [[message["text"] for message in page["messages"]] for page in pages]
    assert texts == [["lunch?", "0", "1", "2"], ["lunch?", "3"]]


def test_history_runs_newest_first_and_respects_its_range(workspace, client, ada):
    channel = workspace.add_channel("general")
    first, _, last = (workspace.write(ada, channel, text) for text in "abc")
    workspace.write(ada, first, "in a thread")

    def read(**more):
        ends = {"oldest": first["ts"], "latest": last["ts"]}
        messages = client.conversations_history(channel=channel.id, **ends, **more)["messages"]
        return [(message["text"], message.get("reply_count")) for message in messages]

    assert read() == [("b", None)]
    assert read(inclusive=True) == [("c", None), ("b", None), ("a", 1)]


def test_history_given_only_its_oldest_end_starts_there(workspace, client, ada):
    channel = workspace.add_channel("general")
    first, *_, last = (workspace.write(ada, channel, text) for text in "abcdef")
    reply = workspace.write(ada, last, "in a thread")

    pages = [
        page["messages"]
        for page in client.conversations_history(channel=channel.id, oldest=first["ts"])
    ]

    assert ["".join(each["text"] for each in page) for page in pages] == ["dcb", "fe"]
    assert pages[1][0]["latest_reply"] == reply["ts"]


def test_a_broadcast_reply_is_in_its_thread_and_in_the_channel(workspace, client, root):
    where = {"channel": root["channel"], "thread_ts": root["ts"]}
    client.chat_postMessage(text="quietly", **where)
    client.chat_postMessage(text="to all", reply_broadcast=True, **where)

    found = client.conversations_history(channel=root["channel"])["messages"]

    assert [(each["text"], each.get("subtype")) for each in found] == [
        ("to all", "thread_broadcast"),
        ("lunch?", None),
    ]
    assert [each["text"] for each in workspace.replies(root)] == ["quietly", "to all"]


def test_a_home_tab_is_kept_for_its_person_if_slack_would_take_it(workspace, client, ada):
    header = {"type": "header", "text": {"type": "plain_text", "text": "Notes"}}
    home = {"type": "home", "blocks": [header]}
    too_long = header | {"text": {"type": "plain_text", "text": "x" * 151}}
    client.views_publish(user_id=ada.id, view=home)

    for change in ({"type": "modal"}, {"blocks": [header] * 101}, {"blocks": [too_long]}):
        assert refusal(client.views_publish, user_id=ada.id, view=home | change)
    assert refusal(client.views_publish, user_id="U0NOBODY", view=home)
    assert workspace.home_of(ada)["blocks"] == [header]
    assert workspace.home_of(workspace.add_person("Ben")) is None


def test_reactions_are_read_back_with_their_message(workspace, client, ada, root):
    ben = workspace.add_person("Ben")
    for person, name in [(ada, "+1"), (ben, "+1"), (ada, "-1")] * 2:
        workspace.react(person, root, name, is_added=True)
    workspace.react(ada, root, "-1", is_added=False)

    [found] = client.conversations_history(channel=root["channel"])["messages"]

    assert found["reactions"] == [{"name": "+1", "users": [ada.id, ben.id], "count": 2}]


def test_metadata_is_returned_only_on_request_and_only_if_well_named(client, root):
    for tag in (TAG, TAG | {"event_type": "lucy.post"}):
        client.chat_postMessage(
            channel=root["channel"], thread_ts=root["ts"], text="yes", metadata=tag
        )

    def tags(**more):
        found = client.conversations_replies(channel=root["channel"], ts=root["ts"], **more)
        return [message.get("metadata") for message in found["messages"][1:]]

    assert tags() == [None, None]
    assert tags(include_all_metadata=True) == [TAG, None]


def test_slacks_limits_hold(client, root):
    where = {"channel": root["channel"]}
    posted = client.chat_postMessage(text="x" * 40_001, **where)
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "x" * 3001}}

    assert len(posted["message"]["text"]) == 40_000
    assert refusal(client.chat_update, ts=posted["ts"], text="x" * 4001, **where) == "msg_too_long"
    assert refusal(client.chat_postMessage, text="x", blocks=[section], **where) == "invalid_blocks"
    assert refusal(client.chat_delete, ts=root["ts"], **where) == "cant_delete_message"
    assert refusal(client.chat_postMessage, channel="C0NONE", text="x") == "channel_not_found"


def test_watchers_see_what_a_person_would(workspace, client, ada, root):
    changes = []
    workspace.watch(changes.append)
    channel, thread = root["channel"], root["ts"]

    client.agents_sessions_setStatus(channel_id=channel, thread_ts=thread, status="processing")
    ts = client.chat_postMessage(channel=channel, thread_ts=thread, text="one")["ts"]
    assert workspace.working == {(channel, thread)}
    client.chat_update(channel=channel, ts=ts, text="two")
    client.chat_delete(channel=channel, ts=ts)
    client.chat_postEphemeral(channel=channel, thread_ts=thread, user=ada.id, text="psst")
    client.agents_sessions_setStatus(channel_id=channel, thread_ts=thread, status="active")

    kinds = [change.kind for change in changes]
    assert kinds == ["working", "posted", "updated", "deleted", "ephemeral", "idle"]
    assert not workspace.working
    assert not workspace.replies(root)


def test_an_uploaded_file_appears_as_her_message(workspace, client, root):
    client.files_upload_v2(
        channel=root["channel"], thread_ts=root["ts"], filename="menu.md", content="crêpes"
    )

    [reply] = workspace.replies(root)
    assert workspace.download(reply["files"][0]["id"]).decode() == "crêpes"


def test_another_token_is_refused(client):
    assert refusal(client.auth_test, token="xoxb-other") == "invalid_auth"


def test_a_wrapped_call_can_throttle_or_lose_a_response(workspace, client):
    workspace.call = lambda *_: {"ok": False, "error": "ratelimited", "retry_after": 7}
    with pytest.raises(SlackApiError) as caught:
        client.auth_test()
    assert caught.value.response.status_code == 429
    assert caught.value.response.headers["Retry-After"] == "7"

    def lose(*_):
        raise ConnectionError

    workspace.call = lose
    with pytest.raises(ConnectionError):
        client.auth_test()
