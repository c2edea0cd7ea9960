import json
import re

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


def asked(office, text, place=None, by=None):
    office.model.script = lambda _: "Noted."
    office.ask(text, place, by=by)
    return office.model.asked[-1]


@pytest.mark.parametrize(
    "saved", [{}, {"name": "squad-news", "description": "Write the release notes our way"}]
)
@pytest.mark.parametrize("asker", ["ann", "bob"])
def test_a_request_that_both_match_is_pointed_to_the_saved_skill(office, saved, asker):
    save(office, **saved)
    by = getattr(office, asker)
    shown = asked(office, "write the release notes for v2", by=by)
    assert built_in() not in shown.text()
    assert "squad" not in shown.instructions
    [name] = re.findall(r"`name` (\w{12})", shown.instructions)
    assert OURS["steps"] in load(office, name, by=by)


def test_the_built_in_skill_stays_unless_a_visible_one_does_its_job(office):
    save(office, office.dm)
    save(office, name="zebra-report", description="Write the weekly zebra report")
    assert built_in() in asked(office, "write the release notes and the zebra report").text()
