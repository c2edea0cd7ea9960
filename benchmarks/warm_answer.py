"""The CPU time of one answer with no tool, beside one bare model call and one bare post."""

import sys
from collections.abc import Iterator

from benchmarks.measure import Figure, report
from benchmarks.rig.container import typical
from benchmarks.rig.stage import QUESTION, Stage

WARM_UP, ROUNDS = 3, 21


def figures() -> Iterator[Figure]:
    with Stage() as stage:
        triage, agent = (stage.enter_context(stage.lucy(name)) for name in ("triage", "agent"))
        bare = stage.enter_context(stage.baseline("bare"))
        event = {
            "model": stage.model.url,
            "text": QUESTION,
            "slack": stage.slack.api_url,
            "token": stage.workspace.token,
            "channel": stage.workspace.add_channel("bare").id,
        }
        pairs = [
            (stage.turn(triage, agent)[1], bare.invoke(event)[1]) for _ in range(WARM_UP + ROUNDS)
        ]
    lucy, least = map(typical, zip(*pairs[WARM_UP:], strict=True))
    yield Figure("warm answer, CPU", lucy.cpu / least.cpu, 8, "x", f"Lucy {lucy}; bare {least}")


if __name__ == "__main__":
    sys.exit(report(figures()))
