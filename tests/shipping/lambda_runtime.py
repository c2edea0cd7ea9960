"""Runs a built function as Lambda does: under its runtime client, fed by the Runtime API."""

import json
import queue
import subprocess
import sys
import time
import uuid
from pathlib import Path

from werkzeug.wrappers import Response

from lucy.local.serving import LoopbackServer

BUILT = Path(__file__).parents[2] / ".aws-sam"
TIMEOUT_SECONDS = 900


def invoke(function, event, environment):
    """Start the function cold, invoke it once and return its result."""
    events, reports = [event], queue.SimpleQueue()

    def runtime_api(request):
        if request.method == "POST":
            reports.put((request.path, request.get_data()))
            return Response(status=202)
        if not events:
            return Response(status=410)  # Ends the runtime client.
        headers = {
            "Lambda-Runtime-Aws-Request-Id": str(uuid.uuid4()),
            "Lambda-Runtime-Deadline-Ms": str(int(time.time() + TIMEOUT_SECONDS) * 1000),
        }
        return Response(json.dumps(events.pop()), headers=headers, mimetype="application/json")

    with LoopbackServer(runtime_api) as api:
        layers = [] if function == "SearchFunction" else [BUILT / "host/python"]
        lambda_environment = {
            "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://"),
            "PYTHONPATH": ":".join(map(str, [*layers, BUILT / "host/runtime"])),
        }
        # -S hides the development environment, so that every import must come from the layer.
        ran = subprocess.run(
            [sys.executable, "-S", "-B", "-m", "awslambdaric", "app.handler"],
            cwd=BUILT / "build" / function,
            env=environment | lambda_environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
    print(ran.stdout)  # pytest shows it when a test fails.
    path, body = reports.get_nowait()
    assert path.endswith("/response"), body
    return json.loads(body)
