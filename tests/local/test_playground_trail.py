"""The trail that the playground shows for a task, made from its records."""

from typing import get_args

import pytest

from lucy.completion import Call, Completion, Usage
from lucy.conversation import Person, Words
from lucy.local.playground import trail
from lucy.question import Answer, Prompt, Question
from lucy.session.records import (
    Asked,
    Closed,
    Decided,
    Ended,
    Entry,
    Finished,
    Opened,
    Outcome,
    Posting,
    Started,
)
from lucy.session.tasks import Tasks


def trail_of(records):
    """The trail of a request that came at second 10, with these records by their second."""
    message = Words("T", "C", "1.0", "1.0", "U", 10, "look it up")
    records = {11: Opened(message, Person("U", "Ada"), tone="They seem tired.")} | records
    return trail.of_a_task(Tasks(Entry(at, at, "1.0", r) for at, r in records.items())["1.0"])


def test_a_trail_accounts_for_all_the_time_and_guesses_no_price():
    records = {
        13: Completion("", "m", (Call("c", "search", "{}"),), Usage(900, dollars=0.01)),
        14: Posting("progress"),
        17: Finished("c", "failed", ""),
        18: Completion("No luck.", "m"),
        19: Ended("answered", "No luck."),
        21: Closed(),
    }
    found = trail_of(records)
    assert found.seconds == {"intake": 1, "model": 3, "tools": 4, "output": 1, "delivery": 2}
    steps = {step.name: step for step in found.steps}
    assert (steps["Tools"].details, steps["Tools"].mark) == (("search: failed",), "failed")
    assert steps["Cost"].summary == "Price unknown, 2 model calls"
    assert "tired" not in repr(found)


@pytest.mark.parametrize(
    ("decided", "told"),
    [
        (Decided("card", "answered", answer=Answer("accept", {"k": {"room": "Oak"}})), "answered"),
        (Decided("card", "answered", answer=Answer("decline")), "declined"),
        (Decided("card", "unanswered"), "unanswered"),
    ],
)
def test_a_trail_tells_what_came_of_a_question_and_not_what_was_entered(decided, told):
    question = Question("notes", "live", (Prompt("k", "Which room?"),))
    found = trail_of({12: Asked("card", (), (), (), 72, question=question), 17: decided})
    [asked] = (step for step in found.steps if step.name == "Asked")
    assert (asked.details, found.seconds["asker"]) == ((f"notes, a form: {told}",), 5)
    assert "Oak" not in repr(found)


def test_a_call_that_a_stop_broke_off_is_not_said_not_to_have_run():
    found = trail_of(
        {
            12: Completion("", "m", (Call("a", "send", "{}"), Call("b", "file", "{}"))),
            13: Started("a", "send it", "write"),
            14: Ended("stopped", "Stopped."),
        }
    )
    [tools] = (step for step in found.steps if step.name == "Tools")
    assert tools.details == ("send: unknown", "file: not run")


@pytest.mark.parametrize("outcome", sorted({*get_args(Outcome)} - {"answered", "quiet"}))
def test_a_turn_that_ended_without_an_answer_is_marked_and_not_called_free(outcome):
    found = trail_of({19: Ended(outcome, "Sorry."), 20: Closed()})
    assert found.steps[0].mark
    assert found.seconds == {"intake": 1, "unfinished": 8, "delivery": 1}
    assert "$" not in repr(found)
