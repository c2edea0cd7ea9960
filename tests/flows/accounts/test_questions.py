"""A server's question becomes a form or a link, and the call goes on with the answer."""

import json

import pytest
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from starlette.responses import Response

from lucy.question import LIVE_SECONDS
from lucy.store.table import DAY
from world.asgi import AsgiServer
from world.browser import Browser, connected
from world.cards import labels_on, shown
from world.model import use
from world.tracker import WRITE, listed

BOOK = "notes__book_room", {"day": "Friday"}
NAME = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
PAGE = "https://pay.example/confirm?a=1&b=2"


@pytest.fixture
def root(office, notes):
    connected(office, office.ann)
    office.model.script = use(*BOOK)
    root = office.ask("book a room")
    office.click(office.card(root), "Approve")  # By its name, the tool may reach people.
    office.work()
    return root


def test_a_form_holds_no_connection_and_any_worker_goes_on_with_its_answer(office, notes, root):
    card = office.card(root)
    assert ("Which room?" in shown(card), labels_on(card)) == (True, ["Send", "Decline"])
    office.clock.time += 3600
    office.configure()
    office.click(card, "Send", filled={"Room": "Elm", "Projector": "Yes"})
    office.work()
    booked = 'Booked for Friday: {"projector": true, "room": "Elm", "seats": 4}'
    assert (office.model.asked[-1].results, len(notes.ran)) == ([booked], 1)
    assert office.replies(root)[1] == f"{office.ann.mention} answered a question from notes."
    assert "unknown" not in office.replies(root)[2]


@pytest.mark.parametrize(
    ("filled", "fault"),
    [
        ({}, "Room: it needs an answer"),
        ({"Room": "Oak", "Seats": "13"}, "Seats: 13 is greater than the maximum of 12"),
        ({"Room": "Oak", "Seats": "2.5"}, "not of type 'integer'"),
        ({"Room": "Oak", "Seats": "lots"}, "needs a number"),
        ({"Room": "Oak", "Seats": "xoxb-1234567890-abcdefghijklmnop"}, "credential"),
    ],
)
def test_a_form_that_is_filled_in_wrongly_stays_open(office, notes, root, filled, fault):
    office.click(office.card(root), "Send", filled=filled)
    office.work()
    assert fault in office.whispers()[-1][1]
    assert "xoxb-123" not in str(office.stored())
    office.click(office.card(root), "Send", filled={"Room": "Oak", "Seats": " 6 "})
    office.work()
    assert '"seats": 6' in office.model.asked[-1].results[-1]


def test_only_the_asker_answers_and_only_once(office, notes, root):
    card = office.card(root)
    office.click(card, "Send", office.bob, {"Room": "Elm"})
    for _ in range(2):
        office.click(card, "Send", filled={"Room": "Oak"})
    office.work()
    assert ('"Oak"' in office.model.asked[-1].results[-1], len(notes.ran)) == (True, 1)
    assert [user for user, _ in office.whispers()] == [office.bob.id]


def test_declining_is_told_to_the_server(office, notes, root):
    office.click(office.card(root), "Decline")
    office.work()
    assert (office.model.asked[-1].results[-1].endswith("said: Not booked."), notes.ran) == (
        True,
        [],
    )
    assert "> Broken off at a declined" in office.replies(root)[-1]


def test_an_answer_outlasts_having_to_connect_again(office, notes, root):
    notes.revoke_all()
    notes.expire_tokens()
    office.configure()
    office.click(office.card(root), "Send", filled={"Room": "Oak"})
    office.work()
    Browser(office, office.ann).connect()
    assert (office.cards(root), '"Oak"' in office.model.asked[-1].results[-1]) == ([], True)
    assert "account" not in office.replies(root)[-1]


