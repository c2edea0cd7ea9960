"""The sandbox function's own code under bubblewrap, with no network and no home directory."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path

import psutil
from werkzeug.wrappers import Response

from lucy.clients.sandbox import ANSWER_SECONDS, PROGRAMS
from lucy.local import template
from lucy.local.endpoint import OPEN_THE_PORT, Endpoint
from lucy.local.serving import json_response

_APP = Path(__file__).with_name("sandbox_app.py")
# Not all of /usr, since a container may keep this project and its .env there.
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("lib", "lib64")),
    *("/usr/libexec", "/usr/share", "/etc/ld.so.cache"),
)
_ON_LAMBDA = {"sh": "bash", "awk": "gawk"}
MEMORY_BYTES = int(template.read()["Parameters"]["MaxMemory"]["Default"]) * 2**20
WATCH_SECONDS = 0.05
_PYTHON, _LAYER = "/var/lang", "/opt/python"
_IN_THE_LAYER = ("pandas", "numpy", "python-dateutil", "six", "tzdata", "openpyxl", "et-xmlfile")
"""Of AWS's pandas layer, what this machine has too."""
_RUNNING: dict["subprocess.Popen[bytes]", str] = {}
"""Each sandbox, with the name by which its command can be aborted."""


@cache
def works() -> bool:
    """Whether bubblewrap runs here. Many containers and some kernels forbid its namespaces."""
    trial = {"command": "python3 -c 'import csv, zipfile'", "files": {}, "links": [], "seconds": 30}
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
    endpoint = Endpoint(json.loads(payload))
    with (
        endpoint.served() as way_out,
        subprocess.Popen(
            _command(way_out.fileno()),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=environment,
            pass_fds=[way_out.fileno()],
        ) as process,
    ):
        _RUNNING[process] = endpoint.event.get("name", "")
        has_ended = threading.Event()
        threading.Thread(target=_limit_memory, args=(process, has_ended), daemon=True).start()
        try:
            output, _ = process.communicate(json.dumps(endpoint.event).encode(), ANSWER_SECONDS)
        finally:
            has_ended.set()
            del _RUNNING[process]
            process.kill()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "bwrap")
    return output


def _limit_memory(process: "subprocess.Popen[bytes]", has_ended: threading.Event) -> None:
    """End the whole sandbox when it is out of memory, as Lambda does. Rlimits count per process."""
    while not has_ended.wait(WATCH_SECONDS):
        if _bytes_held(process.pid) > MEMORY_BYTES:
            process.kill()


def _bytes_held(pid: int) -> int:
    """The memory of all its processes, and of its /tmp, which is kept in memory."""
    held, gone = 0, (psutil.Error, OSError)
    with suppress(*gone):
        inside = psutil.Process(pid).children(recursive=True)
        for each in inside:
            with suppress(*gone):
                held += each.memory_info().rss
        # The first is bubblewrap's own, which sees this machine's /tmp until it starts the second.
        held += sum(shutil.disk_usage(f"/proc/{each.pid}/root/tmp").used for each in inside[1:2])
    return held


def _command(way_out: int) -> list[str]:
    if (bwrap := shutil.which("bwrap")) is None:
        raise FileNotFoundError("bwrap")
    # This Python often lives in the home directory, so its parts are shown somewhere else.
    shown = {path: path for path in _SYSTEM}
    shown |= {f"{_PYTHON}/{name}": f"{sys.base_prefix}/{name}" for name in ("lib", "lib64")}
    shown |= {f"{_PYTHON}/bin/{name}": sys.executable for name in ("python", "python3")}
    which = partial(shutil.which, path="/usr/bin:/bin")
    found = {name: which(_ON_LAMBDA.get(name, name)) or which(name) for name in PROGRAMS}
    shown |= {f"/usr/bin/{name}": path for name, path in found.items() if path}
    shown |= {"/var/task/app.py": str(_APP), **_layer()}
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    for inside, outside in shown.items():
        command += ["--ro-bind-try", str(Path(outside).resolve()), inside]
    command += ["--symlink", "usr/bin", "/bin", "--proc", "/proc", "--tmpfs", "/tmp"]
    # Lambda has no /dev/shm to write to either.
    command += ["--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"]
    command += ["--chdir", "/", f"{_PYTHON}/bin/python3", "-IS", "-c", OPEN_THE_PORT, str(way_out)]
    return [*command, "-IS", "/var/task/app.py"]


@cache
def _layer() -> dict[str, str]:
    installed = (each for name in _IN_THE_LAYER for each in metadata.distributions(name=name))
    return {
        f"{_LAYER}/{top}": str(each.locate_file(top))
        for each in installed
        for top in {file.parts[0] for file in each.files or ()} - {"..", "__pycache__"}
    }
