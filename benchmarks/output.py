"""The output stage: its speed beside a plain converter, and how its time grows with the text."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from slackify_markdown import slackify_markdown

from benchmarks.measure import Figure, medians, report, steepest_rise
from lucy.pipeline.output import process_output_sync

TYPICAL = Path(__file__).with_name("typical.md").read_text(encoding="utf-8")
SIZES = (2_000, 40_000, 400_000)  # The last is past the size at which she stops formatting.
REPEATED = {
    "typical replies": TYPICAL + "\n",
    "a run of [": "[",
    "a run of *": "*",
    "a run of >": ">",
    "a run of tabs": "\t",
    "unclosed emphasis": "*a ",
    "unclosed links": "[a](",
    "unclosed <b>": "<b>a ",
    "unclosed <think>": "<think>",
    "unfinished tags": "<invoke ",
    "mentioned tags": "a <think> ",
    "stock phrases": "Sure! Sure, ",
    "dashes": "so — ",
    "labels of secrets": "key,pw: ",
}


def against_a_converter() -> Figure:
    jobs = [partial(convert, TYPICAL) for convert in (process_output_sync, slackify_markdown)]
    ours, theirs = medians(jobs, rounds=41, calls=10)
    detail = f"{ours * 1000:.2f} ms against {theirs * 1000:.2f} ms"
    return Figure("checked output / slackify-markdown", ours / theirs, 1.5, "x", detail)


def growth(name: str, unit: str) -> Figure:
    """How much the cost of a character rises from one size to the next. Quadratic is 10 to 20."""
    # Words on both sides keep the run from being read as a divider or trimmed as blank space.
    texts = [f"See\n{(unit * (size // len(unit) + 1))[:size]}end" for size in SIZES]
    seconds = medians([partial(process_output_sync, text) for text in texts], rounds=3)
    detail = " / ".join(f"{taken * 1000:.1f}" for taken in seconds) + " ms at 2 / 40 / 400 KB"
    return Figure(f"growth: {name}", steepest_rise(seconds, SIZES), 2, "x", detail)


def figures() -> Iterator[Figure]:
    yield against_a_converter()
    for name, unit in REPEATED.items():
        yield growth(name, unit)


if __name__ == "__main__":
    sys.exit(report(figures()))
