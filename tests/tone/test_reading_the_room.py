"""Whole conversations, and what the model was shown in them."""

import json
from itertools import pairwise

import pytest
from werkzeug.wrappers import Response

from lucy.agent.choose_tone import choose_tone, read_person
from lucy.conversation import Words
from lucy.flows.refresh import tag_conversations
from lucy.local.serving import LoopbackServer, json_response
from lucy.pipeline.prompt import prompt_file
from lucy.store import trends
from lucy.store.table import DAY
from lucy.tone.signals import Signal
from lucy.tone.styles import STYLES
from world.admin import slash
from world.model import Answer, calls, in_turn, use
from world.tracker import delete

PLAIN = "please list the tickets that were opened this week"
SLUMP = json.dumps(
    {"valence": "negative", "energy": "low", "states": ["stretched_thin", "a quote"]}
)


def shown(office, text=PLAIN, place=None, by=None):
    """The note that came with a request."""
    office.ask(text, place or office.dm, by=by)
    return office.model.asked[-1].latest


def style(office, *request, **more):
    note = shown(office, *request, **more)
    return next((name for name in STYLES if prompt_file(f"styles/{name}") in note), "default")


def refresh(office):
    tag_conversations(office.services.budget, office.services.people, office.clock.now() + 100)


def test_a_win_fades_after_two_turns(office):
    said = ("we closed the deal :tada: draft the announcement", PLAIN, PLAIN)
    assert [style(office, text) for text in said] == ["celebratory", "celebratory", "default"]


def test_a_style_fades_with_time_too(office):
    assert style(office, "I don't understand this report") == "teaching"
    office.clock.time += 601
    assert style(office) == "default"


def test_distress_persists_through_a_joke_for_eight_turns(office):
    said = ("I'm completely overwhelmed", "haha anyway, list my tickets", *[PLAIN] * 7)
    assert [style(office, text) for text in said] == ["gentle"] * 8 + ["default"]


def test_a_mood_is_one_persons_and_stays_where_it_showed(office):
    root = office.ask("I'm completely overwhelmed")
    assert style(office, PLAIN, root, by=office.bob) == "default"
    assert style(office, PLAIN, root) == "gentle"
    assert style(office, PLAIN, office.dm) == "default"


def test_a_crash_does_not_spend_a_turn_twice(office):
    assert style(office, "we closed the deal :tada: draft the announcement") == "celebratory"
    office.wire.after("BatchGetItem", lambda: office.wire.after("PutItem", office.wire.kill))
    assert style(office) == "celebratory"


def test_a_choice_holds_for_a_message_a_conversation_or_always_and_never_fades(office):
    root = office.ask()
    assert "now teaching" in slash(office, "style teach")
    assert [style(office, text, root) for text in ("!blunt review this", PLAIN)] == [
        "unfiltered",
        "teaching",
    ]
    asked = len(office.model.asked)
    office.ask("/style terse", root)
    assert len(office.model.asked) == asked
    office.clock.time += 20 * DAY
    assert style(office, "yay, list the tickets", root) == "terse"
    assert style(office, PLAIN, office.channel) == "teaching"
    office.ask("!style reset", root)
    assert style(office, PLAIN, root) == "default"


def test_an_unknown_style_gets_the_list(office):
    assert "`challenge`" in office.replies(office.mention("!style loud"))[0]
    assert "`challenge`" in slash(office, "style loud")


def test_tone_changes_no_prefix_and_a_clear_message_costs_no_call(office):
    root = office.ask()
    for text in ("ugh, list the tickets again", "!blunt list the tickets", "list the tickets lol"):
        office.ask(text, root)
    for earlier, later in pairwise(office.model.asked):
        assert later.messages[: len(earlier.messages)] == earlier.messages
    assert not office.model.asked_utility


def test_an_ambiguous_message_shares_triages_one_call(office):
    office.model.utility = in_turn(json.dumps({"needs": ["capability"], "signal": "frustrated"}))
    assert style(office, "the Henderson thing, third time") == "terse"
    assert len(office.model.asked_utility) == 1


