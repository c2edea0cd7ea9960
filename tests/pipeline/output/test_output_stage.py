import asyncio
import re

import pytest

from lucy.pipeline.output import NO_ANSWER, convert, polish, process_output, process_output_sync
from lucy.pipeline.output.parse import MAX_LENGTH
from lucy.pipeline.output.rules import Change

SECRET = "plum_orchard_at_dawn"


@pytest.mark.parametrize("reply", [None, "", " \n", "---", "<think>hm", "Hope this helps!"])
def test_she_says_so_when_nothing_is_left_of_a_reply(reply):
    assert process_output_sync(reply) == NO_ANSWER


def test_the_async_twin_gives_the_same_text():
    assert asyncio.run(process_output(f"**Key** {SECRET}", [SECRET])) == "*Key* [redacted]"


def test_the_result_names_each_change_and_adds_up_the_tells():
    polished = polish("Moreover, I wasn't able to delve into it. Hope this helps!")

    assert polished.mrkdwn == "I couldn't dig into it."
    assert polished.changes == (
        Change("unable-then", "I wasn't able to", "I couldn't"),
        Change("hope-this-helps", "Hope this helps!", ""),
        Change("transition", "Moreover, ", ""),
        Change("delve", "delve", "dig"),
    )
    assert polished.score == 3 + 2 + 2


def test_a_tell_with_no_safe_fix_is_scored_and_left():
    polished = polish("It's not just a bug, it's an outage.")

    assert (polished.changes, polished.score) == ((), 2)


def test_a_tell_in_a_quotation_or_in_code_is_not_hers():
    assert polish('He wrote "Moreover, it is pivotal" in `a — b`.\n> Hope this helps!').score == 0


@pytest.mark.parametrize(
    "spelling",
    [
        SECRET,
        r"plum\_orchard\_at\_dawn",
        "plum_orch&#97;rd_at_dawn",
        "plum_<think>x</think>orchard_at_dawn",
    ],
)
def test_a_secret_reaches_neither_the_text_nor_the_changes(spelling):
    polished = polish(f"The phrase — {spelling} — works.", [SECRET])

    assert "[redacted]" in polished.mrkdwn
    assert "orchard" not in repr(polished)


@pytest.mark.parametrize(
    "excess",
    [
        "a" * MAX_LENGTH,
        "> " * 30 + "deep",
        "- " * 12 + "deep",
        "**a " * 30 + "b** " * 30,
        "|" + "h" * 5000 + "|\n|-|\n" + "|1|\n" * 300,
        "[a]" * 300 + "\n\n[a]: https://example.com/" + "x" * 5000,
    ],
    ids=["length", "quotes", "lists", "emphasis", "table", "references"],
)
def test_past_a_limit_the_text_is_sent_escaped_and_masked_but_whole(excess):
    mrkdwn = process_output_sync(f"<think>x</think>**Hi** <!here> {SECRET}\n\n{excess}", [SECRET])

    assert mrkdwn == "**Hi** &lt;!here&gt; [redacted]\n\n" + excess.strip().replace(">", "&gt;")


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("Great question! It's **pivotal** — truly.", "Great question! It's *pivotal* — truly."),
        ("<think>hm</think> I used search_web", "&lt;think&gt;hm&lt;/think&gt; I used search_web"),
        ("pw: hunter22 in /opt/python/lucy/a.py", "pw: hunter22 in /opt/python/lucy/a.py"),
        ("<@U1> see [it](https://e.com) in <#C1>", "<@U1> see <https://e.com|it> in <#C1>"),
        ("<https://e.com?a=1&amp;b=2|doc>", "<https://e.com?a=1&amp;b=2|doc>"),
        ("<!here> <!subteam^S1> `<!channel>`", "@here @S1 `&lt;!channel&gt;`"),
        (
            "> " * 30 + "<@U1> <!here> <https://e.com>",
            "&gt; " * 30 + "<@U1> &lt;!here&gt; <https://e.com>",
        ),
        ("---", "---"),
        ("", ""),
    ],
)
def test_converting_changes_the_markup_and_nothing_else(markdown, mrkdwn):
    assert convert(markdown) == mrkdwn


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("```SELECT\n  id\n```", "```\nSELECT\n  id\n```"),
        ("```SQL\nSELECT 1\n```", "```\nSELECT 1\n```"),
        ("```bash deploy.sh\n```", "```\nbash deploy.sh\n```"),
        ("x<sub>i+1</sub>, 2<sup>n</sup>, 10<sup>3</sup>4", "x_(i+1), 2^n, 10^(3)4"),
        (
            "Run:\n<pre><code>if a &lt; b:\n  go()\n</code></pre>",
            "Run:\n```\nif a &lt; b:\n  go()\n```",
        ),
        ("See [it][a].\n\n[a]: docs/a.md", "See it (docs/a.md)."),
        ("**Type** `<https://e.com|it>`", "*Type* `&lt;https://e.com|it&gt;`"),
        ("<b>12</b>5", "*12* 5"),
        ("- old line\n+ new line", "- old line\n+ new line"),
        ("+3% in Italy\n- 5% in Spain", "+3% in Italy\n- 5% in Spain"),
        ("| A | B |\n|-|-|\n| 1 |\n| 2 |", "• A: *1* · B: (blank)\n• A: *2*"),
    ],
)
def test_what_looks_like_markup_and_may_be_content_is_kept(markdown, mrkdwn):
    assert process_output_sync(markdown) == mrkdwn


@pytest.mark.parametrize(
    "text",
    [
        "It takes ten — twelve days, or USD 1.2 million — USD 1.5 million.",
        "Open Monday — Friday.",
        "Profit is revenue – costs.",
        "The change was — 12%.",
    ],
)
def test_a_dash_that_may_mean_something_stays(text):
    assert process_output_sync(text) == text


def test_a_list_at_the_deepest_level_allowed_keeps_every_item():
    markdown = "\n".join("  " * depth + f"- item{depth}" for depth in range(8))

    assert len(re.findall(r"[•◦▪] item\d", process_output_sync(markdown))) == 8
