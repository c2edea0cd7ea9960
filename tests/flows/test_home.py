import itertools
import json
from urllib.parse import urlencode

import pytest

from lucy.access import Audience
from lucy.local.slack import TEAM, events
from lucy.store import todos, trends
from lucy.store.todos import Todo
from world.model import calls, in_turn

MOMENTS = (f"{second}.000001" for second in itertools.count(1_900_000_000))


def visit(office, by=None):
    event = {"type": "app_home_opened", "tab": "home", "user": (by or office.ann).id}
    return shown(office, events.envelope(event | {"event_ts": next(MOMENTS)}))


def shown(office, request):
    assert office.deliver(request) == 200
    office.work()
    return office.calls("views.publish")[-1]["view"]["blocks"]


def choose(office, blocks, about, label, by=None):
    [control] = [b["accessory"] for b in blocks if about in b["text"]["text"]]
    [option] = [o for o in control.get("options", [control]) if o["text"]["text"] == label]
    picked = {"selected_option": option} if "options" in control else {"value": option["value"]}
    action = {"action_id": control["action_id"], "action_ts": next(MOMENTS), **picked}
    who = {"team": {"id": TEAM}, "user": {"id": (by or office.ann).id}}
    payload = {"type": "block_actions", "view": {"type": "home"}, "actions": [action], **who}
    return shown(office, urlencode({"payload": json.dumps(payload)}))


@pytest.fixture
def page(office):
    saved = calls(
        ("remember", {"text": "I like <!channel> oolong"}),
        ("add_todo", {"text": "send the report"}),
        ("set_reminder", {"text": "stretch", "every_minutes": 60}),
        cost=0.25,
    )
    office.model.script = in_turn(saved, "Done.")
    office.ask(place=office.dm)
    return visit(office)


def test_it_shows_ones_own_things_as_text_and_nobody_elses(office, page):
    for words in ("oolong", "send the report", "stretch", "$0.25 of your $10.00"):
        assert words in str(page)
        assert words not in str(visit(office, office.bob))
    assert {block["text"]["type"] for block in page} == {"plain_text"}


@pytest.mark.parametrize(
    ("about", "label"),
    [("oolong", "Forget"), ("report", "Done"), ("report", "Drop"), ("stretch", "Delete")],
)
def test_each_can_be_removed_by_its_owner_alone(office, page, about, label):
    choose(office, page, about, label, by=office.bob)
    assert about in str(visit(office))
    assert about not in str(choose(office, page, about, label))


def test_a_schedule_can_be_paused_and_resumed(office, page):
    paused = choose(office, page, "stretch", "Pause")
    assert "paused" in str(paused)
    assert "next on" in str(choose(office, paused, "stretch", "Resume"))


def test_style_and_trends_can_be_set(office, page):
    [style] = [b for b in choose(office, page, "style", "terse") if "style" in b["text"]["text"]]
    assert style["accessory"]["initial_option"]["value"] == "style terse"
    choose(office, page, "mood", "on")
    assert trends.is_on(office.table, office.ann.id)


def test_a_long_list_is_paged(office):
    mine = Audience("dm", office.dm.id, office.ann.id)
    for number in range(30):
        todos.save(office.table, Todo(f"t{number}", "commitment", f"job {number}.", mine, number))
    first = visit(office)
    assert "job 29." not in str(first)
    assert "job 29." in str(choose(office, first, "Page 1 of 2", "Next"))
