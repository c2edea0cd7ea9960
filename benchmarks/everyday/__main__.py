"""`make check-model`: score the demo model over both APIs, or the model that the settings name."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.everyday.judge import fault_in
from benchmarks.everyday.office import own_model, running
from lucy.config import ConfigError
from lucy.local.errors import StackError
from lucy.local.model import weights
from lucy.local.slack.records import Json

BAR = 0.6
LOGS = Path(".tools")


def main() -> int:
    parser = argparse.ArgumentParser(prog="make check-model", description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the requests for tuning prompts on")
    parser.add_argument("--api", choices=("chat", "responses"), help="only this API")
    parser.add_argument("--kind", action="append", help="only requests of this kind")
    arguments = parser.parse_args()
    file = Path(__file__).with_name("tuning.jsonl" if arguments.tuning else "held_out.jsonl")
    cases = list(map(json.loads, file.read_text().splitlines()))
    if not (cases := [c for c in cases if c["kind"] in (arguments.kind or [c["kind"]])]):
        parser.error("no request is of that kind")
    if not (model := own_model()):
        weights.fetch()  # Here, where its progress bar shows.
    apis = [arguments.api] if arguments.api else [] if model else ["chat", "responses"]
    runs = [model | {"LUCY_MODEL_API": api} for api in apis] or [model]
    passes = [_score(settings, cases, shows_misses=arguments.tuning) for settings in runs]
    return 0 if all(passes) else 1


def _score(settings: Mapping[str, str], cases: Sequence[Json], *, shows_misses: bool) -> bool:
    """Misses among the held-out requests are not shown, so that nobody tunes on them."""
    api = settings.get("LUCY_MODEL_API", "its usual API")
    LOGS.mkdir(exist_ok=True)
    log = LOGS / f"check-model-{settings.get('LUCY_MODEL_API', 'own')}.log"
    print(f"{len(cases)} requests over {api}, logged in {log}", flush=True)
    marks: defaultdict[str, list[bool]] = defaultdict(list)
    with running(settings, log) as office:
        for case in cases:
            fault = fault_in(office.ask(case["say"], case.get("given", {})), case["expect"])
            marks[case["kind"]].append(not fault)
            told = f"\n{case['say']}\n    {fault}\n" if shows_misses else "x"
            print(told if fault else ".", end="", flush=True)
        refusals = office.refusals()
    right = sum(map(sum, marks.values()))
    print("\n" + ", ".join(f"{kind} {sum(each)}/{len(each)}" for kind, each in marks.items()))
    print(f"Right: {right} of {len(cases)} ({right / len(cases):.0%}, bar {BAR:.0%}).")
    print(f"Refused: {len(refusals)} (bar 0).", *dict.fromkeys(refusals), sep="\n    ")
    return right >= BAR * len(cases) and not refusals


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ConfigError, StackError) as error:
        sys.exit(str(error))
