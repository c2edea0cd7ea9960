"""Work on a person's file in a process of its own, with limits on time and memory.

Whatever the file holds, it can then neither bring the worker down nor keep it from hearing a stop,
and no library for files ever loads in the worker. The process is given no secret.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lucy.documents.reading.limits import MB, Unreadable, is_disk_full
from lucy.documents.reading.parts import Reading

Heed = Callable[[], None]
"""Called while the work goes on. If it raises, the work is killed."""

READING_SECONDS = 180
TICK_SECONDS = 0.25
WORKERS_OWN_MB = 224
_INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", "TMPDIR")


def read_apart(
    name: str, path: Path, folder: Path, is_hers: bool = False, heed: Heed = lambda: None
) -> Reading:
    function, arguments = "lucy.documents.reading.formats:read", (name, path, folder, is_hers)
    return run_apart(function, *arguments, seconds=READING_SECONDS, heed=heed)


def run_apart(function: str, *arguments: Any, seconds: float, heed: Heed) -> Reading:
    """Call a function, named as `module:name`. Raises its `Unreadable`, or one for a limit."""
    megabytes = int(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", 1024)) - WORKERS_OWN_MB
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(megabytes), str(int(seconds) + 1)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A library's warning may quote the file.
        env=_environment(),
    ) as process:
        try:
            output = _await(process, pickle.dumps((function, arguments)), seconds, heed)
        finally:
            process.kill()
    if process.returncode:
        raise Unreadable(f"It is damaged, or needs more than the {megabytes} MB of memory I have.")
    result: Reading | Unreadable = pickle.loads(output)
    if isinstance(result, Unreadable):
        raise result
    return result


def _environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # Lambda's bootstrap, and not the environment, puts the layer on the path.
    return kept | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONUTF8": "1"}


def _await(process: "subprocess.Popen[bytes]", given: bytes, seconds: float, heed: Heed) -> bytes:
    assert process.stdin
    with process.stdin:
        process.stdin.write(given)
    process.stdin, deadline = None, time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=TICK_SECONDS)[0]
        heed()
    raise Unreadable(f"It takes over {seconds:.0f} seconds, the most that I give it.")


def _serve(megabytes: int, seconds: int) -> None:
    if sys.platform == "linux":  # macOS takes no limit on memory.
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # In case the worker dies.
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MB, megabytes * MB))
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # A library may print.
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = resolve_name(function)(*arguments)
    except Unreadable as error:
        result = error
    except MemoryError:
        result = Unreadable(f"It needs more than the {megabytes} MB of memory that I have for it.")
    except Exception as error:  # noqa: BLE001  Its message may quote the file.
        fault = f"My reader broke off ({type(error).__name__}), by a fault of its own."
        result = Unreadable(
            "It needs more room than my disk has." if is_disk_full(error) else fault
        )
    pickle.dump(result, answer)


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
