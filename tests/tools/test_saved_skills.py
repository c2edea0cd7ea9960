import json

import pytest

from lucy.pipeline.prompt import library
from world.model import use

OURS = {
    "name": "release-notes",
    "description": "Our own format",
    "steps": "Group the changes by squad.",
}


def save(office, place=None, by=None, **changes):
    office.model.script = use("save_skill", OURS | changes)
    card = office.card(office.ask("save that as a skill", place, by=by))
    office.click(card, "Approve", by)
    office.work()
    return json.dumps(card)


def load(office, name, place=None, by=None):
    office.model.script = use("load_skill", {"name": name})
    office.ask("see to it", place, by=by)
    return office.model.asked[-1].results[-1]


def built_in():
    return library().skills["release-notes"].body


def test_a_saved_skill_is_read_in_place_of_the_built_in_one_of_its_name(office):
    assert "the built-in skill" in save(office)
    text = load(office, "release-notes", by=office.bob)
    assert OURS["steps"] in text
    assert built_in() not in text


def test_a_skill_saved_in_a_dm_displaces_nothing_elsewhere(office):
    save(office, office.dm)
    assert built_in() in load(office, "release-notes")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("company", "operator"), ("Team", "operator"), ("0123456789ab", "id"), ("???", "no words")],
)
def test_a_name_that_would_be_refused_gets_no_card(office, name, cause):
    office.model.script = use("save_skill", OURS | {"name": name})
    root = office.ask("save that as a skill")
    assert not office.cards(root)
    assert cause in office.model.asked[-1].results[-1]
