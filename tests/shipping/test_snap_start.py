"""SnapStart, as far as it goes without Lambda: the real start, then the hooks of a restore."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lucy.local import template

ROOT = Path(__file__).parents[2]
RESTORE_TWICE = """
import json, os, sys, threading, types
hooks, connections = [], []
sys.modules["snapshot_restore_py"] = types.SimpleNamespace(register_after_restore=hooks.append)
sys.addaudithook(lambda event, _: event == "socket.connect" and connections.append(event))
import app, random
from lucy.handlers import wiring

state, draws = random.getstate(), []
for _ in range(2):
    random.setstate(state)
    for hook in hooks:
        hook()
    draws.append(random.random())
print(json.dumps({
    "draws": draws,
    "held": len(connections) + wiring.aws.cache_info().currsize + threading.active_count() - 1,
    "has_slack": "slack_sdk" in sys.modules,
}))
"""


@pytest.mark.parametrize("function", ["triage", "agent"])
def test_a_snapshot_holds_code_alone_and_each_restore_draws_its_own_numbers(function):
    snapshot = json.loads(
        subprocess.check_output(
            [sys.executable, "-B", "-c", RESTORE_TWICE],
            cwd=ROOT / "functions" / function,
            env=os.environ | {"AWS_LAMBDA_INITIALIZATION_TYPE": "snap-start"},
        )
    )

    assert len(set(snapshot["draws"])) == 2
    assert snapshot["held"] == 0  # No connection, client or thread.
    assert snapshot["has_slack"]


@pytest.mark.parametrize("function", ["TriageFunction", "AgentFunction"])
def test_snap_start_is_off_until_it_is_asked_for(function):
    stack = template.read()

    def applies_on(value):
        is_on = template.resolve(stack["Conditions"]["HasSnapStart"], {"SnapStart": value})
        declared = stack["Resources"][function]["Properties"]["SnapStart"]["ApplyOn"]
        return template.resolve(declared, {"HasSnapStart": is_on})

    assert applies_on(stack["Parameters"]["SnapStart"]["Default"]) == "None"
    assert applies_on("true") == "PublishedVersions"
