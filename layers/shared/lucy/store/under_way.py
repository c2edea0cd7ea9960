"""Each person's open tasks and background jobs, so that their words and stops find them."""

from dataclasses import dataclass

from lucy.conversation import JobResult, Message, Request
from lucy.store.changes import Change, Key, deleting, updating
from lucy.store.kinds import Kind, named_in_partition
from lucy.store.table import DAY, Table, key_of

UNDER_WAY = Kind("work", "One person's open tasks and background jobs", named_in_partition, 3 * DAY)


@dataclass(frozen=True)
class Work:
    key: Key
    thread_ts: str
    account: str
    """The `ts` of the request that it began with."""
    is_job: bool
    stopped_by: str
    """For a job, the `ts` of the message that stopped it."""


def begin(table: Table, request: Request, *, is_job: bool = False) -> None:
    """A job is given by its result to come. One that is begun again stays stopped."""
    table.write(beginning(table, request, is_job=is_job))


def beginning(table: Table, request: Request, *, is_job: bool = False) -> Change:
    change = "SET #account = :account, #expires = :expires"
    account, expires = request.paid_by, UNDER_WAY.expiry(table)
    return updating(_key(request, is_job=is_job), change, account=account, expires=expires)


def ending(request: Request) -> Change:
    return deleting(_key(request, is_job=False))


def end_job(table: Table, result: Request) -> None:
    """A stopped job is left to expire, so that its result is still known to be unwanted."""
    table.delete(_key(result, is_job=True), "attribute_not_exists(#stopped_by)")


def of(table: Table, message: Message, *, in_whole_channel: bool = False) -> list[Work]:
    """The sender's work in the message's thread."""
    start = f"{message.channel}/" + ("" if in_whole_channel else f"{message.thread_ts}/")
    where, owner = "#pk = :pk AND begins_with(#sk, :start)", UNDER_WAY.key(message.user).pk
    return [
        Work(
            key_of(item),
            item["sk"].split("/")[1],
            item["account"],
            item["sk"].endswith("/job"),
            item.get("stopped_by", ""),
        )
        for item in table.query(where, pk=owner, start=start)
    ]


def stop(table: Table, job: Work, by: str) -> None:
    table.write(stopping(table, job, by))


def stopping(table: Table, job: Work, by: str) -> Change:
    change = "SET #stopped_by = :by, #account = :account, #expires = :expires"
    return updating(job.key, change, by=by, account=job.account, expires=UNDER_WAY.expiry(table))


def is_stopped(table: Table, result: JobResult) -> bool:
    return "stopped_by" in (table.get(_key(result, is_job=True)) or {})


def _key(request: Request, *, is_job: bool) -> Key:
    name = f"{request.channel}/{request.thread_ts}/{request.ts}/{'job' if is_job else 'task'}"
    return UNDER_WAY.key(request.user, name)
