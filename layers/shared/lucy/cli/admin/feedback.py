"""`lucy feedback`: from a thumbs-down to a case, and from a corrected case to an example."""

import argparse
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from lucy.cli.admin import target
from lucy.cli.cases import read_examples
from lucy.cli.terminal.mrkdwn import harmless
from lucy.local.errors import StackError
from lucy.pipeline.examples import MOST_EXAMPLES
from lucy.store import examples, feedback
from lucy.store.table import Table


def configure(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--export", action="store_true", help="print them as cases, to correct")
    action.add_argument("--learn", type=Path, metavar="CASES", help="have routing follow these")
    action.add_argument("--unlearn", type=Path, metavar="CASES", help="stop following these")
    parser.add_argument(
        "--include-private", action="store_true", help="show text from DMs and private channels"
    )
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with target.table(arguments) as table:
        if arguments.learn or arguments.unlearn:
            _teach(table, arguments.learn or arguments.unlearn, is_learning=bool(arguments.learn))
            return 0
        rated = feedback.rated(table)
    disliked = [each for each in rated if each.down]
    withheld = 0
    for each in disliked:
        is_shown = each.exchange.is_public or arguments.include_private
        withheld += not is_shown
        if not arguments.export:
            print(_line(each, is_shown=is_shown))
        elif is_shown:
            print(json.dumps(_case(each.exchange)))
    note = f" {withheld} private; --include-private shows their text." if withheld else ""
    print(f"{len(disliked)} disliked, of {len(rated)} rated.{note}", file=sys.stderr)
    return 0


def _teach(table: Table, path: Path, *, is_learning: bool) -> None:
    given = read_examples(path)
    if is_learning and len({e.text for e in (*examples.load(table), *given)}) > MOST_EXAMPLES:
        raise StackError(f"That would make over {MOST_EXAMPLES} examples. --unlearn some first.")
    for example in given:
        (examples.save if is_learning else examples.delete)(table, example)
    print(f"Routing follows {len(examples.load(table))} examples, within 15 minutes.")


def _line(rated: feedback.Rated, *, is_shown: bool) -> str:
    exchange = rated.exchange
    day = datetime.fromtimestamp(float(exchange.request_ts), UTC).date()
    text = " ".join(harmless(exchange.text).split())[:100] if is_shown else "(private)"
    route = f"{exchange.intent} [{', '.join(exchange.needs)}] on {exchange.tier}"
    cost = f"{exchange.model}  ${exchange.dollars:.4f}"
    return f"{day}  -{rated.down} +{rated.up}  {route}  {cost}  {text}"


def _case(exchange: feedback.Exchange) -> dict[str, object]:
    """A case for `lucy eval`. It expects what she chose, for the operator to correct."""
    return {
        "text": exchange.text,
        "thread_depth": exchange.depth,
        "task_running": exchange.at_work,
        "expect": {"intent": exchange.intent}
        | ({"needs": [exchange.needs]} if exchange.needs else {}),
        "source": "feedback",
    }
