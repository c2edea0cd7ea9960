"""Downloading a file from Slack. The bot token goes to Slack's own file host and nowhere else."""

import time
from urllib.parse import urlsplit

import httpx2

from lucy.config import Settings
from lucy.conversation import File

LARGEST_FILE = 20 * 1024 * 1024
SECONDS = 60
_FILE_HOST = ("https", "files.slack.com")
_TOO_LARGE = f"It is larger than {LARGEST_FILE // 2**20} MB, the most that I read."
_SIGN_IN = "Slack sent its sign-in page instead of the file. My app may lack the files:read scope."


class NoFile(Exception):
    """A file could not be downloaded. The message names the cause."""


def download(file: File, settings: Settings) -> bytes:
    if file.size > LARGEST_FILE:
        raise NoFile(_TOO_LARGE)
    if not _is_slacks(file.url, settings):
        raise NoFile("It is not stored in Slack, or Slack does not let me see it.")
    headers = {"authorization": f"Bearer {settings.bot_token}"}
    try:
        with httpx2.Client(headers=headers, timeout=15) as http:
            return _follow(http, file, settings)
    except httpx2.HTTPError:
        raise NoFile("The download from Slack failed.") from None


def _follow(http: httpx2.Client, file: File, settings: Settings) -> bytes:
    url, deadline = file.url, time.monotonic() + SECONDS
    for _ in range(4):
        with http.stream("GET", url) as response:
            if response.next_request is None:
                return _content(response, file, deadline)
        # Slack turns a request that it will not serve towards the workspace's sign-in page.
        if not _is_slacks(url := str(response.next_request.url), settings):
            break
    raise NoFile(_SIGN_IN)


def _content(response: httpx2.Response, file: File, deadline: float) -> bytes:
    if response.status_code != 200:
        raise NoFile(f"Slack would not hand it over (HTTP {response.status_code}).")
    is_html = "html" in file.mimetype or file.name.lower().endswith((".html", ".htm"))
    if "text/html" in response.headers.get("content-type", "") and not is_html:
        raise NoFile(_SIGN_IN)
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > LARGEST_FILE:
            raise NoFile(_TOO_LARGE)
        if time.monotonic() > deadline:
            raise NoFile(f"The download took over {SECONDS} seconds.")
    return bytes(content)


def _is_slacks(url: str, settings: Settings) -> bool:
    """Whether a URL is on Slack's file host. A stand-in serves files on its API's host."""
    api = urlsplit(settings.slack_url)
    try:
        origin = urlsplit(url)[:2]
    except ValueError:
        return False
    return origin == _FILE_HOST or (origin == api[:2] and api.hostname != "slack.com")
