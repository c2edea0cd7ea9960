"""Reduces a request meant for a large model to what a tiny one can follow."""

import re
from collections.abc import Sequence

from lucy.local.template import Json

SYSTEM = "You are a helpful AI assistant named Lucy. Give a short answer in one or two sentences."
TURNS = 7
CHARACTERS = 3_000
"""Reading takes about a second for each thousand."""

_DATA_BLOCK = re.compile(r"<(data-[0-9a-f]+)[^<>]*>.*?</\1>", re.DOTALL)
_FILES = re.compile(r'<(data-[0-9a-f]+) about="the attached files">(.*?)</\1>', re.DOTALL)
# Notes on tone and checklists stand before the speaker's name.
_SPEAKER = re.compile(r"\A.*?^[^\n]{0,80}? \(<@\w+>\): ", re.DOTALL | re.MULTILINE)


def simplify(messages: Sequence[Json]) -> list[dict[str, str]]:
    """The latest turns, in plain words. The model echoes markup and rules instead of using them."""
    turns = [
        {"role": message["role"], "content": words}
        for message in messages
        if message["role"] in ("user", "assistant") and (words := _words(message))
    ][-TURNS:]
    while len(turns) > 1 and (turns[0]["role"] != "user" or _length(turns) > CHARACTERS):
        del turns[0]
    return [{"role": "system", "content": SYSTEM}, *turns]


def _words(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "\n".join(part["text"] for part in content if part["type"] == "text")
    content = _FILES.sub(r"\2", content)
    words = _SPEAKER.sub("", _DATA_BLOCK.sub("", content).strip())
    if len(words) > CHARACTERS:  # The question is at one end or the other of a long paste.
        return f"{words[: CHARACTERS // 2]}\n...\n{words[-CHARACTERS // 2 :]}"
    return words


def _length(turns: Sequence[dict[str, str]]) -> int:
    return sum(len(turn["content"]) for turn in turns)