@pytest.mark.parametrize("is_a_new_worker", [False, True])
def test_an_answer_outlasts_an_outage_of_kms(office, notes, root, is_a_new_worker):
    if is_a_new_worker:
        office.configure()
    office.take_down(20, "Decrypt")
    office.click(office.card(root), "Send", filled={"Room": "Oak"})
    office.work()
    assert (len(notes.ran), "Failed" in office.replies(root)[-1]) == (1, False)


def test_a_default_that_is_removed_is_not_sent(office, till):
    fields = {"copy": {"type": "string", "default": "all"}, "tip": {"type": "number", "default": 2}}
    form = types.ElicitRequestFormParams(
        message="?", requested_schema={"type": "object", "properties": fields}
    )

    async def pay(context, call):
        answer = (call.input_responses or {}).get("it")
        return json.dumps(answer.content) if answer else await asking(form)(context, call)

    till(pay)
    root = paying(office)
    office.work()
    office.click(office.card(root), "Send", filled={"copy": "", "tip": ""})
    office.work()
    assert office.model.asked[-1].results == ['{"copy": ""}']


def test_a_write_that_is_left_at_its_question_is_not_called_done_or_undone(office, notes, root):
    office.pass_time(DAY + 60)
    assert "stopped waiting for your answer to notes" in office.replies(root)[-1]
    assert "Outcome unknown" in office.replies(root)[-1]


def test_a_crash_while_the_answer_is_sent_never_sends_it_again(office, notes, root):
    notes.before_call = office.wire.kill
    office.click(office.card(root), "Send", filled={"Room": "Oak"})
    office.work()
    assert (len(notes.ran), "Outcome unknown" in office.replies(root)[-1]) == (1, True)


class Till(AsgiServer):
    """A server on the SDK whose one tool does whatever a test says. It can play an older one."""

    def __init__(self, office, pay, *, is_older):
        async def tools(_context, _params):
            return types.ListToolsResult(tools=[listed("pay", "bill", WRITE)])

        async def call(context, params):
            self.calls += 1
            answer = await pay(context, params)
            if not isinstance(answer, str):
                return answer
            return types.CallToolResult(content=[types.TextContent(type="text", text=answer)])

        async def app(scope, receive, send):
            is_new = (b"mcp-protocol-version", b"2026-07-28") in scope.get("headers", ())
            await (Response(status_code=400) if is_older and is_new else inner)(
                scope, receive, send
            )

        inner = Server("till", on_list_tools=tools, on_call_tool=call).streamable_http_app()
        super().__init__()
        self.calls = 0
        self.serve(app)
        office.configure(LUCY_MCP_CONFIG=json.dumps({"mcpServers": {"till": {"url": self.url}}}))
        office.model.script = use("till__pay", {"bill": "7"})


@pytest.fixture
def till(office):
    made = []
    yield lambda pay, is_older=False: made.append(Till(office, pay, is_older=is_older)) or made[-1]
    for each in made:
        each.close()


def asking(params):
    async def pay(_context, call):
        if call.input_responses:
            return f"It was a {call.input_responses['it'].action}."
        return types.InputRequiredResult(input_requests={"it": types.ElicitRequest(params=params)})

    return pay


def page(url=PAGE, **more):
    return types.ElicitRequestURLParams(message="Confirm at your bank.", url=url, **more)


def paying(office):
    root = office.ask("pay the bill")
    office.click(office.card(root), "Approve")  # By its name, the tool reaches money.
    return root


def test_a_page_to_visit_goes_to_the_asker_alone_with_its_whole_address(office, till):
    till(asking(page()))
    root = paying(office)
    office.work()
    assert "pay.example" not in json.dumps(office.slack.replies(root))
    [private] = office.slack.messages(office.slack.dm_of(office.ann))
    assert "<https://pay.example/confirm?a=1&amp;b=2>" in shown(private)
    office.click(office.card(root), "Done")
    office.work()
    assert office.model.asked[-1].results == ["It was a accept."]
    assert "pay.example" not in office.model.asked[-1].text()


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "https://a.example/|Your bank", "http://a.example"]
)
def test_a_link_that_could_mislead_is_not_shown(office, till, url):
    till(asking(page(url)))
    root = paying(office)
    office.work()
    assert "can't be shown" in office.model.asked[-1].results[-1]
    assert (office.cards(root), office.in_dm(office.ann)) == ([], [])


