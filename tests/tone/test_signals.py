import pytest

from lucy.tone.register import register_of
from lucy.tone.signals import Signal, detect_signal
from lucy.tone.styles import Directive, read_directive
from lucy.tone.voice import asks_for_voice


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        ("It works!!!", "celebrating"),
        ("this is broken!!!", "frustrated"),
        ("I’m really scared about the reorg", "distressed"),
        ("I'm not okay", "distressed"),
        ("I can't think straight lol", "distressed"),
        ("the demo starts in 10 minutes", "urgent"),
        ("I don't follow", "confused"),
        ("nice try :joy:", "playful"),
        ("the meeting moved!!!", "neutral"),
        ("I'm not frustrated, just curious", "neutral"),
        ("this isn't urgent", "neutral"),
        ("kill the process and abort the panic handler", "neutral"),
        ("what is this?\n```\nFATAL: this is ridiculous, hurry\n```", "neutral"),
        ("2030-01-02 10:00:01 emergency shutdown, wtf", "neutral"),
        ('she wrote "I am so overwhelmed", draft a reply', "neutral"),
        ("&gt; this is unacceptable\nhow should we answer?", "neutral"),
        ("list the frustrated customers", "neutral"),
        ("users are confused by the new page", "neutral"),
        ("I'm down for lunch", "neutral"),
        ("feeling really down lately", "distressed"),
        ("the event got fired twice", "neutral"),
        ("set the priority to urgent", "neutral"),
        ("we hit the rate limit", "neutral"),
        ("ha llegado la factura?", "neutral"),
    ],
)
def test_words_make_a_signal_and_punctuation_quotes_and_logs_do_not(text, signal):
    assert detect_signal(text).name == signal


def test_punctuation_only_amplifies():
    assert [detect_signal(text) for text in ("yay", "yay!!!", "ok!!!")] == [
        Signal("celebrating"),
        Signal("celebrating", is_strong=True),
        Signal(),
    ]


@pytest.mark.parametrize(
    ("text", "directive"),
    [
        ("!blunt review this", Directive("unfiltered", False, "review this")),
        ("/Blunt: review this", Directive("unfiltered", False, "review this")),
        ("/style brief", Directive("terse", True, "")),
        ("!style loud", Directive("", True, "")),
        ("!important note", None),
        ("/reset/password is a 404", None),
        ("/style.css is missing", None),
        ("be !blunt", None),
    ],
)
def test_a_directive_opens_the_message(text, directive):
    assert read_directive(text) == directive


@pytest.mark.parametrize(
    ("text", "register"),
    [
        ("eta?", ("short",)),
        ("word " * 100, ("long",)),
        ("idk, is it gonna rain on the offsite!!", ("casual", "energetic")),
        ("```x = 1```", ()),
        ("Please list the tickets that were opened this week.", ()),
    ],
)
def test_the_register_is_described_only_when_there_is_one(text, register):
    assert register_of(text) == register


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("!voice sum it up", True),
        ("read that out loud", True),
        ("sum it up as a voice note please", True),
        ("don't read it aloud", False),
        ("what is wrong with audio in calls?", False),
    ],
)
def test_audio_is_only_for_those_who_ask(text, is_asked):
    assert asks_for_voice(text) == is_asked
