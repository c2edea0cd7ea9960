"""The sandbox function: run one command among the files given, and return what it made.

It has no layer, so it uses the standard library only. What confines the command is outside this
file: the function's network and role on AWS, and bubblewrap on a laptop.
"""

import base64
import json
import os
import select
import signal
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

MOST_SECONDS = 600
OUTPUT_BYTES = 64 * 1024
FILE_BYTES = 4 * 1024 * 1024
"""The limit on returned files. In base 64, with the output, it just fits Lambda's 6 MB response."""
MOST_FILES = 10
MOST_NAMED = 20
_INHERITED = ("PATH", "LD_LIBRARY_PATH")


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    if "abort" in event:  # On Lambda the command runs in another environment, out of reach.
        return {}
    given = {name: base64.b64decode(content) for name, content in event["files"].items()}
    with tempfile.TemporaryDirectory(prefix="lucy-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "files")
        folder.mkdir()
        for name, content in given.items():
            (folder / Path(name).name).write_bytes(content)
        # Opened before the command runs, since the command could replace the folder with a link.
        held = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            ran = _run(event["command"], folder, min(event["seconds"], MOST_SECONDS))
            return ran | _collect(held, given)
        finally:
            os.close(held)


def _run(command: str, folder: Path, seconds: float) -> dict[str, Any]:
    scratch = str(folder.parent)
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"HOME": scratch, "TMPDIR": scratch, "LANG": "C.UTF-8"}
    environment |= {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    with subprocess.Popen(
        ["bash", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as shell:
        try:
            output, size = _listen(shell, time.monotonic() + seconds)
            status = shell.poll()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    return {"status": status, "output": output.decode(errors="replace"), "size": size}


def _listen(shell: "subprocess.Popen[bytes]", deadline: float) -> tuple[bytes, int]:
    """Read output until the shell ends. A process that it left running may keep the pipe open."""
    assert shell.stdout
    pipe, kept, size = shell.stdout.fileno(), b"", 0
    while (left := deadline - time.monotonic()) > 0:
        has_ended = shell.poll() is not None
        if select.select([pipe], [], [], 0 if has_ended else 0.05)[0]:
            if not (chunk := os.read(pipe, OUTPUT_BYTES)):
                with suppress(subprocess.TimeoutExpired):
                    shell.wait(left)
                break
            kept += chunk[: OUTPUT_BYTES - len(kept)]
            size += len(chunk)
            if has_ended:  # A pipe holds one read's worth. Any more would not be the shell's.
                break
        elif has_ended:
            break
    return kept, size


def _collect(folder: int, given: dict[str, bytes]) -> dict[str, Any]:
    files: dict[str, str] = {}
    left, room = [], FILE_BYTES
    for name in sorted(os.listdir(folder)):
        content = _plain_file(folder, name)
        if name.startswith(".") or (content is not None and content == given.get(name)):
            continue
        # Slack takes no empty file.
        if content and name.isprintable() and len(content) <= room and len(files) < MOST_FILES:
            files[name] = base64.b64encode(content).decode()
            room -= len(content)
        else:
            left.append(name.encode(errors="replace").decode())
    return {"files": files, "left": left[:MOST_NAMED]}


def _plain_file(folder: int, name: str) -> bytes | None:
    """A regular file's bytes, or None. It reads one byte past the limit, to show an excess."""
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(name, dir_fd=folder).st_mode):
            # The flags and the second check stop a surviving process from swapping the file.
            opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            with os.fdopen(opened, "rb") as file:
                if stat.S_ISREG(os.fstat(opened).st_mode):
                    return file.read(FILE_BYTES + 1)
    return None


if __name__ == "__main__":
    json.dump(handler(json.load(sys.stdin), None), sys.stdout)
