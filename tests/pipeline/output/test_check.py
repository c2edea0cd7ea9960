"""Polishing and conversion are checked, not trusted."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.pipeline import output
from lucy.pipeline.output import convert, phrases, polish, render
from lucy.pipeline.output.document import ATOM, STRIKE
from lucy.pipeline.output.rules import Rule
from lucy.pipeline.output.survival import survives

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

REPLY = (
    "Great question! I did not run `make` on /srv/app/x.py for Ana, as ws_88 lost -4.5% (500) "
    "in 3 — 5 days, ~~twice~~ with 20 MB. Then cd .. and see https://e.com/a. Hope this helps!"
)
FACTS = (
    *("Ana", "not", "failed", "-4", "−12%", "$1,200.50", "3–5", "— 7", "/var/task/a.py", "ws_88"),
    *("OPS-20417", "read_file", "https://e.com/a?b=1", "`rm -rf x`", "<@U1>", "東京", "≥"),
)
HABITS = (
    *("Great question!", "Sure!", "Moreover,", "It's worth noting that", "a pivotal", "we utilize"),
    *("I wasn't able to", "Hope this helps!", "done — it", "**so**", "Sorry for the delay."),
)
replies = st.lists(st.sampled_from(FACTS + HABITS), min_size=1, max_size=10)


def planted(pattern, fix):
    return Rule("planted", "", pattern, fix)


@pytest.mark.parametrize(
    ("pattern", "fix"),
    [
        ("not ", ""),
        ("as ", "as not "),
        ("Ana", "Bo"),
        ("/srv/app/", ""),
        ("ws_88", "Ws_88"),
        ("-4", "4"),
        (r"4\.5", "45"),
        ("%", ""),
        (r"\(500\)", "500"),
        (" — ", ", "),
        ("MB", "Mb"),
        (r" \.\.", ""),
        (ATOM, ""),
        (f"({STRIKE.opener})(twice)({STRIKE.closer})", r"\2\1\3"),
        (r"(\w+) (lost)", r"\2 \1"),
        (r"I did .*", ""),
    ],
)
def test_a_rule_that_changes_a_fact_is_caught_and_the_reply_goes_unpolished(
    monkeypatch, pattern, fix
):
    assert not polish(REPLY).has_fallen_back
    monkeypatch.setattr(output, "RULES", (*output.RULES, planted(pattern, fix)))

    polished = polish(REPLY)

    assert polished.has_fallen_back
    assert polished.mrkdwn == convert(REPLY)


def test_a_listed_phrase_takes_no_other_word_with_it(monkeypatch):
    monkeypatch.setattr(output, "RULES", (planted(r"Great question, \w+! ", ""),))

    assert polish("Great question, Maya! It is 4.").has_fallen_back


def test_a_reply_that_falls_back_is_still_masked_and_rid_of_hidden_markup(monkeypatch):
    monkeypatch.setattr(output, "RULES", (planted("is", ""),))

    assert polish("<think>hm</think>**It** is tulip-tree", ["tulip-tree"]).mrkdwn == (
        "*It* is [redacted]"
    )


@seeded
@given(replies, st.sampled_from(["Now {}", "- Now {}", "## Now {}", "> Now {}"]))
def test_the_real_rules_pass_the_check_and_keep_each_fact_in_order(pieces, setting):
    polished = polish(setting.format(" ".join(pieces)))

    facts = (re.escape(piece) for piece in pieces if piece in FACTS)
    assert not polished.has_fallen_back
    assert re.search(".*".join(facts), polished.mrkdwn, re.IGNORECASE)


@seeded
@given(replies, st.integers(0, 200), st.integers(1, 12), st.sampled_from(["", " ", "x", "9"]))
def test_whatever_a_rule_cuts_each_fact_reaches_the_reader_in_order(pieces, at, length, put):
    def vandalise(match):
        start = at % len(match[0])
        return match[0][:start] + put + match[0][start + length :]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(output, "RULES", (*output.RULES, planted(".+", vandalise)))
        mrkdwn = polish("Now " + " ".join(pieces)).mrkdwn

    facts = (re.escape(piece) for piece in pieces if piece in FACTS)
    assert re.search(".*".join(facts), mrkdwn, re.IGNORECASE)


@pytest.mark.parametrize("wildcard", [".*", r"\w+", "[a-z]", "a+", "a{1,9}"])
def test_the_closed_lists_have_no_way_to_write_a_wildcard(wildcard):
    assert re.fullmatch(phrases.one_of(wildcard), wildcard)
    assert not re.fullmatch(phrases.one_of(wildcard), "a")


@pytest.mark.parametrize(
    ("markdown", "lossy"),
    [
        ("```DELETE FROM t\nWHERE x\n```", "```\nWHERE x\n```"),
        ("```SELECT\nid\n```", "```\nid\n```"),
        ("1011<sub>2</sub>", "10112"),
        ("5*8*2", "582"),
        ("a_b_c", "abc"),
        ("down -5 today", "down 5 today"),
        ("| A | Quota |\n|-|-|\n| 1 | |", "• A: *1*"),
        ("| A |\n|-|\n| 1 | 2 |", "• A: *1*"),
        ("<!subteam^S04> has it", "the group has it"),
        ("[a](https://e.com/x)", "a"),
        ("[a][1]\n\n[1]: https://e.com/x", "a"),
        ("one two", "two one"),
    ],
)
def test_a_conversion_that_loses_something_is_caught(markdown, lossy):
    assert survives(markdown, convert(markdown))
    assert not survives(markdown, lossy)


def test_a_reply_that_conversion_would_damage_goes_out_as_written(monkeypatch):
    monkeypatch.setattr(output, "render", lambda *given: render(*given).replace("40", "4"))

    polished = polish("**It** is 40, <@U1>")

    assert (polished.mrkdwn, polished.has_fallen_back) == ("**It** is 40, <@U1>", True)
