"""`lucy format`: what Slack would be sent for a reply written in Markdown."""

import argparse
import sys
from pathlib import Path

from lucy.pipeline.output import Polished, polish


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", help="Markdown in UTF-8 (default: standard input)"
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="also show which rule changed what, and the de-AI score, on standard error",
    )


def run(arguments: argparse.Namespace) -> int:
    is_piped = arguments.file == "-"
    name = "standard input" if is_piped else arguments.file
    try:
        raw = sys.stdin.buffer.read() if is_piped else Path(name).read_bytes()
        markdown = raw.decode("utf-8-sig")
    except OSError as error:
        return _refuse(name, error.strerror or str(error))
    except UnicodeDecodeError:
        return _refuse(name, "it is not UTF-8 text. Save it as UTF-8")
    if "\0" in markdown:
        return _refuse(name, "it holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8")
    polished = polish(markdown)
    sys.stdout.buffer.write(f"{polished.mrkdwn}\n".encode())
    sys.stdout.flush()
    if arguments.explain:
        print(_explanation(polished), file=sys.stderr)
    return 0


def _refuse(name: str, reason: str) -> int:
    print(f"Can't read {name}: {reason}.", file=sys.stderr)
    return 2


def _explanation(polished: Polished) -> str:
    width = max((len(change.rule) for change in polished.changes), default=0)
    rows = [
        f"{change.rule:<{width}}  {change.before!r} -> {change.after!r}"
        for change in polished.changes
    ]
    return "\n".join(["", *(rows or ["No rule changed the wording."]), f"Score: {polished.score}"])
