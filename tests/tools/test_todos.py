import re
from datetime import UTC, datetime

import pytest

from lucy.store import todos
from lucy.store.table import DAY
from world.life import result_of


@pytest.fixture(autouse=True)
def on_a_fixed_day(office):
    office.clock.time = datetime(2030, 7, 1, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("due", "in_utc"), [("2030-07-05T17:00", "05 15:00"), ("2030-07-01", "01 21:59")]
)
def test_a_due_date_is_read_in_the_persons_own_zone(office, due, in_utc):
    result_of(office, "add_todo", text="send the report", due=due)
    [todo] = todos.of(office.table, office.ann.id)
    assert f"{datetime.fromtimestamp(todo.due, UTC):%d %H:%M}" == in_utc


def test_they_are_listed_by_date_then_completed_or_dropped(office):
    result_of(office, "add_todo", text="pick a vendor", kind="decision")
    result_of(office, "add_todo", text="send the report", due="2030-07-02")
    office.clock.time += 2 * DAY
    count, report, vendor = result_of(office, "list_todos").splitlines()
    assert count == "2 to-dos:"
    assert report.startswith("1. send the report (overdue since Tuesday 2 July")
    assert vendor.startswith("2. pick a vendor (a decision, open,")
    result_of(office, "complete_todo", id=id_in(report))
    result_of(office, "drop_todo", id=id_in(vendor))
    assert "none" in result_of(office, "list_todos")
    assert result_of(office, "list_todos", include_done=True).startswith(
        "1 to-do:\n1. send the report (done,"
    )


def test_a_deadline_and_a_decision_each_have_a_tool_of_their_own(office):
    result_of(office, "add_todo_with_deadline", text="send the report", deadline="by Friday")
    result_of(office, "add_decision", text="pick a vendor")
    _, report, vendor = result_of(office, "list_todos").splitlines()
    assert "(due Friday 5 July 2030 at 23:59" in report
    assert "(a decision, open" in vendor


def id_in(line):
    return re.search(r"id (\w{8})\)", line)[1]


@pytest.mark.parametrize(
    ("keyword", "done"),
    [
        ("dentist", ["book the dentist"]),
        ("Booking the flights", ["book flights"]),
        ("book", []),
        ("book the hotel", []),
        ("the", []),
    ],
)
def test_one_is_named_by_its_words_only_if_they_leave_no_doubt(office, keyword, done):
    for text in ("book the dentist", "book flights"):
        result_of(office, "add_todo", text=text, due="")
    result = result_of(office, "complete_todo", keyword=keyword)
    assert [todo.text for todo in todos.of(office.table, office.ann.id) if todo.is_done] == done
    assert done or ". book flights (open, id " in result


def test_they_keep_to_their_owner_and_their_audience(office):
    name = id_in(result_of(office, "add_todo", office.dm, text="see the doctor"))
    result_of(office, "add_todo", text="send the report")
    assert "doctor" not in result_of(office, "list_todos")
    for refusal in (
        result_of(office, "drop_todo", id=name),
        result_of(office, "drop_todo", keyword="doctor"),
    ):
        assert "no single to-do" in refusal
        assert "see the doctor" not in refusal
    assert "none" in result_of(office, "list_todos", by=office.bob)
    assert result_of(office, "list_todos", office.dm).startswith("2 to-dos:")


@pytest.mark.parametrize(("due", "answer"), [("2030-06-30", "past"), ("2030-09-31", "real date")])
def test_a_date_that_cannot_be_gets_a_clear_answer(office, due, answer):
    assert answer in result_of(office, "add_todo", text="send the report", due=due)
