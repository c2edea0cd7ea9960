"""Downloading a file from Slack. The bot token goes to Slack's own file host and nowhere else."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import File, Json
from lucy.documents.reading.limits import LARGEST_FILE, MB, TOO_LARGE
from lucy.slack import canvas
from lucy.slack.client import Slack, SlackFailed
from lucy.slack.text import file_of

SECONDS = 60
MOST_IN_MEMORY = 20 * MB
MOST_STUBS = 20
"""How many are looked up at once. Slack allows a hundred look-ups a minute."""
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


def fetch(file: File, settings: Settings, heed: Callable[[], None]) -> bytes:
    """The bytes of something small, such as captions."""
    content = bytearray()
    with _opened(file, settings) as response:
        for chunk in _content(response, file):
            content += chunk
            if len(content) > MOST_IN_MEMORY:
                raise NoFile(f"It is over {MOST_IN_MEMORY // MB} MB, the most that I read of one.")
            heed()
    return bytes(content)


def fetch_canvas(file: File, settings: Settings, heed: Callable[[], None]) -> bytes:
    """A canvas as it now reads, as ordinary HTML."""
    if not canvas.is_a_canvas(page := fetch(file, settings, heed)):
        raise NoFile(_SIGN_IN)
    return canvas.as_html(page.decode(errors="replace")).encode()


def described(file: File, slack: Slack) -> Json:
    """All that Slack now says of a file."""
    try:
        return dict(slack.call("files.info", file=file.id)["file"])
    except SlackFailed as error:
        raise NoFile(f"Slack would not tell me about it ({error.code}).") from None


def looked_up(files: Sequence[File], slack: Slack) -> list[File]:
    """The files, with the last few stubs filled in. Any that Slack will not tell of stays one."""

    def filled_in(file: File) -> File:
        try:
            whole = file_of(described(file, slack)) if file.id in wanted else file
        except NoFile:
            return file
        return replace(whole, source=file.source, user=file.user, is_hers=file.is_hers)

    wanted = [each.id for each in files if each.form == "stub"][-MOST_STUBS:]
    return parallel.each(filled_in, files) if wanted else list(files)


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
    if _is_a_page(response) and size != file.size and file.form != "canvas":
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
