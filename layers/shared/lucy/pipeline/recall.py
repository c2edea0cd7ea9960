"""What a fact is filed under, and which facts answer a query."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from itertools import pairwise

from lucy.access import Access, Audience
from lucy.provenance import OTHERS, Origin, Provenance, mixed, source_of
from lucy.text.terms import terms

POSTINGS = 48
"""The most facts that the index keeps under one term of one scope: the newest."""
FACT_PAIRS = 40
QUERY_WORDS = 28
QUERY_TERMS = 50
"""The most terms searched. In two scopes, that is the 100 keys of one DynamoDB request."""
SURE = 8
HALF_LIFE_SECONDS = 90 * 86_400
WORKSPACE = "workspace"

_MENTION = re.compile(r"<@([A-Z0-9]+)")
_SOURCE = re.compile(r"^- \[\w+\] <@\w+> in <#(\w+)>", re.MULTILINE)


@dataclass(frozen=True)
class Fact:
    """Something that she was told. With a `skill` name, `text` says when to use its `steps`."""

    text: str
    audience: Audience
    """Where it was said. Its `user` is the author."""
    author_name: str
    at: int
    skill: str = ""
    steps: str = ""
    origin: Origin = OTHERS
    """That of the input which the model saved it under."""

    @property
    def id(self) -> str:
        said = (*astuple(self.audience), self.text, self.skill, self.steps)
        return hashlib.sha256(repr(said).encode()).hexdigest()[:12]

    @property
    def source(self) -> str:
        """With its time, since the same words may be forgotten and then said again."""
        return source_of("notes", f"{self.id}@{self.at}")

    @property
    def posting(self) -> str:
        """How an index names it."""
        return f"{self.at:010d}/{self.audience.user}/{self.id}"

    @property
    def gist(self) -> str:
        return f"{self.skill} {self.text}".lstrip()

    @property
    def words(self) -> list[str]:
        return terms(self.gist)

    @property
    def filed_under(self) -> set[str]:
        """Its terms in the index. Pairs of words are rarer, so they hold an old fact for longer."""
        words = self.words
        author = [_by(self.audience.user), *terms(self.author_name)]
        names = [_named(self.skill), _named(self.id)] if self.skill else []
        return {*words, *_pairs(words)[:FACT_PAIRS], *author, *names}

    @property
    def scopes(self) -> list[str]:
        """Where it is indexed. A public fact is in its channel too, in case that turns private."""
        return _scopes(self.audience.channel, has_workspace=self.audience.kind == "workspace")

    @property
    def line(self) -> str:
        where = "this DM" if self.audience.kind == "dm" else f"<#{self.audience.channel}>"
        day = f"{datetime.fromtimestamp(self.at, UTC):%Y-%m-%d}"
        what = f"skill {self.skill} (read it with load_skill): " if self.skill else ""
        return f"- [{self.id}] <@{self.audience.user}> in {where} on {day}: {what}{self.text}"


@dataclass(frozen=True)
class Query:
    words: tuple[str, ...]
    terms: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Query":
        found = terms(text)
        words = tuple(dict.fromkeys(found))[:QUERY_WORDS]
        every = dict.fromkeys([*words, *map(_by, _MENTION.findall(text)), *_pairs(found)])
        return cls(words, tuple(every)[:QUERY_TERMS])

    @classmethod
    def for_skill(cls, name: str) -> "Query":
        return cls((), (_named(name),))

    def is_well_met_by(self, fact: Fact) -> bool:
        """Whether to offer a fact unasked. One shared word is chance, unless it is the only one."""
        asked, told = set(self.words), set(fact.words)
        shared = len(asked & told)
        if len(asked) == 1:
            return shared == 1
        return shared >= 2 and 3 * shared >= min(len(asked), len(told))


def scopes_to_search(channel: str, access: Access) -> list[str]:
    return _scopes(channel, has_workspace=access.includes("workspace"))


def blended(query: Query, by_words: Sequence[Fact], by_meaning: Sequence[Fact]) -> list[Fact]:
    """What has the very words comes first, and what shares one by chance comes last."""
    sure = [*filter(query.is_well_met_by, by_words[:SURE]), *by_words[:2]]
    return list(dict.fromkeys([*sure, *by_meaning, *by_words])) if by_meaning else [*by_words]


def rarity(holders: int) -> float:
    return math.log(1 + POSTINGS / max(holders, 1))


def score(held: Iterable[str], weights: Mapping[str, float], age: float) -> float:
    """How well a fact matches. Age takes off a fifth at most, so it settles only close ones."""
    freshness = math.pow(0.5, max(age, 0) / HALF_LIFE_SECONDS)
    return math.fsum(weights.get(term, 0) for term in held) * (0.8 + 0.2 * freshness)


def written_out(facts: Iterable[Fact]) -> str:
    return "\n".join(fact.line for fact in facts)


def provenance_of_facts(facts: Sequence[Fact]) -> Provenance:
    """A note supplies no URL, since the model stored it."""
    return Provenance(mixed(f.origin for f in facts), sources=tuple(f.source for f in facts))


def channels_cited(text: str) -> set[str]:
    """Where the facts written out in a text were said."""
    return set(_SOURCE.findall(text))


def _scopes(channel: str, *, has_workspace: bool) -> list[str]:
    return [channel, WORKSPACE] if has_workspace else [channel]


def _pairs(words: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(sorted(pair)) for pair in pairwise(words)))


def _by(user: str) -> str:
    return f"by:{user}"


def _named(skill: str) -> str:
    return f"skill:{skill}"
