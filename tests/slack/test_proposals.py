import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lucy.pipeline.fields import visible
from lucy.slack.blocks import section
from lucy.slack.proposals import Proposal
from world.cards import fields_on

PIECES = ["*", "_", "~", "`", "```", "<", ">", "&", "&amp;", "\n", " ", ":x:", "a", "é", "\u202e"]
PIECES += ["<!here>", "\n*Amount:* 5", "word " * 300, "&" * 600, "`" * 450]


def card(arguments, **names):
    return {"blocks": list(map(section, Proposal("send a thing", arguments, names).sections))}


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_any_text_reads_back_whole_as_one_field_and_does_nothing(text):
    assume(not Proposal("", {"text": text, "after": "end"}).is_attached)
    shown = card({"text": text, "after": "end"})
    assert fields_on(shown) == {"Text": visible(text), "After": "end"}
    for block in shown["blocks"]:
        assert len(block["text"]["text"]) <= 3_000
        assert not re.search("[<\u202e]", block["text"]["text"])


def test_nested_values_get_a_label_each():
    arguments = {"dueDate": None, "to": ["a", "b"], "line_items": [{"unit_price": 1.5}], "cc": []}
    assert fields_on(card(arguments)) == {
        "Due date": "null",
        "To 1": "a",
        "To 2": "b",
        "Line items › Unit price": "1.5",
        "Cc": "[]",
    }


def test_a_letter_reads_as_a_letter():
    [text] = Proposal("send an email", {"text": "Dear Bo,\n\nIt shipped."}).sections
    assert text == "*Send an email*\n*Text:*\n> Dear Bo,\n> \n> It shipped."


@pytest.mark.parametrize(
    "hidden",
    ["\u202e", "\u200b", "\U000e0041", "\U000e0100", "\ufe01", "\r", "\u034f", "\u3164", "\ufe0f"],
)
def test_a_character_that_would_not_show_is_spelt_out(hidden):
    assert fields_on(card({"key": f"a{hidden}b"})) == {"Key": f"a⟨U+{ord(hidden):04X}⟩b"}


def test_a_key_cannot_imitate_a_field():
    assert fields_on(card({"x:* 1\n*Amount": "5"})) == {}


def test_in_a_file_no_line_of_a_value_passes_for_a_field():
    whole = Proposal("pay a bill", {"note": "thanks\nAmount: 5", "amount": 500}).whole
    assert whole == "Pay a bill\n\nNote: thanks\n    Amount: 5\nAmount: 500\n"
