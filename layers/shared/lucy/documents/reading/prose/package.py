"""The XML parts of an Office or OpenDocument file.

Names are matched without their namespaces, which is all that sets Strict OOXML apart.
"""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from lucy.documents.reading import limits
from lucy.documents.reading.limits import MB, Unreadable

MOST_UNPACKED = 50 * MB
Element = etree._Element
NOTHING = etree.Element("nothing")
"""Stands in for a missing element or part, and is empty in every way."""
YES = ("1", "true")
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
)
_TOO_DEEP = "Its content is nested too deeply, or has too long a piece, for me to read."


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {each.filename.lower(): each for each in archive.infolist()}
        self._unpacked = 0

    def content(self, path: str) -> bytes:
        if not (member := self._members.get(path.lower())):
            return b""
        # A part may have any name, and may be called on any number of times.
        self._unpacked += member.file_size
        if self._unpacked > MOST_UNPACKED:
            raise Unreadable(f"Unpacked it is over {MOST_UNPACKED // MB} MB, the most that I read.")
        return self._archive.read(member)

    def xml(self, path: str) -> Element:
        if not (content := self.content(path)):
            return NOTHING
        try:
            root = etree.fromstring(content, _PARSER)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
                raise Unreadable(_TOO_DEEP) from error
            raise
        if root.getroottree().docinfo.doctype and next(root.iter(etree.Entity), None) is not None:
            raise Unreadable("It uses XML entities, which I do not expand.")
        return root


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Package]:
    with limits.parsing(kind), limits.package(path, MOST_UNPACKED) as archive:
        try:
            yield Package(archive)
        except RecursionError as error:
            raise Unreadable(_TOO_DEEP) from error


@dataclass(frozen=True)
class Piece:
    """A part of an Office file, with the parts and addresses that it refers to."""

    package: Package
    path: str = ""

    @cached_property
    def root(self) -> Element:
        return self.package.xml(self.path)

    @cached_property
    def _relations(self) -> dict[str, Element]:
        folder, file = posixpath.split(self.path)
        listed = self.package.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {get(each, "Id"): each for each in listed}

    def address(self, key: str) -> str:
        relation = self._relations.get(key, NOTHING)
        return get(relation, "Target") if get(relation, "TargetMode") == "External" else ""

    def by_key(self, key: str) -> "Piece":
        target = unquote(get(self._relations.get(key, NOTHING), "Target")) or "none"
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), target))
        return Piece(self.package, path.lstrip("/"))

    def by_kind(self, kind: str) -> "Piece":
        keys = (k for k, each in self._relations.items() if get(each, "Type").endswith(f"/{kind}"))
        return self.by_key(next(keys, ""))


def name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get(element: Element, attribute: str, otherwise: str = "") -> str:
    """Of `id` and `r:id`, the one that has a namespace."""
    if element is NOTHING:
        return otherwise
    ending = "}" + attribute
    for key, value in element.items():
        if key.endswith(ending):
            return value
    return element.get(attribute, otherwise)


def child(element: Element, *path: str) -> Element:
    for step in path:
        if element is NOTHING:
            break
        element = next(element.iterchildren("{*}" + step), NOTHING)
    return element


def children(element: Element, *names: str) -> Iterator[Element]:
    return element.iterchildren(*("{*}" + each for each in names))


def within(element: Element, *names: str) -> Iterator[Element]:
    return element.iterdescendants(*("{*}" + each for each in names))


def first(element: Element, *names: str) -> Element:
    return next(within(element, *names), NOTHING)


def val(element: Element, *path: str) -> str:
    return get(child(element, *path), "val")


def is_on(element: Element) -> bool:
    """A switch of Word's is on by being there, unless it says otherwise."""
    return element is not NOTHING and get(element, "val") not in ("0", "false", "off")


def all_text(element: Element) -> str:
    return "".join(element.itertext())


def chosen(alternatives: Element) -> Element:
    """Office stores a newer feature twice: as itself, and as older programs should show it."""
    return next((each for each in alternatives if len(each)), NOTHING)
