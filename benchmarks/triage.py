"""Gate and router together: the cost of a typical message, and how it grows with length."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmarks.measure import Figure, medians, report, steepest_rise
from lucy.pipeline.edge_cases import decide_thread_interrupt
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.router import classify_and_route

CASES = Path(__file__).parents[1] / "tests/pipeline/held_out.jsonl"
SIZES = (400, 4_000, 40_000)
REPEATED = {
    "prose": "Can you find the notes from our last call, and send them to Sam? ",
    "greetings": "hi ",
    "stops": "please stop, ",
    "one word": "a",
    "blanks": " ",
    "colons": ":a",
    "emoji": "👋",
    "open mentions": "<@U",
    "verbs": "tell me when\n",
}


def triage(text: str) -> None:
    """Every stage runs, which is the dearest case."""
    decide_thread_interrupt(text, has_active_bg_task=True)
    evaluate_fast_path(text)
    classify_and_route(text)


def typical() -> Figure:
    texts = [json.loads(line)["text"] for line in CASES.read_bytes().splitlines()]
    # A round starts with a garbage collection, so one long round a message is quickest.
    seconds = medians([partial(triage, text) for text in texts], rounds=1, calls=100)
    detail = f"90th percentile {quantiles(seconds, n=10)[-1] * 1e6:.0f} µs, {len(texts)} messages"
    return Figure("median message", median(seconds) * 1e6, 100, " µs", detail)


def growth(name: str, unit: str) -> Figure:
    """How much the cost of a character rises from one size to the next. Quadratic is 10."""
    texts = [(unit * size)[:size] for size in SIZES]
    seconds = medians([partial(triage, text) for text in texts], rounds=3, calls=3)
    detail = " / ".join(f"{taken * 1000:.2f}" for taken in seconds) + " ms at 0.4 / 4 / 40 K"
    return Figure(f"growth: {name}", steepest_rise(seconds, SIZES), 2, "x", detail)


def figures() -> Iterator[Figure]:
    yield typical()
    for name, unit in REPEATED.items():
        yield growth(name, unit)


if __name__ == "__main__":
    sys.exit(report(figures()))
