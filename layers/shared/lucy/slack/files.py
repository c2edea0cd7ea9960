"""Downloading a file from Slack. The bot token goes to Slack's own file host and nowhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from lucy.config import Settings
from lucy.conversation import File
from lucy.documents.reading.limits import LARGEST_FILE, TOO_LARGE

SECONDS = 60
_FILE_HOST = ("https", "files.slack.com")
_SIGN_IN = "Slack sent its sign-in page instead of the file. My app may lack the files:read scope."


class NoFile(Exception):
    """A file could not be downloaded. The message names the cause."""


def download(file: File, settings: Settings, path: Path, heed: Callable[[], None]) -> None:
    """`heed` is called along the way, and may raise to break off."""
    with _opened(file, settings) as response, path.open("wb") as copy:
        for chunk in _content(response, file):
            copy.write(chunk)
            heed()


def check(file: File, settings: Settings) -> None:
    """Raise `NoFile` unless Slack would still hand the file over."""
    with _opened(file, settings) as response:
        if _is_a_page(response):
            list(_content(response, file))


@contextmanager
def _opened(file: File, settings: Settings) -> Iterator[httpx2.Response]:
    if file.size > LARGEST_FILE:
        raise NoFile(TOO_LARGE)
    if not _is_slacks(url := file.url, settings):
        raise NoFile("It is not stored in Slack, or Slack does not let me see it.")
    headers = {"authorization": f"Bearer {settings.bot_token}"}
    try:
        with httpx2.Client(headers=headers, timeout=15) as http:
            for _ in range(4):
                with http.stream("GET", url) as response:
                    if response.next_request is None:
                        yield _served(response)
                        return
                # Slack turns a request that it will not serve towards the sign-in page.
                if not _is_slacks(url := str(response.next_request.url), settings):
                    break
    except httpx2.HTTPError:
        raise NoFile("The download from Slack failed.") from None
    raise NoFile(_SIGN_IN)


def _served(response: httpx2.Response) -> httpx2.Response:
    if response.status_code != 200:
        raise NoFile(f"Slack would not hand it over (HTTP {response.status_code}).")
    return response


def _content(response: httpx2.Response, file: File) -> Iterator[bytes]:
    size, deadline = 0, time.monotonic() + SECONDS
    for chunk in response.iter_bytes():
        if (size := size + len(chunk)) > LARGEST_FILE:
            raise NoFile(TOO_LARGE)
        if time.monotonic() > deadline:
            raise NoFile(f"The download took over {SECONDS} seconds.")
        yield chunk
    # The sign-in page comes with a 200 too. Its size tells it from a page that someone attached.
    if _is_a_page(response) and size != file.size:
        raise NoFile(_SIGN_IN)


def _is_a_page(response: httpx2.Response) -> bool:
    return "text/html" in response.headers.get("content-type", "")


def _is_slacks(url: str, settings: Settings) -> bool:
    """Whether a URL is on Slack's file host. A stand-in serves files on its API's host."""
    api = urlsplit(settings.slack_url)
    try:
        origin = urlsplit(url)[:2]
    except ValueError:
        return False
    return origin == _FILE_HOST or (origin == api[:2] and api.hostname != "slack.com")
