# ruff: noqa: N999  A command's module has its name.
"""`lucy import`: check an export from end to end, then load it."""

import argparse
from collections import Counter
from pathlib import Path

from lucy.cli.admin import backup, target
from lucy.local.errors import StackError
from lucy.store.kinds import partition_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="from `lucy export`")
    parser.add_argument("--dry-run", action="store_true", help="check it, and write nothing")
    target.add_yes_option(parser)
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    saved = _load(arguments.file)
    print(f"{len(saved)} items: {target.tally(Counter(partition_of(s.item) for s in saved))}")
    with target.stack(arguments) as stack:
        if stack.bucket is None and any(each.html is not None for each in saved):
            raise StackError("The export has published pages. Deploy with Spaces=true first.")
        saved, skipped = backup.importable(stack.table, saved)
        if skipped:
            print(f"Sessions left out, since the table has others for their threads: {skipped}")
        lost = Counter(map(partition_of, backup.overwritten(stack.table, saved)))
        print(f"It would overwrite: {target.tally(lost) or 'nothing'}")
        if arguments.dry_run:
            return 0
        if lost:
            target.require_consent(arguments)
        armed = backup.write(stack.table, stack.scheduler, stack.bucket, saved)
    print(f"Imported. Schedules armed: {armed}")
    return 0


def _load(path: Path) -> list[backup.Saved]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return backup.load(lines)
    except OSError as error:
        why = f"{error.strerror}."
    except UnicodeDecodeError:
        why = "It is not UTF-8 text."
    except backup.BadExport as error:
        why = str(error)
    raise StackError(f"Cannot import {path}. {why} Nothing was written.")
