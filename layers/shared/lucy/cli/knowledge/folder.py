"""Which files a folder or an export's ZIP has, and from when they date."""

import os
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


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def paths(self, excluded: Sequence[str]) -> Iterator[str]:
        """Each file's, from the root. A link to a folder is given as a file, and not followed."""

        def wanted(folder: str, names: list[str]) -> list[str]:
            shown = (n for n in names if not n.startswith((".", "~$")) and n not in _NOT_DOCUMENTS)
            patterns = [each.removeprefix("./").rstrip("/") for each in excluded]
            return sorted(
                name
                for name in shown
                if not any(fnmatch(name, p) or fnmatch(folder + name, p) for p in patterns)
            )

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
    def _committed(self) -> dict[str, str]:
        """A shallow clone would date every file by its one commit, so it gives none."""
        if self._git("rev-parse", "--is-shallow-repository").strip() == "true":
            return dict.fromkeys(self._git("ls-files").splitlines(), "")
        log = self._git("log", "--relative", "--name-only", "--format=%x00%cs", "--", ".")
        commits = (each.splitlines() for each in reversed(log.split("\0")[1:]))
        return {path: date for date, *paths in commits for path in paths}

    def _git(self, *words: str) -> str:
        with suppress(OSError):
            command = ["git", "-C", str(self.root), "-c", "core.quotePath=false", *words]
            return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
        return ""


@contextmanager
def opened(path: Path) -> Iterator[Folder]:
    if path.is_dir():
        yield Folder(path)
        return
    if path.suffix.lower() != ".zip" or not path.is_file():
        raise StackError(f"{path} is not a folder or a ZIP.")
    with TemporaryDirectory() as name:
        root = Path(name, "export")
        _unpack(path, root)
        # Notion packs a large export as several ZIPs in one.
        if all(each.suffix == ".zip" for each in root.iterdir()):
            parts, root = sorted(root.iterdir()), Path(name, "parts")
            for each in parts:
                _unpack(each, root)
        # The one folder at its top is named anew for each export.
        inside = [each for each in root.iterdir() if each.name not in _NOT_DOCUMENTS]
        yield Folder(inside[0] if len(inside) == 1 and inside[0].is_dir() else root)


def _unpack(path: Path, into: Path) -> None:
    into.mkdir(exist_ok=True)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > LARGEST_EXPORT:
                raise StackError(f"Unpacked, {path.name} is over {LARGEST_EXPORT // 2**30} GB.")
            for each in archive.infolist():
                each.filename, at = name_of(each), time.mktime((*each.date_time, 0, 0, -1))
                os.utime(archive.extract(each, into), (at, at))
    except StackError:
        raise
    except Exception as error:  # zipfile raises nearly anything for a broken or locked file.
        raise StackError(f"Cannot unpack {path.name}: {error}") from error


def _refuse(error: OSError) -> None:
    """To pass over a folder would drop all of its pages."""
    raise StackError(f"Cannot list {error.filename}: {error.strerror}. Nothing was changed.")
