"""Facts, under their author, and the index that finds them at a fixed cost.

The two are written apart. A posting may lack its fact, which readers pass over, but a write that
breaks off never leaves a fact without its postings.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property
from itertools import islice

from lucy import parallel
from lucy.access import Access, Audience, audience_of, is_visible
from lucy.conversation import Json, Message, Place
from lucy.pipeline.recall import POSTINGS, Fact, Query, rarity, scopes_to_search, score
from lucy.provenance import OTHERS
from lucy.store import deletions, meanings
from lucy.store.changes import Key
from lucy.store.kinds import Kind, named_in_partition
from lucy.store.table import Table, key_of

CANDIDATES = 24
FACTS = Kind(
    "facts", "Facts and saved skills", named_in_partition, "Until forgotten", "Their audience"
)
INDEX = Kind(
    "term",
    "The index of facts: hashed words, with author, time and fact id",
    lambda item, person: bool(_postings_by(person.user, item)),
    "Until its facts are forgotten",
    prefix="postings",
    scrub=lambda table, item, user: _unpost(table, key_of(item), _postings_by(user, item)),
)


def save(table: Table, fact: Fact) -> Fact:
    """Store and index a fact. One that is said again keeps its first date."""
    if old := get(table, fact.audience.user, fact.id):
        fact = replace(fact, at=old.at) if old.origin == OTHERS else old
    parallel.each(lambda key: _post(table, key, fact.posting), index_keys(fact))
    list_for_meaning(table, fact)
    table.put(FACTS.key(fact.audience.user, fact.id), asdict(fact))
    return fact


def list_for_meaning(table: Table, fact: Fact) -> None:
    parallel.each(lambda key: meanings.enter(table, key), meanings.keys_of(fact))


def forget(table: Table, fact: Fact, session_days: int) -> None:
    """Delete a fact, and have every thread that was shown it leave it out."""
    deletions.note(table, fact.source, session_days)
    delete(table, fact)


def delete(table: Table, fact: Fact) -> None:
    # A vector tells what its note said, and with the note gone nobody could ask again to drop it.
    parallel.each(table.delete, meanings.keys_of(fact))
    table.delete(FACTS.key(fact.audience.user, fact.id))
    parallel.each(lambda key: _unpost(table, key, {fact.posting}), index_keys(fact))


def get(table: Table, author: str, name: str) -> Fact | None:
    item = table.get(FACTS.key(author, name))
    return fact_in(item) if item else None


def by(table: Table, author: str) -> list[Fact]:
    """One author's facts, newest first, whatever their audience."""
    items = FACTS.items(table, author, page=1000)
    return sorted(map(fact_in, items), key=lambda fact: -fact.at)


def every(table: Table) -> Iterator[Fact]:
    """Only an operator's role may do this."""
    return map(fact_in, FACTS.scan(table))


def posted(table: Table, postings: Iterable[str]) -> dict[str, Fact]:
    """The facts that are still there, by posting."""
    items = table.get_many(FACTS.key(*posting.split("/")[1:]) for posting in postings)
    return {fact.posting: fact for fact in map(fact_in, items.values())}


class Search:
    def __init__(self, scopes: Sequence[str], query: Query) -> None:
        self.query = query
        self.terms = {term_key(scope, term): term for scope in scopes for term in query.terms}
        """By their keys in the index, which is what it reads first."""

    def run(self, table: Table) -> list[Fact]:
        """The best matches first, in two requests. The caller has to check each one's audience."""
        holders: dict[str, set[str]] = {term: set() for term in self.query.terms}
        held: dict[str, set[str]] = defaultdict(set)
        for key, item in table.get_many(self.terms).items():
            for posting in item.get("postings", ()):
                holders[self.terms[key]].add(posting)
                held[posting].add(self.terms[key])
        weights = {term: rarity(len(postings)) for term, postings in holders.items()}
        now = table.clock.now()

        def promise(posting: str) -> tuple[float, str]:
            return score(held[posting], weights, now - int(posting.partition("/")[0])), posting

        best = sorted(held, key=promise, reverse=True)[:CANDIDATES]
        # Ranked again by their own words, since a full term has dropped its older postings.
        return sorted(
            posted(table, best).values(),
            key=lambda fact: (score(fact.filed_under, weights, now - fact.at), fact.posting),
            reverse=True,
        )


def index_keys(fact: Fact) -> list[Key]:
    return [term_key(scope, term) for term in fact.filed_under for scope in fact.scopes]


def term_key(scope: str, word: str) -> Key:
    """A word's key in the index. It is a partition of its own, to avoid a hot spot."""
    return INDEX.key(hashlib.sha256(f"{scope}/{word}".encode(errors="replace")).hexdigest()[:24])


def _postings_by(user: str, item: Json) -> set[str]:
    return {each for each in item.get("postings", ()) if each.split("/")[1] == user}


def _post(table: Table, key: Key, posting: str) -> None:
    item = table.update(key, "ADD #postings :new", new={posting}) or {}
    if oldest := sorted(item["postings"])[:-POSTINGS]:
        _unpost(table, key, set(oldest))


def _unpost(table: Table, key: Key, postings: set[str]) -> None:
    item = table.update(key, "DELETE #postings :old", "attribute_exists(#pk)", old=postings)
    # Even an empty item would tell that its word was once said, to anyone who guessed the word.
    if item and not item.get("postings"):
        table.delete(key, "attribute_not_exists(#postings)")


def fact_in(item: Json) -> Fact:
    audience, at = Audience(**item["audience"]), int(item["at"])
    about = item["author_name"], at, item["skill"], item["steps"], item.get("origin", OTHERS)
    return Fact(item["text"], audience, *about)


class Memory:
    """The facts as one request may see them. Every fact on its way to the model passes here.

    It keeps Slack's answer about each channel, so make a new one for each look.
    """

    def __init__(
        self, table: Table, place_of: Callable[[str], Place], request: Message, access: Access
    ) -> None:
        self._table, self._request, self._access = table, request, access
        self._place_of = cache(place_of)

    @cached_property
    def here(self) -> Audience:
        return audience_of(self._request, self._access, self._place_of)

    def candidates(self, query: Query) -> list[Fact]:
        """The best matches, whatever their audience. Pass them through `visible`."""
        scopes = scopes_to_search(self._request.channel, self._access)
        return Search(scopes, query).run(self._table)

    def visible(self, found: Sequence[Fact], most: int) -> list[Fact]:
        """The first `most` that may be shown here, asking Slack about as few channels as it can."""
        if not found or not self._access.includes("channel"):
            return []
        here = self.here
        likely = {
            each.audience.channel for each in found[:most] if each.audience.kind == "workspace"
        }
        parallel.each(self._place_of, likely if here.is_inside else ())
        shown = (fact for fact in found if is_visible(fact.audience, here, self._place_of))
        return list(islice(shown, most))

    def may_still_cite(self, channels: Collection[str]) -> bool:
        if not channels:
            return True
        places = parallel.each(self._place_of, channels)
        return self.here.is_inside and all(place == "public" for place in places)
