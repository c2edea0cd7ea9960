"""What holds over each of the three APIs, and what is particular to Responses and to Bedrock."""

import io
import json

import pytest
from PIL import Image

from lucy.completion import Completion
from lucy.conversation import Thread
from lucy.local.slack import TEAM
from lucy.pipeline.humanize import FALLBACKS
from lucy.session import log
from world.apis import bedrock
from world.model import Answer, Fault, calls, in_turn, use
from world.office import MODEL_KEY
from world.providers import THOUGHT, Provider
from world.tracker import create, search

CACHE_POINT = {"cachePoint": {"type": "default"}}


@pytest.fixture(params=["chat", "responses", "bedrock"])
def api(office, request):
    office.use_api(request.param)
    return request.param


def steps(office, root):
    entries = log.whole(office.table, Thread(TEAM, root["channel"], root["ts"]))
    return [entry.record for entry in entries if isinstance(entry.record, Completion)]


def test_a_streamed_tool_loop_runs_with_its_reasoning_sent_back(office, tracker, api):
    office.configure(LUCY_TRUSTED_TOOLS="tracker__create_ticket")
    first = calls(search('é "a"'), search("b"), text="Looking.")
    office.model.script = in_turn(first, calls(create()), "Filed.", "Noted.")
    root = office.ask()
    office.ask("and who owns it?", root)

    assert sorted(tracker.ran) == [
        ("create_ticket", "Renew"),
        ("search_tickets", "b"),
        ("search_tickets", 'é "a"'),
    ]
    assert [reply.split("\n")[0] for reply in office.replies(root)] == ["Filed.", "Noted."]
    assert [each.raw.decode().count(THOUGHT) for each in office.model.asked] == [0, 1, 2, 3]
    assert THOUGHT not in str(office.slack.calls)


@pytest.mark.parametrize("inside_200", [False, True])
def test_throttling_is_ridden_out_even_in_mid_stream(office, api, inside_200, logged):
    office.model.script = in_turn(Fault(429, "slow down", inside_200=inside_200), "All clear.")
    assert office.replies(office.ask()) == ["All clear."]
    assert [each.fault for each in logged("Model fault") if "slow" in each.cause] == [
        "rate_limited"
    ]


def test_an_answer_that_hit_the_limit_says_so(office, api):
    office.model.script = in_turn(Answer("It began well", finish="length"))
    assert "length limit" in office.replies(office.ask())[0]


def test_an_overflow_makes_room(office, tracker, api):
    tracker.answer = lambda *_: "row " * 10_000
    loop = use(*search())
    too_long = Fault(400, "Input is too long for requested model.")
    office.model.script = lambda asked: too_long if len(asked.raw) > 30_000 else loop(asked)
    assert office.replies(office.ask()) == ["Done."]


def test_what_a_filter_withholds_is_not_posted_nor_asked_of_another_model(office, api):
    office.configure(LUCY_MODEL_FALLBACK="test/spare")
    finish = "content_filtered" if api == "bedrock" else "content_filter"
    office.model.script = in_turn(Answer("half of something vile", finish=finish))
    [reply] = office.replies(office.ask())
    assert (reply in FALLBACKS["error_generic"], len(office.model.asked)) == (True, 1)


def test_an_image_reaches_the_model(office, api):
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "png")
    file = office.slack.attach("shot.png", picture.getvalue())
    office.ask("what is this?", files=[file], subtype="file_share")
    assert b"iVBORw0KGgo" in office.model.asked[0].raw


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("chat", "reasoning_effort", "none"),
        ("responses", "reasoning", {"effort": "none"}),
        ("bedrock", "additionalModelRequestFields", {"thinking": {"type": "disabled"}}),
    ],
)
def test_only_a_side_call_asks_for_no_reasoning(office, name, field, value):
    office.use_api(name)
    office.configure(LUCY_MODEL_UTILITY="claude-small")
    office.ask("see to it")
    side, main = office.model.asked
    assert (side.model, side.sent[field], field in main.sent) == ("claude-small", value, False)


