"""Runs each client scenario of MCP's conformance suite against `client.py`, and counts them."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

OLDEST_NODE = 22
PROGRAM = "node_modules/@modelcontextprotocol/conformance/dist/index.js"
CLIENT = shlex.join([sys.executable, str(Path(__file__).with_name("client.py"))])
ON_LOOPBACK = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
"""The suite's servers listen on every interface, so they get a network that has only one."""
_NO_PERSON = "An extension for a service's own account. She signs in only as a person."
EXCEPTIONS = {
    "auth/client-credentials-jwt": _NO_PERSON,
    "auth/client-credentials-basic": _NO_PERSON,
    "auth/cross-app-access-complete-flow": (
        "An extension that trades a token from a company's identity provider. She holds none."
    ),
}


@dataclass(frozen=True)
class Outcome:
    scenario: str
    status: int
    output: str

    @property
    def has_passed(self) -> bool:
        """A warning is not a pass, and nor is a run in which nothing was checked."""
        is_clean = re.search(
            r"^Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings$", self.output, re.MULTILINE
        )
        return self.status == 0 and bool(is_clean)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where npm installed the suite")
    program = ("node", str(parser.parse_args().folder / PROGRAM))
    if lack := _lack():
        return _refuse(lack)
    listing = subprocess.check_output([*program, "list", "--client"], text=True)
    with ThreadPoolExecutor(2) as pool:
        scenarios = re.findall(r"^  - (\S+)", listing, re.MULTILINE)
        return report(pool.map(partial(_run, program), scenarios), EXCEPTIONS)


def report(outcomes: Iterable[Outcome], exceptions: Mapping[str, str]) -> int:
    passed, seen, surprises = 0, set[str](), 0
    for each in outcomes:
        reason = exceptions.get(each.scenario)
        if each.has_passed and reason:
            print(f"FAIL  {each.scenario}: It passes, so take it off the list of exceptions.")
        elif each.has_passed:
            print(f"ok    {each.scenario}", flush=True)
        elif reason:
            print(f"no    {each.scenario}: {reason}", flush=True)
        else:
            print(f"FAIL  {each.scenario}\n{each.output}", flush=True)
        seen.add(each.scenario)
        passed += each.has_passed
        surprises += each.has_passed == bool(reason)
    for scenario in sorted(exceptions.keys() - seen):
        print(f"FAIL  {scenario}: It is on the list of exceptions, and not in the suite.")
        surprises += 1
    print(f"\n{passed} of {len(seen)} scenarios pass. Unexpected results: {surprises}.")
    return 1 if surprises or not passed else 0


def _run(program: tuple[str, ...], scenario: str) -> Outcome:
    words = [*ON_LOOPBACK, *program, "client", "--command", CLIENT, "--scenario", scenario]
    ran = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return Outcome(scenario, ran.returncode, ran.stdout)


def _lack() -> str:
    """What this machine lacks, if anything."""
    if missing := [each for each in ("node", "unshare", "ip") if not shutil.which(each)]:
        return f"Linux, and these programs: {', '.join(missing)}"
    version = subprocess.check_output(["node", "--version"], text=True).strip()
    if int(version.removeprefix("v").partition(".")[0]) < OLDEST_NODE:
        return f"Node.js {OLDEST_NODE} or newer, and `node` is {version}"
    tried = subprocess.run([*ON_LOOPBACK, "true"], capture_output=True, text=True)
    return f"a network namespace ({tried.stderr.strip()})" if tried.returncode else ""


def _refuse(lack: str) -> int:
    print(f"No scenario was run. The suite needs {lack}.", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