def test_a_servers_words_stay_text(office, till):
    schema = {"type": "object", "properties": {"a": {"type": "string", "title": "<!here>"}}}
    till(
        asking(
            types.ElicitRequestFormParams(
                message="<@U1> <https://x.example|bank>", requested_schema=schema
            )
        )
    )
    root = paying(office)
    office.work()
    marked_up = [
        b["text"]["text"]
        for b in office.card(root)["blocks"]
        if b.get("text", {}).get("type") == "mrkdwn"
    ]
    assert marked_up == [f"{office.ann.mention} The till app has a question."]


def test_an_older_server_that_refuses_until_a_page_is_visited_is_called_anew(office, till):
    async def pay(_context, _call):
        if server.calls > 1:
            return "Paid."
        pages = [page(elicitation_id="1").model_dump(by_alias=True, exclude_none=True)]
        raise MCPError(types.URL_ELICITATION_REQUIRED, "Visit first.", {"elicitations": pages})

    server = till(pay, is_older=True)
    root = paying(office)
    office.work()
    assert labels_on(office.card(root)) == ["Done", "Cancel"]
    office.click(office.card(root), "Done")
    office.work()
    assert (office.model.asked[-1].results, server.calls) == (["Paid."], 2)


async def asks_on_its_stream(context, _call):
    answer = await context.session.elicit_form("Whose bill?", NAME, context.request_id)
    return f"{answer.action} {answer.content}"


def once_the_form_is_up(office, root, act):
    """The worker waits inside one invocation, so the person acts from within its first pause."""
    sleep = office.clock.sleep

    def pause(seconds):
        sleep(seconds)
        if cards := office.cards(root):
            office.clock.sleep = sleep
            act(cards[0])

    office.clock.sleep = pause


def test_an_older_server_that_asks_on_its_stream_is_answered_there(office, till):
    server = till(asks_on_its_stream, is_older=True)
    root = paying(office)
    once_the_form_is_up(
        office, root, lambda card: office.click(card, "Send", filled={"name": "Ann"})
    )
    office.work()
    assert (office.model.asked[-1].results, server.calls) == (["accept {'name': 'Ann'}"], 1)
    assert (office.cards(root), office.whispers()) == ([], [])


def test_a_question_on_a_stream_is_waited_for_only_briefly(office, till):
    till(asks_on_its_stream, is_older=True)
    root, began = paying(office), office.clock.time
    office.work()
    assert office.model.asked[-1].results[-1].endswith("said: cancel None")
    assert "Paid" not in office.replies(root)[-1]
    assert LIVE_SECONDS <= office.clock.time - began <= LIVE_SECONDS + 5
    assert (office.cards(root), "got no answer" in office.replies(root)[1]) == ([], True)


def test_a_stop_ends_the_wait_for_a_question_on_a_stream(office, till):
    till(asks_on_its_stream, is_older=True)
    root, began = paying(office), office.clock.time
    once_the_form_is_up(office, root, lambda _: office.say("stop", root))
    office.work()
    assert (len(office.model.asked), office.cards(root)) == (1, [])
    assert office.clock.time - began < 10


def test_after_a_crash_in_that_wait_the_call_is_unknown_and_is_not_made_again(office, till):
    server = till(asks_on_its_stream, is_older=True)
    root = paying(office)
    once_the_form_is_up(office, root, lambda _: office.wire.kill())
    office.work()
    assert (server.calls, office.cards(root)) == (1, [])
    assert "Outcome unknown" in office.replies(root)[-1]
