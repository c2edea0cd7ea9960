"""Erasing one person: finding all that is theirs, and deleting it."""

import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from lucy.cli.admin import backup, log_erasure
from lucy.cli.admin.backup import kind_of
from lucy.cli.admin.log_erasure import Log, Marks
from lucy.conversation import Json, Message, Thread
from lucy.session.records import Record
from lucy.store import keys, leases, migrations
from lucy.store.pages import Bucket
from lucy.store.schedules import Scheduler
from lucy.store.table import Table, key_of

LEASE_SECONDS = 600


class AtWork(Exception):
    """A worker has one of the threads, and would write the person's words back."""


@dataclass(frozen=True)
class Plan:
    user: str
    items: list[Json]
    """Those that go whole."""
    postings: list[Json]
    mail: list[Json]
    logs: list[tuple[Log, dict[str, Record | None]]]

    @property
    def counts(self) -> Counter[str]:
        kinds = Counter(map(kind_of, (*self.items, *self.postings, *self.mail)))
        return kinds + Counter(log=sum(len(changed) for _, changed in self.logs))


def plan(table: Table, user: str) -> Plan:
    """Expired items count too, since DynamoDB keeps them for days."""
    stored = {key_of(item): item for item in table.scan(expired_too=True)}
    by_kind, by_log = defaultdict(list), defaultdict(list)
    for key in sorted(stored):
        by_kind[kind_of(stored[key])].append(stored[key])
    for item in by_kind["log"]:
        by_log[item["pk"]].append(item)
    sessions = [Log.of(items, stored) for items in by_log.values()]
    opened = [each for one in sessions for each in one.openings if each.message.user == user]
    own = [item for item in stored.values() if _is_theirs(item, user)]

    facts = [item for item in own if kind_of(item) == "facts"]
    names = {each.asker.name for each in opened} | {fact["author_name"] for fact in facts}
    marks = Marks(user, names - {""}, {fact["text"] for fact in facts})
    said = [*(each.message for each in opened), *filter(None, map(_message, own))]
    dms = {keys.inbox(message.thread) for message in said if message.is_dm}
    requests = {json.loads(item["turn"])["text"] for item in own if "turn" in item}
    more = [
        *(item for item in by_kind["inbox"] if item["pk"] in dms),
        *(item for item in by_kind[keys.EXAMPLES] if item["text"] in requests),
        *filter(None, (stored.get(keys.task_spend(each.thread, each.ts)) for each in said)),
    ]
    return Plan(
        user,
        items=list({key_of(item): item for item in (*more, *own)}.values()),
        postings=[item for item in by_kind["term"] if _postings(item, user)],
        mail=[item for item in by_kind["mail"] if item["audience"]["user"] == user],
        logs=[(one, changed) for one in sessions if (changed := log_erasure.changes(one, marks))],
    )


def erase(table: Table, scheduler: Scheduler, bucket: Bucket | None, found: Plan) -> None:
    """What names a page or a trigger goes after it, so a run that broke off can be repeated."""
    with ExitStack() as held:
        for session, _ in found.logs:
            held.enter_context(_holding(table, session))
        for session, changed in found.logs:
            log_erasure.apply(table, session, changed)
        for item in found.postings:
            key, old = key_of(item), _postings(item, found.user)
            table.update(key, "DELETE #postings :old", "attribute_exists(#pk)", old=old)
            table.delete(key, "attribute_not_exists(#postings)")
        for item in found.mail:  # With no claim at all, their mail would pass for unsolicited.
            table.restore(item | {"audience": item["audience"] | {"user": ""}})
        for item in found.items:
            if trigger := backup.trigger_of(item):
                scheduler.disarm(trigger)
            if bucket and (page := backup.page_of(item)):
                bucket.delete(page)
            table.delete(key_of(item))


@contextmanager
def _holding(table: Table, session: Log) -> Iterator[None]:
    thread, worker = session.thread, uuid.uuid4().hex
    if not leases.acquire(table, thread, worker, table.clock.now() + LEASE_SECONDS):
        raise AtWork
    try:
        if _last_entry(table, thread) != session.items[-1]["sk"]:  # The plan is out of date.
            raise AtWork
        yield
    finally:
        leases.release(table, thread, worker)


def _last_entry(table: Table, thread: Thread) -> str:
    items = table.query("#pk = :pk", pk=keys.log(thread), backwards=True, expired_too=True, page=1)
    return str(next(items, {}).get("sk", ""))


def _is_theirs(item: Json, user: str) -> bool:
    """By its partition, or as the `user` of a vote, a reply, a floor or a message."""
    message = _message(item)
    owners = (item["pk"].partition("#")[2], item.get("user"), message and message.user)
    return user in owners or key_of(item) == keys.opted_in(user)


def _message(item: Json) -> Message | None:
    return migrations.message_in(item) if "message" in item else None


def _postings(item: Json, user: str) -> set[str]:
    return {each for each in item.get("postings", ()) if each.split("/")[1] == user}
