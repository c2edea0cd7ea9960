import pytest

from lucy.text.clauses import split_clauses


@pytest.mark.parametrize(
    "message", ["What's up?", "WHAT’S  UP??", "*whats* _up_？", "what is up ?"]
)
def test_case_quotes_emphasis_and_spacing_make_no_difference(message):
    assert split_clauses(message) == ["what is up?"]


@pytest.mark.parametrize("decoration", [":tada:", ":+1::skin-tone-3:", "🎉", "👍🏽", "❤️", ":-)"])
def test_emoji_are_dropped(decoration):
    assert split_clauses(f"thanks {decoration}") == ["thanks"]


def test_a_wave_is_a_hello():
    assert split_clauses(":wave:") == split_clauses("👋") == ["hi"]


def test_punctuation_and_new_lines_end_clauses():
    assert split_clauses("Wait... ready? No - stop\nplease.") == [
        "wait",
        "ready?",
        "no",
        "stop",
        "please",
    ]


def test_punctuation_inside_a_word_ends_nothing():
    assert split_clauses("fix test_app.py before the 1:1") == ["fix test_app.py before the 1:1"]


def test_slacks_escapes_are_undone_once():
    assert split_clauses("R&amp;D &gt; 3 &amp;lt") == ["r&d > 3 &lt"]


def test_mentions_and_other_scripts_stay():
    assert split_clauses("Hi <@U1> 你好") == ["hi <@u1> 你好"]
