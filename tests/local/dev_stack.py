"""Runs `lucy dev` as a process, with settings that lead it to the stand-ins."""

import json
import os
import random
import re
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from world.laptop import LUCY, PATIENCE, environment, eventually
from world.model import UTILITY


def model_settings(model):
    return {
        "OPENAI_BASE_URL": model.url,
        "OPENAI_API_KEY": "scripted-model-key",
        "LUCY_MODEL": "test/main",
        "LUCY_MODEL_UTILITY": UTILITY,
    }


def slack_settings(server, workspace):
    return {
        "SLACK_API_URL": server.api_url,
        "SLACK_BOT_TOKEN": workspace.token,
        "SLACK_SIGNING_SECRET": workspace.signing_secret,
    }


def spare_port():
    """One below those that the system hands out, so that nothing takes it during a restart."""
    while True:
        port = random.randrange(20_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def fetch(url, body=None, headers=None):
    try:
        with build_opener(ProxyHandler({})).open(Request(url, body, headers or {})) as response:
            return response.status, response.read()
    except HTTPError as error:
        with error:
            return error.code, error.read()


class Dev:
    def __init__(self, process, output):
        self.process, self.output = process, output
        self.url = eventually(self._address)

    def _address(self):
        assert self.process.poll() is None, self.output.read_text()
        found = re.search(r"listening at (http://[\d.:]+)", self.output.read_text())
        return found and found[1]

    def agent_pids(self):
        status, body = fetch(f"{self.url}/healthz")
        assert status == 200
        return json.loads(body)["agent_pids"]

    def ask(self, workspace, text, **fields):
        dm = workspace.add_channel("ada", "dm")
        message = workspace.write(workspace.add_person("Ada"), dm, text, **fields)
        signed = workspace.sign(workspace.events(message)[0])
        assert fetch(f"{self.url}/slack/events", signed.body.encode(), signed.headers)[0] == 200
        return message


@contextmanager
def running(folder, port=0, **settings):
    output = folder / "output"
    with output.open("w") as stream:
        process = subprocess.Popen(
            [LUCY, "dev", "--port", str(port)],
            env=environment(folder, **settings),
            stdout=stream,
            stderr=stream,
        )
    try:
        yield Dev(process, output)
    finally:
        process.terminate()
        process.wait(PATIENCE)


def picture(page, name):
    """Save how the page looks, if `PLAYGROUND_SCREENSHOTS` names a folder."""
    if folder := os.environ.get("PLAYGROUND_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
