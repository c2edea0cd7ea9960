import pytest
from werkzeug.wrappers import Response

from world.desk import FILE
from world.model import use


def told(office):
    office.model.script = use("desk__file_bug", {})
    [reply] = office.replies(office.ask())
    return office.model.asked[-1].results[0], reply


@pytest.mark.parametrize("schema", [{"inputSchema": {}}, {}, {"inputSchema": {"properties": None}}])
def test_a_tool_with_no_real_schema_works_and_a_malformed_one_costs_only_itself(
    office, desk, schema
):
    odd = [{"name": 7}, "what", {"name": "odd", "inputSchema": {"required": "all"}}]
    desk.answers["tools/list"] = {"tools": [*odd, FILE | schema]}
    assert told(office)[0] == "Filed."


@pytest.mark.parametrize(
    ("texts", "structured", "shown"),
    [
        (["2 items."], {"keys": ["A", "B"]}, '2 items.\n{"keys": ["A", "B"]}'),
        ([], {"keys": []}, '{"keys": []}'),
        (['{"b":1,  "a":2}'], {"a": 2, "b": 1}, '{"b":1,  "a":2}'),
        (["Filed."], {"result": "Filed."}, "Filed."),
        (["1", "2"], {"result": [1, 2]}, "1\n2"),
    ],
)
def test_structured_content_is_passed_on_unless_the_text_says_the_same(
    office, desk, texts, structured, shown
):
    content = [{"type": "text", "text": text} for text in texts]
    desk.answers["tools/call"] = {"content": content, "structuredContent": structured}
    assert told(office)[0] == shown


@pytest.mark.parametrize("method", ["tools/call", "initialize"])
@pytest.mark.parametrize(
    ("status", "why"), [(401, "credentials"), (403, "not permitted"), (429, "wait 7 s")]
)
def test_an_http_refusal_is_told_as_not_run_and_why(office, desk, method, status, why):
    office.services.catalog.tools(office.settings.servers)
    desk.answers[method] = Response("no", status, {"retry-after": "7"} if status == 429 else {})
    result, reply = told(office)
    assert result.startswith(f"Failed: The desk server refused with HTTP {status}")
    assert (why in result, "Failed" in reply, "unknown" in reply) == (True, True, False)


def test_a_write_that_met_a_5xx_may_have_run(office, desk):
    desk.answers["tools/call"] = Response("no", 502)
    result, reply = told(office)
    assert (result.startswith("Outcome unknown"), "HTTP 502" in result) == (True, True)
    assert "unknown" in reply
