"""`lucy trace`: a task's log, a line for each record.

Fields are shown only by name. The style, the note on tone, summaries and the model's reasoning
are not among them, since each can tell of a mood or a trend.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from lucy.cli.admin import permalinks, target
from lucy.cli.terminal.mrkdwn import harmless
from lucy.completion import Completion
from lucy.conversation import JobResult, Thread
from lucy.local.errors import StackError
from lucy.session import log, records
from lucy.store import feedback
from lucy.store.table import Table

NOT_FOUND = "No task is logged for that message. An instant reply has none, and logs expire."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "link", type=permalinks.parse, metavar="PERMALINK", help="of a request or a reply"
    )
    parser.add_argument(
        "--include-private", action="store_true", help="show text from DMs and private channels"
    )
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with target.table(arguments) as table:
        entries = find(table, *arguments.link)
        if not entries:
            raise StackError(NOT_FOUND)
        is_shown = _is_public(table, arguments.link.channel) or arguments.include_private
    began = entries[0].at
    print(f"{datetime.fromtimestamp(began, UTC):%Y-%m-%d %H:%M:%S} UTC")
    for entry in entries:
        facts, words = _told(entry.record)
        line = f"{entry.at - began:7.1f}s  {type(entry.record).__name__:<10}  {facts}"
        print(" ".join(harmless(line).splitlines()).rstrip())
        for each in harmless(words).splitlines() if is_shown else ():
            print(f"{'':10}| {each}")
    if not is_shown:
        print("Not known to be public; --include-private shows the words.", file=sys.stderr)
    return 0


def _told(record: records.Record) -> tuple[str, str]:
    """What any operator may see, and the words."""
    facts = words = ""
    match record:
        case records.Opened(message=message, intent=intent, tier=tier, needs=needs):
            facts, words = f"{message.user}: {intent} [{', '.join(needs)}] on {tier}", message.text
        case records.Joined(message):
            facts = message.user
            words = message.output if isinstance(message, JobResult) else message.text
        case Completion():
            facts, words = _step(record)
        case records.Started(call, wording, risk):
            facts = f"{call}: {wording} ({risk})"
        case records.Finished(call, outcome, words):
            facts = f"{call}: {outcome}"
        case records.Asked(calls=calls):
            facts = ", ".join(calls)
        case records.Ended(facts, words) | records.Steered(facts, words):
            pass
        case records.Decided(_, facts) | records.Closed(facts):
            pass
        case records.Posting(facts) | records.Posted(facts):
            pass
    return facts, words


def _step(step: Completion) -> tuple[str, str]:
    used = step.usage
    cost = "no price" if used.dollars is None else f"${used.dollars:.4f}"
    tokens = f"{used.input_tokens} in ({used.cached_tokens} cached), {used.output_tokens} out"
    facts = ", ".join((step.model, tokens, cost, *(call.name for call in step.calls)))
    calls = (f"{call.name}({call.arguments})" for call in step.calls)
    return facts, "\n".join(filter(None, (step.text, *calls)))


def find(table: Table, channel: str, ts: str, thread_ts: str) -> list[records.Entry]:
    """The entries of the task behind a request, a follow-up, a reply or a card."""
    if reply := table.get(feedback.REPLIES.key(channel, ts)):
        exchange = feedback.Exchange(**json.loads(reply["turn"]))
        ts, thread_ts = exchange.request_ts, exchange.thread_ts
    for thread in _threads(table, channel, thread_ts):
        entries = log.whole(table, thread)
        if task := next((entry.task for entry in entries if _is_about(entry, ts)), None):
            return [entry for entry in entries if entry.task == task]
    return []


def _threads(table: Table, channel: str, likely: str) -> Iterator[Thread]:
    """The channel's threads, the likely one first. A line in a DM may have joined another."""
    seen = set()
    for item in log.RECORDS.scan(table):
        if (thread := log.thread_of(item["pk"])).channel == channel:
            for each in (replace(thread, ts=likely), thread):
                if each not in seen:
                    seen.add(each)
                    yield each


def _is_about(entry: records.Entry, ts: str) -> bool:
    record = entry.record
    if isinstance(record, records.Opened | records.Joined):
        return record.message.ts == ts
    return isinstance(record, records.Posted) and record.ts == ts


def _is_public(table: Table, channel: str) -> bool:
    """Whether the channel was public at her last reply there. With no reply, it is private."""
    replies = feedback.REPLIES.items(table, channel, backwards=True, page=1)
    last = next(replies, None)
    return last is not None and bool(json.loads(last["turn"])["is_public"])
