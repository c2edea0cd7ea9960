"""Each of the soak's five counts can fire, and only for its own fault."""

import pytest

from benchmarks.soak import audit
from benchmarks.soak.crowd import Sent
from benchmarks.soak.model import title_of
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
