import pytest

from lucy.pipeline.phrasebook import Phrasebook

FAREWELL = Phrasebook(phrases=("bye", "see you"), asides=("thanks",))


@pytest.mark.parametrize(
    "clauses", [["bye"], ["bye?"], ["thanks", "bye"], ["ok thanks bye see you lucy"]]
)
def test_phrases_may_run_together_with_asides_and_filler(clauses):
    assert FAREWELL.covers(clauses)


@pytest.mark.parametrize("clauses", [[], ["thanks"], ["ok lucy", "thanks"]])
def test_asides_and_filler_say_nothing_alone(clauses):
    assert not FAREWELL.covers(clauses)


@pytest.mark.parametrize("clauses", [["say bye"], ["bye", "send it"], ["byelaws"]])
def test_anything_else_in_the_message_spoils_the_match(clauses):
    assert not FAREWELL.covers(clauses)
