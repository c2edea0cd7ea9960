"""A search and a sync at 240,000 passages: copies of a folder, by default of these docs.

The model comes from its hub. The copies share their vectors, or the first sync would take an hour.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.measure import Figure, report
from lucy.documents.searching.passages import cut_up
from lucy.flows.searching import Searcher
from lucy.store.shelf import Shelf

PASSAGES = 240_000
QUESTIONS = Path(__file__).parents[1] / "tests/documents/searching/cases/handbook_tuning.jsonl"
_COLD = """import json, resource, sys
from lucy.handlers.search import handler
assert handler(json.loads(sys.argv[1]), None)["hits"]
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"""


def figures(source: Path, home: Path) -> Iterator[Figure]:
    pages, folder = sorted(source.rglob("*.md")), home / "large"
    copies = -(-PASSAGES // sum(len(cut_up(page.read_text())[1]) for page in pages))
    for number in range(copies):
        shutil.copytree(source, folder / str(number), ignore=shutil.ignore_patterns("*.png"))
    _sync(folder, home)
    unchanged = _sync(folder, home)
    with (folder / "0" / pages[0].relative_to(source)).open("a") as page:
        page.write("\n\nOne more paragraph, which is new.\n")
    detail = f"{copies * len(pages):,} pages; {unchanged:.1f} s with no change"
    yield Figure("A sync after one changed page", _sync(folder, home), 10, " s", detail)

    shelf = home / "state-knowledge"
    parts = {str(each.relative_to(shelf)): each for each in shelf.glob("synced/large/*.db")}
    request = {"parts": list(parts), "live": list(parts), "most": 5}
    queries = [json.loads(line)["query"] for line in QUESTIONS.read_text().splitlines()]
    start, first = time.perf_counter(), json.dumps(request | {"search": queries[0]})
    on_disk = os.environ | {"LUCY_KNOWLEDGE_FOLDER": str(shelf)}
    megabytes = int(subprocess.check_output([sys.executable, "-c", _COLD, first], env=on_disk))
    cold, size = time.perf_counter() - start, sum(each.stat().st_size for each in parts.values())
    detail = f"{cold:.1f} s cold, from an index of {size / 1e6:.0f} MB on disk"
    yield Figure("A search's memory", megabytes, 1024, " MB", detail)

    searcher, taken = Searcher(Shelf(shelf)), []
    for query in (queries[0], *queries):
        start = time.process_time()  # Of all threads, so it is what one core would need.
        searcher.answer(request | {"search": query})
        taken.append(1_000 * (time.process_time() - start))
    slow, detail = quantiles(taken[1:], n=20)[-1], f"the median is {median(taken[1:]):.0f} ms"
    yield Figure("A warm search, 95th percentile", slow, 300, " ms", detail)


def _sync(folder: Path, home: Path) -> float:
    command = [str(Path(sys.executable).with_name("lucy")), "knowledge", "sync", str(folder)]
    start, own = time.perf_counter(), {"LUCY_DATA_DIR": str(home), "SLACK_BOT_TOKEN": ""}
    subprocess.run(command, env=os.environ | own, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        given = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs"
        sys.exit(report(figures(given, Path(name))))
