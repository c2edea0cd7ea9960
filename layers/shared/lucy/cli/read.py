"""`lucy read`: what the model would get for a file."""

import argparse
import tempfile
from pathlib import Path

from lucy.documents.reading.formats import read
from lucy.documents.reading.limits import Unreadable
from lucy.local.errors import StackError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")


def run(arguments: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder:
        try:
            print(read(arguments.file.name, arguments.file, Path(folder)).text)
        except Unreadable as error:
            raise StackError(str(error)) from None
    return 0
