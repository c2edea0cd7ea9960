"""A link to a message in Slack, as a command's argument."""

import argparse
import re
from typing import NamedTuple


class Link(NamedTuple):
    channel: str
    ts: str
    thread_ts: str


def parse(text: str) -> Link:
    """Read a permalink, or just its end, as `lucy redrive` lists it."""
    found = re.search(r"(?:^|/)([A-Z][A-Z0-9]+)/p(\d{10})(\d{6})(?!\d)", text.strip())
    if found is None:
        raise argparse.ArgumentTypeError("use Slack's Copy link, which ends as /archives/C…/p…")
    ts, thread = f"{found[2]}.{found[3]}", re.search(r"thread_ts=(\d+\.\d+)", text)
    return Link(found[1], ts, thread[1] if thread else ts)


def short(channel: str, ts: str) -> str:
    return f"{channel}/p{ts.replace('.', '')}"
