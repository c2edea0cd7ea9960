"""Downloading from Slack, over a transport that connects to nothing."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx2
import pytest

from lucy.conversation import File
from lucy.documents.reading.limits import LARGEST_FILE
from lucy.slack import files
from lucy.slack.files import NoFile

SETTINGS = SimpleNamespace(bot_token="xoxb-test", slack_url="https://slack.com/api/")
URL = "https://files.slack.com/files-pri/T1-F1/a.csv"


def download(file, settings):
    with TemporaryDirectory() as folder:
        files.download(file, settings, path := Path(folder, "file"), lambda: None)
        return path.read_bytes()


@pytest.fixture
def host(monkeypatch):
    host = SimpleNamespace(asked=[], answer=httpx2.Response(200, content=b"a,b"))

    def serve(request):
        host.asked.append((str(request.url), request.headers["authorization"]))
        return host.answer

    client = partial(httpx2.Client, transport=httpx2.MockTransport(serve), trust_env=False)
    monkeypatch.setattr(httpx2, "Client", client)
    return host


def test_the_token_goes_to_slacks_file_host(host):
    assert download(File("a.csv", 3, "text/csv", URL), SETTINGS) == b"a,b"
    assert host.asked == [(URL, "Bearer xoxb-test")]


@pytest.mark.parametrize(
    "origin",
    [
        "https://docs.example",
        "http://files.slack.com",
        "https://files.slack.com.example",
        "https://files.slack.com@docs.example",
        "https://slack.com",
    ],
)
def test_no_other_host_is_asked(host, origin):
    with pytest.raises(NoFile, match="not stored in Slack"):
        download(File("a.csv", 3, "text/csv", f"{origin}/a.csv"), SETTINGS)
    assert host.asked == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: httpx2.Response(302, headers={"location": "https://team.example/"}), "sign-in"),
        (lambda: httpx2.Response(200, html="<title>Sign in</title>"), "sign-in"),
        (lambda: httpx2.Response(404), "HTTP 404"),
        (lambda: httpx2.Response(200, content=iter([bytes(2**20)] * 201)), "200 MB"),
    ],
)
def test_what_is_not_the_file_is_refused_with_its_cause(host, answer, cause):
    host.answer = answer()
    with pytest.raises(NoFile, match=cause):
        download(File("a.csv", 3, "text/csv", URL), SETTINGS)
    assert len(host.asked) == 1


@pytest.mark.parametrize("fetch", [download, files.check])
def test_a_page_is_the_file_only_if_it_has_the_files_size(host, fetch):
    page = File("report.html", 12, "text/html", URL)
    host.answer = httpx2.Response(200, html="<p>Sales</p>")
    fetch(page, SETTINGS)

    host.answer = httpx2.Response(200, html="<title>Sign in</title>")
    with pytest.raises(NoFile, match="sign-in"):
        fetch(page, SETTINGS)


def test_a_file_known_to_be_too_large_is_not_fetched(host):
    with pytest.raises(NoFile, match="200 MB"):
        download(File("a.csv", LARGEST_FILE + 1, "text/csv", URL), SETTINGS)
    assert host.asked == []
