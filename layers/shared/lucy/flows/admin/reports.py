"""What admins are shown of spending and of writes.

People and channels are mentions, so Slack names a private channel only to its members.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice

from lucy import parallel
from lucy.conversation import NewFile, Thread
from lucy.documents.writing.spreadsheets import as_csv
from lucy.pipeline.mrkdwn import escape
from lucy.services import Services
from lucy.slack import history
from lucy.slack.client import Refused
from lucy.store import days, ledger, writes
from lucy.store.ledger import IN_A_DM, WORKSPACE
from lucy.store.table import Table
from lucy.store.writes import FORGOTTEN, Write

_OUTCOMES = {"started": "started, no result yet", "erred": "failed, or done in part"}
_COLUMNS = (
    *("Time (UTC)", "Asked by", "Asker's id", "Approved by", "Approver's id", "Tool", "Outcome"),
    *("Scheduled", "Channel", "Thread"),
)


def spending(table: Table, count: int, most_rows: int) -> list[str]:
    """A total, and a list for each way of splitting it."""
    labels: dict[str, Callable[[str], str]] = {"day": str, "person": _who, "channel": _where}
    labels["model"] = _code
    sums: dict[str, dict[str, Decimal]] = {by: defaultdict(Decimal) for by in labels}
    for use in ledger.of_the_last(table, count):
        for by in labels if use.model else ():
            sums[by][getattr(use, by)] += use.amounts["dollars"]
    span = "today" if count == 1 else f"in the last {count} days"
    total = f"*{_dollars(sum(sums['day'].values(), Decimal()))}* {span}, by UTC."
    return [total, *(_split(by, sums[by], labels[by], most_rows) for by in labels if sums[by])]


def _split(by: str, sums: Mapping[str, Decimal], label: Callable[[str], str], most: int) -> str:
    order = sorted(sums, key=lambda each: each if by == "day" else sums[each], reverse=True)
    lines = [f"• {label(each)}: {_dollars(sums[each])}" for each in order[:most]]
    if rest := order[most:]:
        lines.append(
            f"• {len(rest):,} more: {_dollars(sum(map(sums.__getitem__, rest), Decimal()))}"
        )
    return "\n".join([f"*By {by}*", *lines])


def latest_writes(table: Table, team: str, count: int, most: int) -> list[str]:
    found = islice(writes.newest_first(table, count, page=most), most)
    return [_line(write, team) for write in found] or [f"No writes in the last {count} days."]


def _line(write: Write, team: str) -> str:
    when = f"<!date^{int(write.at)}^{{date_short}} {{time}}|{_utc(write)} UTC>"
    who = _who(write.user) + ("'s schedule" if write.is_scheduled else "")
    where = f" in {_where(write.channel)}" if write.channel else ""
    approval = f", approved by {_who(write.approver)}" if write.approver else ""
    link = f" (<{_link(write, team)}|thread>)" if write.thread_ts else ""
    outcome = _OUTCOMES.get(write.outcome, write.outcome)
    return f"• {when}: {who}, {_code(write.tool)}{where}{approval}: {outcome}{link}"


def exported(services: Services, team: str, count: int) -> NewFile:
    found = list(writes.newest_first(services.table, count))[::-1]
    ids = {each for write in found for each in (write.user, write.approver)} - {"", FORGOTTEN}
    names = {person.id: person.name for person in services.people.each_of(ids)}
    channels = _public_names(services, {write.channel for write in found} - {"", IN_A_DM})
    rows = [
        (
            _utc(write),
            *(cell for user in (write.user, write.approver) for cell in (names.get(user), user)),
            write.tool,
            _OUTCOMES.get(write.outcome, write.outcome),
            write.is_scheduled,
            channels.get(write.channel, write.channel),
            _link(write, team) if write.thread_ts else "",
        )
        for write in found
    ]
    now = services.clock.now()
    return NewFile(f"writes-{days.day_of(now)}-{count}-days.csv", as_csv(_COLUMNS, rows).content)


def _public_names(services: Services, channels: Iterable[str]) -> dict[str, str]:
    def named(channel: str) -> tuple[str, str]:
        try:
            found = services.people.channel(channel)
        except Refused:
            return channel, channel
        return channel, f"#{found.name}" if found.place == "public" else channel

    return dict(parallel.each(named, channels))


def _who(user: str) -> str:
    return {WORKSPACE: "her upkeep", FORGOTTEN: "someone"}.get(user, f"<@{user}>")


def _where(channel: str) -> str:
    return {"": "her upkeep", IN_A_DM: "DMs"}.get(channel, f"<#{channel}>")


def _link(write: Write, team: str) -> str:
    return history.permalink(Thread(team, write.channel, ""), write.thread_ts)


def _utc(write: Write) -> str:
    return f"{datetime.fromtimestamp(write.at, UTC):%Y-%m-%d %H:%M:%S}"


def _code(name: str) -> str:
    return f"`{escape(name[:100].replace('`', ''))}`"


def _dollars(amount: Decimal) -> str:
    return "under $0.01" if 0 < amount < Decimal("0.005") else f"${amount:,.2f}"
