"""Task 200 of a thread beside task 20.

moto slows as its table grows, so both threads are in one table and get their tasks alternately.
Each figure is the median of the nine tasks around the one named.
"""

import sys
from collections.abc import Iterator
from statistics import median

from benchmarks.measure import Figure, report
from benchmarks.rig.container import typical
from benchmarks.rig.stage import Stage
from lucy.conversation import Json

AROUND = 4


def figures() -> Iterator[Figure]:
    with Stage() as stage:
        triage, agent = (stage.enter_context(stage.lucy(name)) for name in ("triage", "agent"))

        def thread_before(task: int) -> Json:
            root = stage.turn(triage, agent)[0]
            for _ in range(task - 2):
                stage.turn(triage, agent, root)
            return root

        roots = thread_before(200 - AROUND), thread_before(20 - AROUND)
        pairs = [[stage.turn(triage, agent, root) for root in roots] for _ in range(2 * AROUND + 1)]
    threads = list(zip(*pairs, strict=True))
    late, early = (typical(cost for _, cost, _ in tasks) for tasks in threads)
    many, few = (median(items for _, _, items in tasks) for tasks in threads)
    yield Figure("task 200 to task 20, wall", late.wall / early.wall, 2, "x", f"task 200 {late}")
    yield Figure("task 200 to task 20, CPU", late.cpu / early.cpu, 2, "x", f"task 20 {early}")
    yield Figure("task 200 to task 20, items read", many / few, 2, "x", f"{many:g} and {few:g}")


if __name__ == "__main__":
    sys.exit(report(figures()))
