import subprocess
import sys

import pytest

from lucy.pipeline.mrkdwn import escape, guard, inert, split


def test_only_slacks_three_characters_are_escaped():
    assert escape('a < b & "c" > *d*') == 'a &lt; b &amp; "c" &gt; *d*'


@pytest.mark.parametrize("live", ["<@U1>", "@here", "https://e.com", "example.com"])
def test_inert_text_neither_pings_nor_links(live):
    assert live not in inert(f"see {live} now")


def test_inert_text_keeps_sentences_and_numbers_as_they_are():
    assert inert("Pay 4.20 by 9:15. Thanks.") == "Pay 4.20 by 9:15. Thanks."


@pytest.mark.parametrize("ping", ["<!channel>", "<!here|here>", "<!subteam^S1|@ops>", "<@S01AB>"])
def test_the_guard_defuses_a_crowd_ping(ping):
    assert guard(f"hi {ping}") == f"hi {escape(ping)}"


def test_the_guard_keeps_people_channels_links_and_dates():
    text = "<@U1> <#C1> <https://e.com?a=1&amp;b=2|x> <!date^1700000000^{date}|Nov 14>"

    assert guard(text) == text


def test_the_guard_masks_a_secret_and_leaves_its_link_whole():
    assert guard("<https://e.com?k=a&amp;b-c-d|x>", ["a&b-c-d"]) == "<https://e.com?k=[redacted]|x>"


def test_a_short_text_is_one_message_and_a_blank_one_is_none():
    assert split("hello") == ["hello"]
    assert split(" \n") == []


def test_a_cut_falls_between_paragraphs_where_it_can():
    assert split("One two three.\n\nFour five.\nSix seven.", 30) == [
        "One two three.",
        "Four five.\nSix seven.",
    ]


def test_a_list_item_stays_with_what_is_nested_under_it():
    assert split("• apples, red\n• pears\n    ◦ green\n    ◦ ripe", 35) == [
        "• apples, red",
        "• pears\n    ◦ green\n    ◦ ripe",
    ]


def test_a_code_block_that_fits_one_message_is_not_cut():
    block = "```\n" + "line\n" * 10 + "```"

    assert split(f"Run this:\n{block}", 60) == ["Run this:", block]


def test_a_long_code_block_is_closed_and_reopened_with_its_spacing_intact():
    code = "\n".join(f"    step({n})\n" for n in range(20)) + "end"

    parts = split(f"```\n{code}\n```", 60)

    assert all(part.startswith("```\n") and part.endswith("\n```") for part in parts)
    assert "\n".join(part[4:-4] for part in parts) == code


def test_a_limit_with_no_room_for_fences_is_refused():
    with pytest.raises(ValueError, match="at least"):
        split("text", 5)


def test_triage_can_import_it_without_the_markdown_parser():
    check = "import sys, lucy.pipeline.mrkdwn; print('markdown_it' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"
