"""The resolver and the transport are fakes: nothing here opens a socket."""

import gzip
import itertools
from dataclasses import replace

import pytest

from lucy.clients.web import WebFailed
from lucy.clients.web.fetch import MOST_BYTES, MOST_REDIRECTS, fetch
from world.web import PUBLIC, Web

URL = "https://site.example/"
INTERNAL = [
    *("127.0.0.1", "10.0.0.1", "169.254.169.254", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::1", "::", "fe80::1", "fec0::1", "fd00:ec2::254", "ff0e::1", "::7f00:1"),
    *("::ffff:10.0.0.1", "64:ff9b::a9fe:a9fe", "64:ff9b:1::1", "2002:7f00:1::"),
]


@pytest.fixture
def web():
    return Web()


@pytest.mark.parametrize("address", INTERNAL)
def test_an_internal_address_is_refused_by_name_as_a_literal_and_after_a_redirect(web, address):
    web.names["inner.example"] = [PUBLIC, address]
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    web.serve(URL, status=302, location=literal)
    for url in ("http://inner.example/", literal, URL):
        with pytest.raises(WebFailed, match="private or internal"):
            fetch(url, web.network)
    assert web.visited == [URL]


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "127.1", "0177.0.0.1", "a:b@site.example"]
)
def test_other_spellings_of_an_internal_address_get_no_request(web, host):
    web.names[host] = ["127.0.0.1"]
    with pytest.raises(WebFailed):
        fetch(f"http://{host}/", web.network)
    assert not web.requests


@pytest.mark.parametrize("address", [PUBLIC, "2606:4700::1111"])
def test_the_checked_address_is_connected_to_under_the_sites_name(web, address):
    answers = iter([[address], ["10.0.0.1"]])
    web.serve("https://site.example:8443/a?b=1", "hello")
    network = replace(web.network, resolve=lambda _: next(answers))
    assert fetch("https://site.example:8443/a?b=1", network).body == b"hello"
    [request] = web.requests
    assert (request.url.host, request.url.port) == (address, 8443)
    assert request.extensions["sni_hostname"] == "site.example"


@pytest.mark.parametrize(("to", "requests"), [("/", MOST_REDIRECTS + 1), ("ftp://a.example/", 1)])
def test_redirects_end(web, to, requests):
    web.serve(URL, status=301, location=to)
    with pytest.raises(WebFailed):
        fetch(URL, web.network)
    assert len(web.requests) == requests


def test_size_is_capped_also_when_unpacked(web):
    web.serve(URL, itertools.repeat(b"a" * 65_536))
    web.serve(f"{URL}zip", gzip.compress(b"a" * 10 * MOST_BYTES), content_encoding="gzip")
    for page in (fetch(URL, web.network), fetch(f"{URL}zip", web.network)):
        assert (page.body, page.is_cut) == (b"a" * MOST_BYTES, True)


def test_a_dripping_page_runs_out_of_time(web):
    def drip():
        while True:
            web.time += 1
            yield b"a"

    web.serve(URL, drip())
    with pytest.raises(WebFailed, match="more than 30 seconds"):
        fetch(URL, web.network)
