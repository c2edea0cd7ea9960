from datetime import UTC, datetime

import pytest

from lucy.store import todos
from lucy.store.table import DAY
from world.model import use


@pytest.fixture(autouse=True)
def on_a_fixed_day(office):
    office.clock.time = datetime(2030, 7, 1, 12, tzinfo=UTC).timestamp()


def call(office, tool, place=None, by=None, **arguments):
    office.model.script = use(tool, arguments)
    office.ask("about my list", place, by=by)
    return office.model.asked[-1].results[-1]


@pytest.mark.parametrize(
    ("due", "in_utc"), [("2030-07-05T17:00", "05 15:00"), ("2030-07-01", "01 21:59")]
)
def test_a_due_date_is_read_in_the_persons_own_zone(office, due, in_utc):
    call(office, "add_todo", text="send the report", due=due)
    [todo] = todos.of(office.table, office.ann.id)
    assert f"{datetime.fromtimestamp(todo.due, UTC):%d %H:%M}" == in_utc


def test_they_are_listed_by_date_then_completed_or_dropped(office):
    call(office, "add_todo", text="pick a vendor", kind="decision")
    call(office, "add_todo", text="send the report", due="2030-07-02")
    office.clock.time += 2 * DAY
    report, vendor = call(office, "list_todos").splitlines()
    assert "commitment, overdue since Tuesday 2 July" in report
    assert vendor.endswith("decision, open: pick a vendor")
    call(office, "complete_todo", id=report[:8])
    call(office, "drop_todo", id=vendor[:8])
    assert "none" in call(office, "list_todos")
    assert call(office, "list_todos", include_done=True).endswith("done: send the report")


def test_they_keep_to_their_owner_and_their_audience(office):
    name = call(office, "add_todo", office.dm, text="see the doctor").split()[1][:8]
    call(office, "add_todo", text="send the report")
    assert "doctor" not in call(office, "list_todos")
    assert "no to-do" in call(office, "drop_todo", id=name)
    assert "none" in call(office, "list_todos", by=office.bob)
    assert len(call(office, "list_todos", office.dm).splitlines()) == 2


@pytest.mark.parametrize(("due", "answer"), [("2030-06-30", "past"), ("2030-09-31", "real date")])
def test_a_date_that_cannot_be_gets_a_clear_answer(office, due, answer):
    assert answer in call(office, "add_todo", text="send the report", due=due)
