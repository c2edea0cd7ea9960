"""Which URLs were given to the model. One that it made up can carry the conversation out."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lucy.completion import Call
from lucy.provenance import bare, hashes_in, url_hash, urls_in
from lucy.session.tasks import Tasks

_IN_AN_ARGUMENT = re.compile(r"(?i)[a-z][a-z0-9+.-]{1,20}://\S+")
_WITHOUT_A_SCHEME = re.compile(r"(?i)(?://)?(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?[/?#].*", re.DOTALL)
_NAMES_A_URL = re.compile(r"(?i)(?:ur[li]|link|href|host|domain|site)s?$")


def supplied_by(result: str, tasks: Tasks) -> tuple[str, ...]:
    """The hashes of a result's URLs, less any that may echo what the model wrote."""
    if not (found := urls_in(result)):
        return ()
    calls = [call for task in tasks.values() for call in task.calls.values()]
    written = _folded("\n".join(map(_arguments, calls)))
    # An echo may come back cut, spelt otherwise or with more added, but it keeps its host.
    hosts = {_host(url) for url in _made_up(calls, tasks)}
    fresh = (url for url in found if _host(url) not in hosts)
    return tuple(url_hash(url) for url in fresh if _folded(bare(url)).rstrip("/") not in written)


def made_up_in(call: Call, tasks: Tasks) -> set[str]:
    return set(map(url_hash, _made_up([call], tasks)))


def given_in(text: str, tasks: Tasks) -> tuple[str, ...]:
    """The hashes of those URLs in the model's text that had been supplied to it."""
    known = set(tasks.provenance.urls)
    return tuple(each for each in hashes_in(text) if each in known)


def typed_by_people(tasks: Tasks) -> set[str]:
    return {url for task in tasks.values() for said in task.words for url in said.provenance.urls}


def urls_to_fetch(value: Any, name: str = "") -> Iterator[str]:
    """What a server might fetch, of a call's arguments. Each runs on for as far as it could."""
    if isinstance(value, dict):
        yield from (url for key, each in value.items() for url in urls_to_fetch(each, key))
    elif isinstance(value, list):
        yield from (url for each in value for url in urls_to_fetch(each, name))
    elif isinstance(value, str):
        text = value.strip()
        is_named_so = _NAMES_A_URL.search(name) and re.search(r"\w[.:]\S", text)
        if is_named_so or _IN_AN_ARGUMENT.match(text) or _WITHOUT_A_SCHEME.fullmatch(text):
            yield text
        else:
            yield from (re.sub(r"[.,;?!]$", "", url) for url in _IN_AN_ARGUMENT.findall(text))


def _made_up(calls: list[Call], tasks: Tasks) -> Iterator[str]:
    known = set(tasks.provenance.urls)
    for word in (word for call in calls for word in re.split(r'[\s"\\]+', _arguments(call))):
        if known.isdisjoint(hashes_in(word)[:2]):  # As written, or less a closing full stop.
            yield from urls_in(word)


def _arguments(call: Call) -> str:
    return json.dumps(call.parsed(), ensure_ascii=False)


def _folded(text: str) -> str:
    return unquote(text).casefold()


def _host(url: str) -> str:
    return re.split(r"[/?#]", bare(url))[0].casefold()