@pytest.mark.parametrize(
    ("said", "repairs"),
    [
        (["no, the other server", "no, I meant staging"], [False, True]),
        (["no, the other server", PLAIN, "no, I meant staging"], [False, False, False]),
        (["you’re not listening"], [True]),
        (["no thanks", "no, that's all"], [False, False]),
    ],
)
def test_a_second_correction_in_a_row_triggers_repair(office, said, repairs):
    root = office.ask()
    assert [prompt_file("tone/repair") in shown(office, text, root) for text in said] == repairs


@pytest.fixture
def lingering(office):
    for text in ("pick a vendor", "choose a venue"):
        office.model.script = use("add_todo", {"text": text, "kind": "decision"})
        office.ask("note that for me")
        office.clock.time += 60
    office.model.script = in_turn("Noted.")
    office.clock.time += 4 * DAY


def raised(office, *request):
    note = shown(office, *request)
    return [item for item in ("vendor", "venue") if item in note]


def test_a_check_in_comes_once_a_day_and_never_returns(office, lingering):
    assert raised(office, PLAIN, office.channel) == []
    assert [raised(office), raised(office)] == [["vendor"], []]
    office.clock.time += DAY
    assert raised(office) == ["venue"]
    office.clock.time += 30 * DAY
    assert raised(office) == []


def test_two_conversations_at_the_same_moment_get_one_check_in(office, lingering):
    both = [
        Words("T", office.dm.id, ts, ts, office.ann.id, 0, PLAIN, is_dm=True)
        for ts in ("1.1", "1.2")
    ]
    known = [
        read_person(office.services, office.table, message, opens_a_dm=True) for message in both
    ]
    rooms = [
        choose_tone(office.services, *each, Signal()) for each in zip(both, known, strict=True)
    ]
    assert ["vendor" in room.note for room in rooms] == [True, False]


def live_through(office, days):
    office.model.utility = in_turn(SLUMP)
    for _ in range(days):
        office.clock.time += DAY
        shown(office)
        refresh(office)


def test_a_slump_shows_only_in_that_persons_dm_and_ages_out(office, capsys, caplog):
    caplog.set_level("INFO", "lucy")
    slash(office, "trends on")
    live_through(office, 1)
    shown(office)
    assert "stretched_thin" not in office.model.asked[-1].text()
    live_through(office, 13)
    shown(office)
    assert (
        "tone mostly negative, energy mostly low; recurring: stretched_thin."
        in office.model.asked[-1].text("user")
    )
    assert slash(office, "trends").count("•") == 14

    shown(office, PLAIN, office.channel)
    assert "stretched_thin" not in office.model.asked[-1].text() + capsys.readouterr().out
    assert caplog.records
    assert "stretched_thin" not in str([vars(each) for each in caplog.records])
    assert {item["pk"]["S"] for item in office.stored() if "stretched_thin" in str(item)} == {
        f"affect#{office.ann.id}"
    }
    office.clock.time += 15 * DAY
    shown(office)
    assert "stretched_thin" not in office.model.asked[-1].text()
    office.clock.time += 14 * DAY
    assert not trends.of(office.table, office.ann.id)


def test_nothing_said_before_opting_in_is_read(office):
    live_through(office, 2)
    slash(office, "trends on")
    refresh(office)
    assert not office.model.asked_utility


@pytest.mark.parametrize(("way", "goes_on"), [("erase", True), ("off", False)])
def test_a_person_can_erase_their_trend_or_turn_it_off(office, way, goes_on):
    slash(office, "trends on")
    live_through(office, 2)
    root = office.ask(PLAIN, office.dm)
    slash(office, f"trends {way}")
    shown(office, PLAIN, root)
    assert "stretched_thin" not in office.model.asked[-1].text() + str(office.stored())
    live_through(office, 1)
    assert bool(trends.of(office.table, office.ann.id)) == goes_on


