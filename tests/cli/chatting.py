"""Runs `lucy chat` to its end, in a folder that also holds its data."""

import subprocess

from world.laptop import LUCY, PATIENCE, environment


def chat(folder, *words, typed="", **settings):
    return subprocess.run(
        [LUCY, "chat", *words],
        env=environment(folder, **settings),
        cwd=folder,
        input=typed,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
    )
