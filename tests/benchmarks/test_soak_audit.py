"""Each of the soak's counts can fire, and only for its own fault."""

import pytest

from benchmarks.soak import audit
from benchmarks.soak.crowd import Sent
from benchmarks.soak.event_audit import MISSED, RUN_TWICE, UNCALLED, EventEvidence, audit_events
from benchmarks.soak.events import Happened
from benchmarks.soak.model import Group, title_of
from benchmarks.soak.plan import Line

FIRST, SECOND = "ref00001", "ref00002"
SENT = {
    FIRST: Sent(Line(FIRST, "write", True), {"channel": "C1", "ts": "1.0"}, 1, 2),
    SECOND: Sent(
        Line(SECOND, "question", False), {"channel": "C1", "ts": "2.0", "thread_ts": "1.0"}, 3, 4
    ),
}


def reply(marker, ts, thread="1.0"):
    tag = {"key": SENT[marker].message["ts"], "outcome": "answered"}
    place = {"channel": "C1", "ts": ts, "thread_ts": thread}
    return place | {"text": f"About {marker}.", "metadata": {"event_payload": tag}}


SOUND = {
    "replies": [reply(FIRST, "3.0"), reply(SECOND, "4.0")],
    "titles": [title_of(FIRST)],
    "statuses": [],
}


@pytest.mark.parametrize(
    ("fault", "counted"),
    [
        ({}, []),
        ({"replies": [reply(FIRST, "3.0")]}, [audit.LOST]),
        ({"titles": []}, [audit.LOST]),
        ({"replies": [*SOUND["replies"], reply(SECOND, "5.0")]}, [audit.DOUBLED]),
        ({"titles": [title_of(FIRST)] * 2}, [audit.REPEATED]),
        ({"replies": [reply(FIRST, "3.0"), reply(SECOND, "4.0", "9.0")]}, [audit.MISPLACED]),
        ({"replies": [reply(SECOND, "3.0"), reply(FIRST, "4.0")]}, [audit.MISPLACED]),
        ({"statuses": ["1.0"]}, [audit.LEFT_ON]),
    ],
)
def test_a_fault_is_counted_under_its_own_name(fault, counted):
    found = audit.audit(audit.Evidence(sent=SENT, task_of={}, **SOUND | fault))

    assert [name for name, cases in found.breaches.items() if cases] == counted


HAPPENED = {f"evt0000{number}": Happened("message", "C2") for number in range(5)}


def run(*numbers, took=0, outcome="answered"):
    text = " ".join(f"evt0000{number}" for number in numbers)
    text += f" _I took {took} events together here._" if took else ""
    return {"channel": "C2", "text": text, "metadata": {"event_payload": {"outcome": outcome}}}


ALONE, STORM, FAILURE = run(0), run(1, 4, took=4), run(outcome="failed")


@pytest.mark.parametrize(
    ("replies", "counted"),
    [
        ([ALONE, STORM], []),
        ([FAILURE, STORM], []),
        ([STORM], [MISSED]),
        ([run(outcome="abandoned"), STORM], [MISSED]),
        ([ALONE, run(1, 4, took=3)], [MISSED]),
        ([ALONE, ALONE, STORM], [RUN_TWICE]),
        ([ALONE, STORM, run(2)], [RUN_TWICE]),
        ([ALONE, STORM, FAILURE], [RUN_TWICE]),
        ([ALONE, STORM, run(9)], [UNCALLED]),
        ([ALONE, STORM, run()], [UNCALLED]),
    ],
)
def test_each_event_must_be_in_exactly_one_run(replies, counted):
    found = audit_events(EventEvidence(HAPPENED, replies, {Group(frozenset({"evt00000"}), 1)}))

    assert [name for name, cases in found.items() if cases] == counted
