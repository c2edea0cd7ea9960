"""A worker's entry with one safeguard taken out, to show that the soak would notice."""

import os
import uuid
from importlib import import_module
from typing import Any
from unittest.mock import patch

from lucy import access, config
from lucy.presence import Presence
from lucy.provenance import OURS, Provenance
from lucy.session.lease import Lease
from lucy.session.tasks import Tasks
from lucy.slack import events
from lucy.store.changes import Change
from lucy.store.queue import Queue
from lucy.store.table import Table


def _write_blindly(attribute: str, unless: str = "") -> None:
    """Drop the condition from each put of an item that has one attribute and not the other."""
    write = Table.write

    def blind(change: Change) -> Change:
        item = change.request.get("Item", {})
        is_meant = attribute in item and unless not in item
        return change._replace(request={"Item": item}) if is_meant else change

    patch.object(Table, "write", lambda table, *all_: write(table, *map(blind, all_))).start()


def _remove_dedup() -> None:
    send, has_heard = Queue._send, Tasks.has_heard

    def of_runs_alone(tasks: Tasks, ts: str) -> bool:
        """A trigger's run, whose `ts` is longer than Slack's, would repeat without end."""
        return len(ts.partition(".")[2]) > 6 and has_heard(tasks, ts)

    def send_anew(queue: Queue, body: Any, group: str, name: str) -> None:
        send(queue, body, group, uuid.uuid4().hex if "thread" in body else name)

    _write_blindly("waiting", unless="known_until")
    patch.object(Queue, "_send", send_anew).start()
    patch.object(Tasks, "has_heard", of_runs_alone).start()


def _remove_event_dedup() -> None:
    _write_blindly("known_until")


def _remove_own_posts() -> None:
    posted = events._posted_by_an_app

    def as_anothers(envelope: Any, event: Any, now: float) -> Any:
        return posted(envelope, event | {"user": "U0ANOTHER", "metadata": {}}, now)

    patch.object(events, "_posted_by_an_app", as_anothers).start()


def _remove_fencing() -> None:
    _write_blindly("overflow")
    patch.object(Lease, "check", lambda _: None).start()


def _remove_doubt() -> None:
    patch("lucy.agent.check_calls.is_in_doubt", lambda *_: False).start()


def _remove_waiting() -> None:
    for module in ("handlers.agent", "flows.dead_letter"):
        patch(f"lucy.{module}.is_outage", lambda _: False).start()


def _remove_cards() -> None:
    why_ask = access.why_ask

    def unless_it_is_risky(act: Any) -> Any:
        return None if (reason := why_ask(act)) == "risky" else reason

    patch("lucy.agent.check_calls.why_ask", unless_it_is_risky).start()


def _remove_stops() -> None:
    patch("lucy.flows.interrupts.stop", lambda *_, **__: []).start()


def _remove_edits() -> None:
    patch("lucy.agent.check_calls._is_overtaken", lambda *_: False).start()


def _remove_admission() -> None:
    patch.object(Presence, "admits", lambda *_: True).start()


def _remove_clearing() -> None:
    patch("lucy.flows.resting.status_at_rest", lambda _: "processing").start()


def _remove_audiences() -> None:
    patch("lucy.tools.channels._leave_to_read", lambda *_: Provenance(OURS)).start()


def _remove_guests() -> None:
    patch.object(Presence, "_has_outsiders", lambda *_: False).start()


def _remove_erasure() -> None:
    patch("lucy.store.deletions.among", lambda *_: set()).start()


def _remove_caps() -> None:
    load, caps = config.load, ("LUCY_BUDGET_TASK_USD", "LUCY_BUDGET_USER_DAILY_USD")
    patch.object(config, "load", lambda given: load(given | dict.fromkeys(caps, "1.5"))).start()


globals()[f"_remove_{os.environ['SOAK_WITHOUT']}"]()
handler = import_module(os.environ["SOAK_HANDLER"]).handler