@pytest.fixture
def speaker(office):
    def answer(request):
        if request.path == "/v2/voices":
            assert request.args["voice_type"] == "non-default"
            return json_response({"voices": server.voices})
        heard.append((request.path, request.headers["xi-api-key"], request.get_json()))
        return Response(b"ID3 audio", server.status)

    heard = []
    with LoopbackServer(answer) as server:
        server.status, server.heard = 200, heard
        office.configure(
            ELEVENLABS_API_KEY="voice-key", ELEVENLABS_API_URL=server.url, ELEVENLABS_VOICE_ID="v1"
        )
        yield server


def test_who_asks_gets_audio_with_the_styles_clamped_deltas(office, speaker):
    office.configure(LUCY_VOICE_STABILITY="0.9")
    office.model.script = in_turn("Take **one** [step](https://a.example/x).")
    office.ask()
    text, audio = office.slack.replies(office.ask("!gentle say it out loud"))
    [(path, key, body)] = speaker.heard
    assert (path, key, body["text"]) == ("/v1/text-to-speech/v1", "voice-key", "Take one step.")
    assert body["voice_settings"] == {
        "stability": 1,
        "style": 0,
        "speed": 0.88,
        "similarity_boost": 0.75,
    }
    assert text["text"].startswith("Take")
    assert office.slack.download(audio["files"][0]["id"]) == b"ID3 audio"


@pytest.mark.parametrize(
    ("voices", "paths"),
    [
        ({"boss": "cloned", "designed": "generated"}, ["/v1/text-to-speech/designed"]),
        ({"boss": "cloned"}, []),
    ],
)
def test_with_no_voice_set_she_takes_the_accounts_first_that_is_no_clone(
    office, speaker, voices, paths
):
    speaker.voices = [{"voice_id": name, "category": kind} for name, kind in voices.items()]
    office.configure(ELEVENLABS_VOICE_ID="")
    office.ask("say it out loud")
    assert [path for path, *_ in speaker.heard] == paths
    assert bool(office.whispers()) != bool(paths)


def test_a_recording_counts_against_the_caps(office, speaker):
    office.model.script = in_turn(Answer("Take one step.", cost=2.998))
    assert office.replies(office.ask("say it out loud")) == ["Take one step."]
    assert not speaker.heard
    assert "text only" in office.whispers()[0][1]


def test_a_failed_recording_never_costs_the_text(office, speaker):
    speaker.status = 500
    assert office.replies(office.ask("say it out loud")) == ["Noted."]
    assert "text only" in office.whispers()[0][1]


@pytest.mark.parametrize(
    ("switch", "text", "note"),
    [
        ("STYLES", "!blunt review this plan for me please", "styles/unfiltered"),
        ("SIGNALS", "I'm completely overwhelmed", "styles/gentle"),
        ("REGISTER", "list tickets", "tone/short"),
        ("REPAIR", "you're not listening", "tone/repair"),
        ("CHECK_INS", PLAIN, "tone/check_in"),
        ("VOICE", "say it out loud", "tone/voice"),
        ("TRENDS", PLAIN, "tone/trend"),
    ],
)
def test_each_behaviour_has_a_switch(office, speaker, switch, text, note, request):
    if switch == "CHECK_INS":
        request.getfixturevalue("lingering")
    if switch == "TRENDS":
        slash(office, "trends on")
        live_through(office, 2)
    for value in ("false", "true"):
        office.configure(**{f"LUCY_{switch}": value})
        shown(office, text)
        assert (prompt_file(note) in office.model.asked[-1].text()) == (value == "true")


@pytest.mark.parametrize(
    ("words", "note"),
    [("you're not listening, keep the ticket", "tone/repair"), ("!blunt why", "styles/unfiltered")],
)
def test_a_message_that_joins_a_task_sets_the_tone_too(office, tracker, words, note):
    office.model.script = in_turn(calls(delete()), "Understood.")
    root = office.ask()
    office.ask(words, root)
    assert prompt_file(note) in office.model.asked[-1].text("user")
