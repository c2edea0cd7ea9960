import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucy.cli.terminal.mrkdwn import render

NAMES = {"U1": "Ada"}.get


@pytest.mark.parametrize(
    ("mrkdwn", "shown"),
    [
        ("a &lt; b &amp;&amp; c &amp;lt;", "a < b && c &lt;"),
        ("snake_case_name and 2*3*4 and a * b * c", "snake_case_name and 2*3*4 and a * b * c"),
        ("call __init__ with **kwargs", "call __init__ with **kwargs"),
        ("run `rm *.o _x_ :tada:`", "run rm *.o _x_ :tada:"),
        ("Try:\n```\nif a &lt; b:\n\t*p* = 1\n```\nDone", "Try:\nif a < b:\n\t*p* = 1\nDone"),
        ("<https://x.test/a_b_?q=1&amp;r|the docs>", "the docs (https://x.test/a_b_?q=1&r)"),
        ("<@U1> and <@U2> in <#C1|general>", "@Ada and @U2 in #general"),
        ("&gt; quoted", "▎ quoted"),
        ("at 10:100:20 :tada: :unheard_of:", "at 10:100:20 🎉 :unheard_of:"),
        ("[bold]not markup[/bold]", "[bold]not markup[/bold]"),
    ],
)
def test_it_reads_as_it_would_in_slack(mrkdwn, shown):
    assert render(mrkdwn, NAMES).plain == shown


def test_styles_nest():
    text = render("*bold _both_ `a*b`* ~gone~", NAMES)
    styled = {(text.plain[span.start : span.end], span.style) for span in text.spans if span.style}
    assert styled == {
        ("bold both a*b", "bold"),
        ("both", "italic"),
        ("a*b", "cyan"),
        ("gone", "strike"),
    }


@given(st.text("\x1b\x07\x08\x9b\r\u202e\n`*_<>|@&;[]a "))
def test_no_reply_can_command_the_terminal(reply):
    assert set(render(reply, NAMES).plain).isdisjoint("\x1b\x07\x08\x9b\r\u202e")
