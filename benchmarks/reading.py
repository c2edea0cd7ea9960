"""Reading files: the cost of a large sheet, and how each format's cost grows with its size."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Figure, medians, report, steepest_rise
from benchmarks.rig import files
from lucy.documents.reading.formats import read

ROWS = 99_000
_MEASURED = """
import os, sys
_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(bool(status))
"""
"""A process starts with its parent's peak of memory, so a small one has to be the parent."""


def large_sheet(folder: Path) -> Iterator[Figure]:
    files.xlsx(path := folder / "large.xlsx", ROWS)
    lucy = [str(Path(sys.executable).with_name("lucy")), "read", os.fspath(path)]
    ran = subprocess.run([sys.executable, "-c", _MEASURED, *lucy], capture_output=True, check=True)
    assert f"{ROWS:,}".encode() in ran.stdout
    seconds, megabytes = map(float, ran.stderr.split())
    yield Figure(f"lucy read, {ROWS:,} rows, CPU", seconds, 5, " s")
    yield Figure("The same, largest process", megabytes, 300, " MB")


def growth(folder: Path) -> Iterator[Figure]:
    for ending, (make, usual) in files.USUAL.items():
        sizes, jobs = (usual, 10 * usual), []
        for size in sizes:
            make(path := folder / f"{size}.{ending}", size)
            jobs.append(partial(read, path.name, path, folder))
        seconds = medians(jobs, rounds=3)
        detail = " and ".join(f"{each * 1000:,.0f} ms" for each in seconds)
        yield Figure(
            f"{ending}, cost a unit at ten times", steepest_rise(seconds, sizes), 1.25, "x", detail
        )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        sys.exit(report(each for part in (large_sheet, growth) for each in part(Path(name))))
