"""Input blocks in a message on the stand-in."""

import json
from urllib.parse import parse_qs

import pytest
from form_blocks import ELM, OAK, ROOM, SEATS, SEND, SPARES, field, option, plain

from lucy.local.slack import Workspace, forms


def post(*blocks):
    slack = Workspace()
    channel = slack.add_channel("team")
    return slack.call("chat.postMessage", {"channel": channel.id, "blocks": [*blocks, SEND]})


def sent(filled=None):
    card = post(SEATS, ROOM, SPARES)["message"]
    form = forms.click(Workspace().add_person("Ada"), card, "Send", filled)
    values = json.loads(parse_qs(form)["payload"][0])["state"]["values"]
    return [values[name]["it"] for name in ("seats", "room", "spares")]


def test_an_untouched_form_sends_its_initial_values():
    assert sent() == [
        {"type": "plain_text_input", "value": "4"},
        {"type": "static_select", "selected_option": None},
        {"type": "multi_static_select", "selected_options": []},
    ]


def test_a_filled_form_sends_what_was_entered_and_null_for_what_was_cleared():
    seats, room, spares = sent({"Seats": "", "Room": "Elm", "Spares": ["Elm", "Oak"]})

    assert seats["value"] is None
    assert (room["selected_option"], spares["selected_options"]) == (ELM, [ELM, OAK])


@pytest.mark.parametrize(
    "filled", [{"Floor": "2"}, {"Room": "Ash"}, {"Room": ["Oak"]}, {"Seats": "4" * 3001}]
)
def test_what_nobody_could_enter_cannot_be_sent(filled):
    with pytest.raises(ValueError, match=r"field|menu"):
        sent(filled)


@pytest.mark.parametrize(
    "block",
    [
        SEATS,
        ROOM | {"block_id": "x" * 256},
        ROOM | {"label": plain("")},
        ROOM | {"label": {"type": "mrkdwn", "text": "Room"}},
        ROOM | {"hint": plain("x" * 2001)},
        field("A", "plain_text_input", max_length=3001),
        field("A", "plain_text_input", initial_value=4),
        field("A", "plain_text_input", placeholder=plain("x" * 151)),
        field("A", "static_select", options=[]),
        field("A", "static_select", options=[option(str(n)) for n in range(101)]),
        field("A", "static_select", options=[option("x" * 76)]),
        field("A", "static_select", options=[option("x", "x" * 151)]),
        field("A", "static_select", options=[OAK, OAK]),
        field("A", "static_select", options=[OAK], initial_option=ELM),
        field("A", "multi_static_select", options=[OAK], initial_options=[]),
        field("A", "multi_static_select", options=[OAK], initial_option=OAK),
    ],
)
def test_a_field_past_slacks_limits_is_refused(block):
    assert post(SEATS, block)["error"] == "invalid_blocks"
