"""What was said in a voice or video clip. She does not listen: she reads Slack's transcript."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from lucy.config import Settings
from lucy.conversation import File, Json
from lucy.slack import files
from lucy.slack.client import Slack
from lucy.slack.files import NoFile

PAUSES = (1, 2, 3, 4)
"""A clip is posted before it is transcribed, so she waits this long for a transcript under way."""
WHOLE = "[Slack's automatic transcript, which may have misheard]"
PARTIAL = "[Only the start of Slack's automatic transcript. The rest could not be fetched]"
NOT_YET = "I cannot listen to it, and Slack is still making its transcript. Try again shortly."
ABSENT = "I cannot listen to it, and Slack has no transcript of it."


def transcript(clip: File, slack: Slack, settings: Settings, heed: Callable[[], None]) -> str:
    """The transcript as it now stands, under a line that says how much it is. Raises `NoFile`."""
    given = files.described(clip, slack)
    for pause in PAUSES:
        if _is_under_way(given):
            heed()
            slack.clock.sleep(pause)
            given = files.described(clip, slack)
    preview = (given.get("transcription") or {}).get("preview") or {}
    start = preview.get("content") or ""
    if start and not preview.get("has_more"):
        return f"{WHOLE}\n{start}"
    with suppress(NoFile):
        captions = replace(clip, url=given.get("vtt") or "", size=0)
        if whole := spoken(files.fetch(captions, settings, heed).decode("utf-8-sig", "replace")):
            return f"{WHOLE}\n{whole}"
    if not start:
        raise NoFile(NOT_YET if _is_under_way(given) else ABSENT)
    return f"{PARTIAL}\n{start}"


def spoken(captions: str) -> str:
    """The words of a WebVTT file, a cue a line. Empty if it is no such file."""
    if not captions.startswith("WEBVTT"):
        return ""
    blocks = re.split(r"\n{2,}", captions.replace("\r\n", "\n"))
    cues = (block.partition("-->")[2].partition("\n")[2] for block in blocks)
    voiced = (re.sub(r"<v(?:\.[\w.]+)? ([^<>]*)>", r"\1: ", cue) for cue in cues)
    lines = (" ".join(html.unescape(re.sub(r"<[^<>]*>", "", cue)).split()) for cue in voiced)
    return "\n".join(line.removeprefix("- ") for line in lines if line)


def _is_under_way(given: Json) -> bool:
    return bool((given.get("transcription") or {}).get("status") == "processing")
