"""Which files a folder or an export's ZIP has, and from when they date."""

import os
import re
import subprocess
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from lucy.documents.reading.archive import name_of
from lucy.local.errors import StackError

LARGEST_EXPORT = 20 * 2**30
_NOT_DOCUMENTS = ("node_modules", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
_NOTION_PART = re.compile(r".*part[- ]?\d+\.zip", re.IGNORECASE)
_NOTION_VIEW = re.compile(r"(.* [0-9a-f]{32})\.csv")


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def paths(self, excluded: Sequence[str]) -> Iterator[str]:
        """Each file's, from the root. A link to a folder is given as a file, and not followed."""

        patterns = [each.replace("\\", "/").removeprefix("./").rstrip("/") for each in excluded]

        def wanted(folder: str, names: list[str]) -> list[str]:
            return [
                name
                for name in _documents_among(names)
                for forms in [(name, folder + name, f"/{folder}{name}")]
                if not any(fnmatch(form, pattern) for form in forms for pattern in patterns)
            ]

        for above, folders, files in os.walk(self.root, onerror=_refuse):
            within = "".join(f"{part}/" for part in Path(above).relative_to(self.root).parts)
            folders[:] = wanted(within, folders)
            links = [name for name in folders if Path(above, name).is_symlink()]
            yield from (within + name for name in (*wanted(within, files), *links))

    def date_of(self, path: str) -> str:
        """That of its last commit, or else of the file. In a checkout, that would be today."""
        changed = datetime.fromtimestamp((self.root / path).stat().st_mtime, UTC)
        return self._committed.get(path, f"{changed:%Y-%m-%d}")

    @cached_property
    def is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository").strip() == "true"

    @cached_property
    def _committed(self) -> dict[str, str]:
        """A shallow clone would date every file by its one commit, so it gives none."""
        names = "-z", "--relative", "--name-only"
        if self.is_shallow:
            dates = dict.fromkeys(self._git("ls-files", "-z").split("\0"), "")
        else:
            log = self._git("log", *names, "--no-show-signature", "--format=%x00%x00%cs", "--", ".")
            commits = re.findall(r"\0\0([\d-]{10})\0\n((?:[^\0]+\0)+)", log)
            dates = {path: date for date, paths in commits[::-1] for path in paths.split("\0")}
        edited = set(self._git("diff", *names, "HEAD", "--", ".").split("\0"))
        return {path: date for path, date in dates.items() if path not in edited}

    def _git(self, *words: str) -> str:
        with suppress(OSError):
            command = ["git", "-C", str(self.root), *words]
            return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
        return ""


def _documents_among(names: list[str]) -> list[str]:
    """Beside all of a database, Notion puts the rows of its current view again."""
    shown = {n for n in names if not n.startswith((".", "~$")) and n not in _NOT_DOCUMENTS}
    views = (found for each in shown if (found := _NOTION_VIEW.fullmatch(each)))
    return sorted(shown - {view[0] for view in views if f"{view[1]}_all.csv" in shown})


@contextmanager
def opened(path: Path) -> Iterator[Folder]:
    if path.is_dir() and not _parts_in(path):
        yield Folder(path)
        return
    if not (path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())):
        raise StackError(f"{path} is not a folder or a ZIP.")
    with TemporaryDirectory() as name:
        root = path if path.is_dir() else _unpacked([path], Path(name, "export"))
        if parts := _parts_in(root):
            root = _unpacked(parts, Path(name, "parts"))
        yield Folder(root)


def _inside(folder: Path) -> list[Path]:
    return [folder / name for name in _documents_among([each.name for each in folder.iterdir()])]


def _parts_in(folder: Path) -> list[Path]:
    """Notion packs an export as one or more ZIPs in another, which a browser may have opened."""
    inside = _inside(folder)
    return inside if all(_NOTION_PART.fullmatch(each.name) for each in inside) else []


def _unpacked(archives: list[Path], into: Path) -> Path:
    """Less the one folder at the top, which is named anew for each export."""
    into.mkdir()
    for each in archives:
        _unpack(each, into)
    inside = _inside(into)
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else into


def _unpack(path: Path, into: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > LARGEST_EXPORT:
                raise StackError(f"Unpacked, {path.name} is over {LARGEST_EXPORT // 2**30} GB.")
            for each in archive.infolist():
                each.filename = name_of(each).replace("\\", "/")  # As Windows may have packed it.
                at = time.mktime((*each.date_time, 0, 0, -1))
                os.utime(archive.extract(each, into), (at, at))
    except StackError:
        raise
    except Exception as error:  # zipfile raises nearly anything for a broken or locked file.
        raise StackError(f"Cannot unpack {path.name}: {error}") from error


def _refuse(error: OSError) -> None:
    """To pass over a folder would drop all of its pages."""
    raise StackError(f"Cannot list {error.filename}: {error.strerror}. Nothing was changed.")
