"""A ZIP: its members are named, and each is read in its turn."""

import shutil
import zipfile
from collections.abc import Iterator

from bs4 import UnicodeDammit

from lucy.documents.reading.limits import LARGEST_FILE, MB, MOST_MEMBERS, Unreadable, parsing
from lucy.documents.reading.parts import Member, Part, Source

_IS_ENCRYPTED, _IS_UTF_8 = 0x1, 0x800


def read_zip(source: Source) -> Iterator[Part]:
    with parsing("a ZIP archive"):
        archive = zipfile.ZipFile(source.path)
    with archive:
        files = [(name_of(each), each) for each in archive.infolist() if _is_a_file(each)]
        # zipfile never unpacks past the sizes that are listed.
        if sum(each.file_size for _, each in files) > LARGEST_FILE:
            raise Unreadable(f"Unpacked it is over {LARGEST_FILE // MB} MB, the most that I read.")
        if len(files) > MOST_MEMBERS:
            raise Unreadable(f"It holds {len(files):,} files, and I read {MOST_MEMBERS} at most.")
        if not files:
            return
        if all(each.flag_bits & _IS_ENCRYPTED for _, each in files):
            raise Unreadable("It is password-protected. Send a copy without the password.")
        yield f"[It holds: {', '.join(name for name, _ in files)}]"
        for name, each in files:
            try:
                yield _unpacked(archive, each, Member(name, source.new_file()))
            except Unreadable as error:
                yield f"=== {name} ===\n[could not be read: {error}]"


def _unpacked(archive: zipfile.ZipFile, info: zipfile.ZipInfo, member: Member) -> Member:
    if info.flag_bits & _IS_ENCRYPTED:
        raise Unreadable("It is password-protected.")
    with (
        parsing("packed in a way that I know"),
        archive.open(info) as packed,
        member.path.open("wb") as file,
    ):
        shutil.copyfileobj(packed, file)
    return member


def _is_a_file(info: zipfile.ZipInfo) -> bool:
    """A Mac adds a twin of each file, and a record of each folder's window."""
    is_a_macs = info.filename.startswith("__MACOSX/") or info.filename.endswith(".DS_Store")
    return not (info.is_dir() or is_a_macs)


def name_of(info: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8 without saying so."""
    if info.flag_bits & _IS_UTF_8 or info.filename != info.orig_filename:
        return info.filename
    return UnicodeDammit(info.filename.encode("cp437"), ["utf-8", "cp437"]).unicode_markup or ""
