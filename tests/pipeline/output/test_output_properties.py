"""What holds for any reply. The examples are the same on every run."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.pipeline.mrkdwn import escape, guard, inert, split
from lucy.pipeline.output import process_output_sync
from lucy.pipeline.secrets import mask

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def jumble(*fragments, size=25):
    return st.lists(st.sampled_from(fragments), max_size=size).map("".join)


MARKUP = (
    *"*_~`[]()<>|\\&!#@-—\"' \n\t",
    *("**", "~~", "```", "\n\n", "\n- ", "\n1. ", "\n> ", "\n|-|-|\n", "](", "![", "\n[a]: "),
    *("<!", "channel", "<!here>", "<!subteam^S1>", "&lt;", "&#60;", "&#33;", "\u200b", "\ufdd0"),
    *("<think>", "</think>", "<b>", "</b>", "<br>", "<@U1>", "https://e.com/", "<https://e.com|"),
    *("a", "7", "Moreover, ", "Sure! ", " a pivotal ", " I used search_web", "/opt/python/lucy"),
    *("password=", "token: ", "x9Kq2LmZ7vB4nR8t", "://u:", "[redacted]"),
    *(",", "pw", "kind: Secret\n", "data:\n  a: "),
)
anything = jumble(*MARKUP) | st.text(max_size=40)
chatter = jumble(
    *("Great question! ", "Moreover, ", "it is pivotal ", "done — ", "Hope this helps! "),
    *("I wasn't able to ", "**bold** ", "It's worth noting that ", "we can leverage ", "Fine. "),
    size=4,
)
settings_for_prose = st.sampled_from(
    ["{}", "- {}", "1. a\n   - {}", "> {}", "## {}", "| A | B |\n|-|-|\n| x | {} |"]
)
code = jumble(
    *'*_~[]()<>&\\#—"a7 ', "Moreover, ", "/workspace/a", "<think>", "<!here>", "&lt;", "pivotal"
).map(lambda text: f"x{text}x")
urls = jumble(*"*_~/&=#%-.a7é'", "__x__", "&copy=", "(a)", "/workspace/", "pivotal", size=10).map(
    lambda path: "https://example.com/" + re.sub(r"([*~])\1+", r"\1", path) + "z"
)
numbers = st.from_regex(r"[$−]?[0-9]{1,4}([,.:*–/-][0-9]{1,3}){0,2}%?", fullmatch=True)


@seeded
@given(anything)
def test_any_text_gives_a_reply_that_pings_no_crowd(text):
    mrkdwn = process_output_sync(text)

    assert mrkdwn.strip()
    assert "<!" not in mrkdwn.replace("\u200b", "")
    assert not re.search("[\ufdd0-\ufdef]", mrkdwn)


@seeded
@given(settings_for_prose, chatter, code, chatter)
def test_inline_code_survives(setting, before, text, after):
    mrkdwn = process_output_sync(setting.format(f"{before}`{text}` {after}"))

    assert f"`{escape(text)}`" in mrkdwn


@seeded
@given(chatter, st.lists(code | st.sampled_from(["", "\tx", "  x"]), max_size=4), chatter)
def test_a_code_block_survives(before, lines, after):
    block = "\n".join(["x", *lines, "x"])

    mrkdwn = process_output_sync(f"{before}\n```sh\n{block}\n```\n{after}")

    assert f"```\n{escape(block)}\n```" in mrkdwn


@seeded
@given(settings_for_prose, chatter, urls, st.sampled_from(["{}", "<{}>", "[it]({})"]), chatter)
def test_a_url_survives(setting, before, url, written, after):
    mrkdwn = process_output_sync(setting.format(f"{before}{written.format(url)} {after}"))

    assert escape(url) in mrkdwn


@seeded
@given(settings_for_prose, st.lists(st.tuples(chatter, numbers), min_size=1, max_size=3))
def test_numbers_survive_in_order(setting, pieces):
    sentence = "Now " + "".join(f"{words}{number} " for words, number in pieces)

    mrkdwn = process_output_sync(setting.format(sentence))

    assert re.search(".*".join(re.escape(number) for _, number in pieces), mrkdwn)


@seeded
@given(anything)
def test_guarding_or_masking_twice_changes_nothing(text):
    guarded, masked = guard(text, ["redact"]), mask(text, ["redact"])

    assert "<!" not in guarded.replace("\u200b", "")
    assert guard(guarded, ["redact"]) == guarded
    assert mask(masked, ["redact"]) == masked


@seeded
@given(anything)
def test_inert_text_reads_the_same_and_holds_no_markup_or_address(text):
    assert inert(text).replace("\u200b", "") == escape(text).replace("\u200b", "")
    assert not re.search(r"[<>]|://|@\w", inert(text))


WHOLE = ("<https://e.com/a|the doc>", "<@U012345>", "&amp;", "`a b c`")
mrkdwn_texts = jumble(
    *WHOLE, " ", "\n", "\n\n", "word", "y" * 45, "\n```\nx\n\n  z &lt; 1\n" + "w" * 50 + "\n```\n"
)


@seeded
@given(mrkdwn_texts.map(lambda text: text.replace("c``a", "c` `a")), st.integers(40, 120))
def test_splitting_cuts_no_markup_and_leaves_no_fence_open(text, limit):
    parts = split(text, limit)

    assert all(part.count("```") % 2 == 0 for part in parts)
    for whole in WHOLE:
        assert sum(part.count(whole) for part in parts) == text.count(whole)


@seeded
@given(mrkdwn_texts | jumble(*MARKUP, size=60), st.integers(20, 120))
def test_splitting_keeps_to_the_limit_and_loses_nothing(text, limit):
    parts = split(text, limit)

    assert all(part.strip() and len(part) <= limit for part in parts)
    assert re.sub(r"[\s`]", "", "".join(parts)) == re.sub(r"[\s`]", "", text)
