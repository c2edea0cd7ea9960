import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_decision_has_a_reason_a_place_and_a_test_that_runs():
    # The empty -k lifts any selection that this run has from its environment.
    selection = ["-k", "", "-m", "not (skip or xfail or built)"]
    listing = [sys.executable, "-m", "pytest", "--collect-only", *selection]
    collected = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    running = set(re.findall(r"::(test_\w+)", collected))
    lines = (ROOT / "docs/decisions.md").read_text().splitlines()
    rows = [line for line in lines if line.startswith("| ") and not line.startswith("| Decision")]
    assert rows
    for row in rows:
        _, why, place, test = (cell.strip(" `") for cell in row.strip("|").split("|"))
        assert why, row
        path, name = place.split(": ")
        source = (ROOT / "layers/shared/lucy" / path).read_text()
        assert re.search(rf"^ *(def |class |){name}\b[(: ]", source, re.MULTILINE), row
        assert test in running, row
