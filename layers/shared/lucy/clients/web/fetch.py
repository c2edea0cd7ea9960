"""Fetching a stranger's URL. The address that was checked is the one that is connected to."""

import socket
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from lucy.clients.web import WebFailed

MOST_BYTES = 2_000_000
MOST_REDIRECTS = 5
MOST_ADDRESSES = 3
SECONDS = 30
CONNECT_SECONDS = 8
TOO_SLOW = f"The page took more than {SECONDS} seconds."
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Lucy)",
    "Accept": "text/html, text/*;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
Address = IPv4Address | IPv6Address

_CARRY_IPV4 = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))
_GLOBAL_UNICAST = ip_network("2000::/3")
# Tunnels and special ranges, some of which `is_global` lets through in some Python releases.
_SPECIAL = tuple(
    map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"))
)


def _resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Network:
    resolve: Callable[[str], list[str]] = _resolve
    transport: Callable[[], httpx2.BaseTransport] = httpx2.HTTPTransport
    """Makes a bare transport. A client would add cookies, redirects and environment proxies."""
    now: Callable[[], float] = time.monotonic


INTERNET = Network()


@dataclass(frozen=True)
class Download:
    url: str
    """Where the redirects ended."""
    kind: str
    charset: str | None
    body: bytes
    is_cut: bool


def fetch(link: str, network: Network) -> Download:
    deadline = network.now() + SECONDS
    try:
        url = httpx2.URL(link)
        for _ in range(MOST_REDIRECTS + 1):
            # A transport pools by address, and would reuse one name's TLS session for another.
            with (
                network.transport() as transport,
                closing(_get(url, transport, network, deadline)) as response,
            ):
                if not response.has_redirect_location:
                    return _download(url, response, network, deadline)
                url = url.join(response.headers["location"])
    except (httpx2.InvalidURL, ValueError):
        raise WebFailed("That is not a valid URL, or it redirects to one that is not.") from None
    except httpx2.TimeoutException:
        raise WebFailed("The site did not answer in time.") from None
    except (httpx2.HTTPError, zlib.error):
        raise WebFailed("The site broke off, or its answer could not be read.") from None
    raise WebFailed(f"The page redirects more than {MOST_REDIRECTS} times.")


def _get(
    url: httpx2.URL, transport: httpx2.BaseTransport, network: Network, deadline: float
) -> httpx2.Response:
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise WebFailed("She reads only http and https links, with no password in them.")
    host = url.raw_host.decode("ascii")
    for address in _public_addresses(host, network)[:MOST_ADDRESSES]:
        left = _time_left(network, deadline)
        timeout = httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS))
        request = httpx2.Request(
            "GET",
            url.copy_with(host=str(address)),
            headers={"Host": url.netloc.decode("ascii"), **_HEADERS},
            extensions={"sni_hostname": host, "timeout": timeout.as_dict()},
        )
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return transport.handle_request(request)
    raise WebFailed("The site cannot be reached, or its certificate is not valid.")


def _public_addresses(host: str, network: Network) -> list[Address]:
    try:
        addresses = [ip_address(host)]
    except ValueError:
        # Not an IP address. Spellings such as 0x7f.1 are also judged by what they resolve to.
        try:
            addresses = list(map(ip_address, network.resolve(host)))
        except OSError:
            raise WebFailed("No site of that name was found.") from None
    if not all(map(is_public, addresses)):
        raise WebFailed("That leads to a private or internal address, which she never reads.")
    return sorted(addresses, key=lambda address: address.version)  # Lambda has no IPv6 route.


def _download(
    url: httpx2.URL, response: httpx2.Response, network: Network, deadline: float
) -> Download:
    if not response.is_success:
        raise WebFailed(f"The site answered with HTTP {response.status_code}.")
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise WebFailed("The site used a compression that she did not ask for.")
    body = bytearray()
    for chunk in response.iter_raw():
        _time_left(network, deadline)
        body += chunk
        if len(body) > MOST_BYTES:
            break
    is_cut = len(body) > MOST_BYTES
    if encoding == "gzip":
        body = bytearray(zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MOST_BYTES + 1))
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_cut = is_cut or len(body) > MOST_BYTES
    return Download(str(url), kind, response.charset_encoding, bytes(body[:MOST_BYTES]), is_cut)


def _time_left(network: Network, deadline: float) -> float:
    if (left := deadline - network.now()) <= 0:
        raise WebFailed(TOO_SLOW)
    return left


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return is_public(IPv4Address(address.packed[-4:]))
        if address.scope_id or address not in _GLOBAL_UNICAST:
            return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special
