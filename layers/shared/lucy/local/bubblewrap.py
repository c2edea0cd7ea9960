"""The sandbox function's own code under bubblewrap, with no network and no home directory."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from werkzeug.wrappers import Response

from lucy.clients.sandbox import ANSWER_SECONDS
from lucy.local.serving import json_response

_APP = Path(__file__).with_name("sandbox_app.py")
# Not all of /usr, since a container may keep this project and its .env there.
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("bin", "lib", "lib64")),
    *("/usr/libexec", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache"),
)
_PYTHON = "/opt/python"
_RUNNING: dict["subprocess.Popen[bytes]", str] = {}
"""Each sandbox, with the name by which its command can be aborted."""


@cache
def works() -> bool:
    """Whether bubblewrap runs here. Many containers and some kernels forbid its namespaces."""
    trial = {"command": "python3 -c 'import csv, decimal, zipfile'", "files": {}, "seconds": 30}
    try:
        return bool(json.loads(_run(json.dumps(trial).encode()))["status"] == 0)
    except (OSError, subprocess.SubprocessError):
        return False


def invoke(payload: bytes) -> Response:
    """Answer as Lambda's Invoke does. Every call has an environment of its own."""
    if name := json.loads(payload).get("abort"):
        for process in [each for each, its in _RUNNING.copy().items() if its == name]:
            process.kill()  # All that it started dies with it.
        return Response(status=202)
    try:
        return Response(_run(payload), mimetype="application/json")
    except (OSError, subprocess.SubprocessError):
        response = json_response({"errorType": "Runtime.ExitError"})
        response.headers["X-Amz-Function-Error"] = "Unhandled"
        return response


def _run(payload: bytes) -> bytes:
    environment = {"PATH": f"{_PYTHON}/bin:/usr/bin:/bin", "LD_LIBRARY_PATH": f"{_PYTHON}/lib"}
    pipe, environment = subprocess.PIPE, environment | {"LANG": "C.UTF-8"}
    with subprocess.Popen(
        _command(), stdin=pipe, stdout=pipe, stderr=pipe, env=environment
    ) as process:
        _RUNNING[process] = json.loads(payload).get("name", "")
        try:
            output, _ = process.communicate(payload, ANSWER_SECONDS)
        finally:
            del _RUNNING[process]
            process.kill()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "bwrap")
    return output


def _command() -> list[str]:
    if (bwrap := shutil.which("bwrap")) is None:
        raise FileNotFoundError("bwrap")
    # This Python often lives in the home directory, so its parts are shown somewhere else.
    shown = {path: path for path in _SYSTEM}
    shown |= {f"{_PYTHON}/{name}": f"{sys.base_prefix}/{name}" for name in ("lib", "lib64")}
    shown |= {f"{_PYTHON}/bin/{name}": sys.executable for name in ("python", "python3")}
    shown["/var/task/app.py"] = str(_APP)
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    for inside, outside in shown.items():
        command += ["--ro-bind-try", str(Path(outside).resolve()), inside]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--remount-ro", "/"]
    return [*command, "--chdir", "/", f"{_PYTHON}/bin/python3", "-I", "-S", "/var/task/app.py"]
