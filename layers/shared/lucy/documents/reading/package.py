"""The parts of an Office or OpenDocument file."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from lucy.documents.reading import limits
from lucy.documents.reading.limits import MB, Unreadable

Element = etree._Element
NOTHING = etree.Element("nothing")
"""Stands in for a missing element or part, and is empty in every way."""
PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
)
MOST_UNPACKED = 50 * MB
"""For a document, all of which is parsed whole."""
_TOO_DEEP = "Its content is nested too deeply, or has too long a piece, for me to read."


class Relation(NamedTuple):
    kind: str = ""
    target: str = ""
    """A part's name, or an address outside the file."""
    is_outside: bool = False


class Package:
    def __init__(self, archive: zipfile.ZipFile, most_unpacked: int, largest_part: int) -> None:
        """`largest_part` is for a part that is read whole."""
        self._archive, self._unpacked = archive, 0
        self._most, self._largest = most_unpacked, largest_part
        # Some programs on Windows write a part's name with backslashes.
        self._parts = {
            each.filename.replace("\\", "/").lower(): each for each in archive.infolist()
        }

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def open(self, name: str) -> IO[bytes]:
        """A part counts each time it is opened, since many others could name the same one."""
        part = self._parts[name.lower()]
        self._unpacked += part.file_size
        if self._unpacked > self._most:
            raise limits.unpacks_to_over(self._most)
        return self._archive.open(part)

    def content(self, name: str) -> bytes:
        if name not in self:
            return b""
        with self.open(name) as part:
            if self._parts[name.lower()].file_size > self._largest:
                raise part_is_over(self._largest)
            return part.read()

    def xml(self, name: str) -> Element:
        if not (content := self.content(name)):
            return NOTHING
        try:
            root = etree.fromstring(content, PARSER)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
                raise Unreadable(_TOO_DEEP) from error
            raise
        if root.getroottree().docinfo.doctype and next(root.iter(etree.Entity), None) is not None:
            raise Unreadable("It uses XML entities, which I do not expand.")
        return root

    def relations(self, name: str) -> dict[str, Relation]:
        """The parts and addresses that a part refers to, by their ids."""
        folder, file = posixpath.split(name)
        found = {}
        for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            kind, target = each.get("Type", "").rpartition("/")[2], each.get("Target", "")
            if not (is_outside := each.get("TargetMode") == "External"):
                path = posixpath.join(folder, unquote(target).replace("\\", "/"))
                target = posixpath.normpath(path).lstrip("/")
            found[each.get("Id", "")] = Relation(kind, target, is_outside)
        return found


def part_is_over(limit: int) -> Unreadable:
    return Unreadable(f"Unpacked, a part of it is over {limit // MB} MB, the most that I read.")


@contextmanager
def opened(
    path: Path, kind: str, most_unpacked: int = MOST_UNPACKED, largest_part: int = MOST_UNPACKED
) -> Iterator[Package]:
    with limits.parsing(kind), limits.package(path, most_unpacked) as archive:
        try:
            yield Package(archive, most_unpacked, largest_part)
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
    def _relations(self) -> dict[str, Relation]:
        return self.package.relations(self.path)

    def address(self, key: str) -> str:
        relation = self._relations.get(key, Relation())
        return relation.target if relation.is_outside else ""

    def by_key(self, key: str) -> "Piece":
        # The empty path is the whole file's, whose relations a missing part must not have.
        return Piece(self.package, self._relations.get(key, Relation()).target or "none")

    def by_kind(self, kind: str) -> "Piece":
        keys = (key for key, each in self._relations.items() if each.kind == kind)
        return self.by_key(next(keys, ""))
