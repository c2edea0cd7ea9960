"""`lucy trace`: a turn's log, a line for each record.

Fields are shown only by name. The style, the note on tone, summaries and the model's reasoning
are not among them, since each can tell of a mood or a trend.
"""

import argparse
import sys
from datetime import UTC, datetime

from lucy.cli import permalinks, target
from lucy.cli.terminal.mrkdwn import harmless
from lucy.completion import Completion
from lucy.local.errors import StackError
from lucy.store import records, tracing

NOT_FOUND = "No turn is logged for that message. An instant reply has none, and logs expire."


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
        trace = tracing.find(table, *arguments.link)
    if trace is None:
        raise StackError(NOT_FOUND)
    is_shown, began = trace.is_public or arguments.include_private, trace.entries[0].at
    print(f"{datetime.fromtimestamp(began, UTC):%Y-%m-%d %H:%M:%S} UTC")
    for entry in trace.entries:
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
            facts, words = message.user, message.observation or message.text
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