def test_a_thread_goes_on_over_another_api_without_the_first_ones_reasoning(office, tracker):
    office.model.script = use(*search())
    root = office.ask()
    for api in ("responses", "bedrock"):
        office.use_api(api)
        office.model.asked.clear()
        office.ask("look again", root)
        assert THOUGHT.encode() not in office.model.asked[0].raw
    assert office.replies(root) == ["Done."] * 3


def test_a_secret_is_not_kept_in_the_copy_of_an_answer_that_responses_wants_back(office):
    office.use_api("responses")
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    office.model.script = in_turn(
        f"It is {token}.", calls(("remember", {"text": MODEL_KEY})), "No."
    )
    office.ask("and save it", office.ask())
    everything = str(office.stored()) + office.model.asked[-1].raw.decode()
    assert (token in everything, MODEL_KEY in everything) == (False, False)


def test_responses_gets_each_message_back_with_its_phase(office, tracker):
    office.use_api("responses")
    office.model.script = in_turn(calls(search(), text="Looking."), "One.", "Two.")
    office.ask("and now?", office.ask())
    items = office.model.asked[-1].sent["input"]
    assert [each["phase"] for each in items if "phase" in each] == ["commentary", "final_answer"]


def test_bedrock_is_signed_by_the_role_marked_for_caching_and_priced_with_its_cache(office):
    office.use_api("bedrock")
    [step] = steps(office, office.ask())
    [asked] = office.model.asked
    assert "/bedrock/aws4_request" in asked.headers["authorization"]
    assert asked.sent["system"][-1] == asked.sent["messages"][-1]["content"][-1] == CACHE_POINT
    assert (step.usage.input_tokens, step.usage.cached_tokens) == (1000, 600)
    # Per million: 100 in at $2, 600 read at $0.10, 300 written at $2.50 and 100 out at $10.
    assert step.usage.dollars == pytest.approx((200 + 60 + 750 + 1000) / 1e6)


def test_bedrocks_redacted_reasoning_goes_back_as_the_same_bytes(office, tracker):
    office.use_api("bedrock")
    hidden = {"reasoning_details": [{"redacted": b"\x00\xff"}]}
    office.model.script = in_turn(calls(search(), extra=hidden), "Done.")
    office.ask()
    step = office.model.asked[-1].sent["messages"][1]
    assert step["content"][0] == {"reasoningContent": {"redactedContent": "AP8="}}


def test_another_family_on_bedrock_gets_no_cache_point_and_no_text_beside_a_tool(office, tracker):
    office.use_api("bedrock")
    office.configure(LUCY_MODEL="us.meta.llama4-maverick-17b-instruct-v1:0")
    office.model.provider = Provider()
    thought = {"reasoning_details": [{"text": THOUGHT}]}
    office.model.script = in_turn(calls(search(), text="Looking.", extra=thought), "Both noted.")
    root = office.mention()
    office.wire.before("tool", lambda: office.say("only the EU ones", root))
    office.work()
    assert office.replies(root) == ["Both noted."]
    assert "only the EU ones" in office.model.asked[-1].text("user")
    assert THOUGHT not in json.dumps(office.model.asked[-1].sent)


@pytest.mark.parametrize(
    "slip",
    [
        lambda: Fault(503),
        lambda: Fault(424),
        lambda: Fault(500, inside_200=True),
        lambda: Answer("{bad", finish="malformed_tool_use"),
        lambda: bedrock.streamed([("messageStart", {"role": "assistant"})]),
    ],
)
def test_a_passing_fault_of_bedrocks_is_ridden_out(office, slip):
    office.use_api("bedrock")
    office.model.script = in_turn(slip(), "All clear.")
    assert office.replies(office.ask()) == ["All clear."]


def test_a_model_that_bedrock_has_not_opened_is_no_fault_of_the_request(office):
    office.use_api("bedrock")
    office.model.script = in_turn(
        Fault(403, "Model use case details have not been submitted"), "Hi."
    )
    root = office.ask("sort out the zebra tickets")
    office.ask("try again", root)
    assert "zebra" in office.model.asked[-1].text()
