"""The sandbox function: run one command among the files given, and hand back those that it made.

It uses the standard library only. Files come and go by presigned links, one for each. What
confines the command is outside this file: the function's network and role on AWS, and bubblewrap
on a laptop.
"""

import hashlib
import json
import os
import select
import shutil
import signal
import socket
import ssl
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from io import BufferedReader
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

MOST_SECONDS = 600
OUTPUT_BYTES = 48 * 1024
FILE_BYTES = 200 * 1024 * 1024
"""The limit on the files that come back from one folder, together."""
MOST_FILES = 10
MOST_NAMED = 20
UNPOSTED = "work/"
_INHERITED = ("PATH", "LD_LIBRARY_PATH")
_PIPE_BYTES = 64 * 1024
_LAYER = "/opt/python"


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    if "abort" in event:  # On Lambda the command runs in another environment, out of reach.
        return {}
    try:
        return _serve(event, time.monotonic() + min(event["seconds"], MOST_SECONDS))
    except _NoTransfer as error:
        return {"fault": str(error)}


def _serve(event: dict[str, Any], deadline: float) -> dict[str, Any]:
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="lucy-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(scratch), "files")
        (folder / UNPOSTED).mkdir(parents=True)
        given = {
            name: _download(event["address"], link, folder / name)
            for name, link in event["files"].items()
        }
        # Opened before the command runs, since the command could replace a folder with a link.
        held = {at: os.open(folder / at, os.O_RDONLY | os.O_DIRECTORY) for at in ("", UNPOSTED)}
        for each in held.values():
            stack.callback(os.close, each)
        output = stack.enter_context(tempfile.TemporaryFile())
        ran = _run(event["command"], folder, deadline, output)
        ran |= {"files": [], "left": []}
        links = iter(event["links"])
        for at, each in held.items():
            for name, file in _made(each, at, given):
                if file:
                    _upload(event["address"], next(links), file)
                ran["files" if file else "left"].append(name.encode(errors="replace").decode())
        if ran["size"] > OUTPUT_BYTES:
            _upload(event["address"], next(links), output)
            ran["files"].append(f"{UNPOSTED}output.txt")
        return ran | {"left": ran["left"][:MOST_NAMED]}


def _run(command: str, folder: Path, deadline: float, output: IO[bytes]) -> dict[str, Any]:
    scratch = str(folder.parent)
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"HOME": scratch, "TMPDIR": scratch, "LANG": "C.UTF-8"}
    environment |= {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": _LAYER}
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
            size = _listen(shell, deadline, output)
            status = shell.poll()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    output.seek(0)
    start = output.read(OUTPUT_BYTES)
    if size > OUTPUT_BYTES:  # Half a line could pass for a whole one.
        start = start[: start.rfind(b"\n", OUTPUT_BYTES // 2) + 1 or None]
    return {"status": status, "output": start.decode(errors="replace"), "size": size}


def _listen(shell: "subprocess.Popen[bytes]", deadline: float, output: IO[bytes]) -> int:
    """Read output until the shell ends. A process that it left running may keep the pipe open."""
    assert shell.stdout
    pipe, size = shell.stdout.fileno(), 0
    while (left := deadline - time.monotonic()) > 0:
        has_ended = shell.poll() is not None
        if select.select([pipe], [], [], 0 if has_ended else 0.05)[0]:
            if not (chunk := os.read(pipe, _PIPE_BYTES)):
                with suppress(subprocess.TimeoutExpired):
                    shell.wait(left)
                break
            output.write(chunk[: max(0, FILE_BYTES - size)])
            size += len(chunk)
            if has_ended:  # A pipe holds one read's worth. Any more would not be the shell's.
                break
        elif has_ended:
            break
    return size


def _made(
    folder: int, at: str, given: dict[str, bytes]
) -> Iterator[tuple[str, BufferedReader | None]]:
    """What is new or changed in a folder, each with its file if it may go back."""
    count, room = 0, FILE_BYTES
    for name in sorted(os.listdir(folder)):
        if name.startswith(".") or f"{at}{name}/" == UNPOSTED:
            continue
        with _plain_file(folder, name) as file:
            if file and at + name in given and _digest(file) == given[at + name]:
                continue
            size = os.fstat(file.fileno()).st_size if file else 0
            # Slack takes no empty file.
            fits = 0 < size <= room and name.isprintable() and count < MOST_FILES
            count, room = count + fits, room - size * fits
            yield at + name, file if fits else None


@contextmanager
def _plain_file(folder: int, name: str) -> Iterator[BufferedReader | None]:
    try:
        # The flags stop a link from being followed, and a pipe from being waited for.
        opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError:
        yield None
        return
    if stat.S_ISREG(os.fstat(opened).st_mode):
        with os.fdopen(opened, "rb") as file:
            yield file
    else:
        os.close(opened)
        yield None


def _digest(file: BufferedReader) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()


class _NoTransfer(Exception):
    pass


def _download(address: str, link: str, path: Path) -> bytes:
    with _request(address, "GET", link) as response, path.open("wb") as file:
        shutil.copyfileobj(response, file)
        if response.length:  # http.client takes a body that breaks off for one that has ended.
            raise _NoTransfer("a file came only in part")
    with path.open("rb") as written:
        return _digest(written)


def _upload(address: str, link: str, file: IO[bytes]) -> None:
    file.seek(0)
    headers = {"Content-Length": str(os.fstat(file.fileno()).st_size), "If-None-Match": "*"}
    with _request(address, "PUT", link, body=file, headers=headers):
        pass


@contextmanager
def _request(address: str, method: str, link: str, **more: Any) -> Iterator[HTTPResponse]:
    """There is no DNS here, so the agent has looked the address up. The certificate is checked."""
    url = urlsplit(link)
    try:
        with closing(HTTPConnection(url.netloc, blocksize=2**16)) as connection:
            connection.sock = socket.create_connection((address, url.port or 443), timeout=15)
            if url.scheme == "https":
                tls = ssl.create_default_context()
                connection.sock = tls.wrap_socket(connection.sock, server_hostname=url.hostname)
            connection.request(method, f"{url.path}?{url.query}", **more)
            if (response := connection.getresponse()).status != 200:
                raise _NoTransfer(f"HTTP {response.status}")
            yield response
    except (OSError, HTTPException) as error:
        raise _NoTransfer(type(error).__name__) from None


if __name__ == "__main__":
    json.dump(handler(json.load(sys.stdin), None), sys.stdout)
