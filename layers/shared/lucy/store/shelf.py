"""The files that a search needs: the model, and the parts of each collection's index.

No file ever changes, so a copy on disk is good for as long as its key is asked for.
"""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lucy import parallel
from lucy.store.refusals import ignoring
from lucy.store.workspace import Objects

WEIGHTS, TOKENIZER = "model.onnx", "tokenizer.json"


class Missing(Exception):
    """A file is not on the shelf. A sync may have replaced it a moment ago."""


def model_key(model: str, file: str) -> str:
    return f"models/{model}/{file}"


def synced_folder(collection: str) -> str:
    return f"synced/{collection}/"


def added_folder(collection: str) -> str:
    return f"added/{collection}/"


@dataclass(frozen=True)
class Shelf:
    folder: Path
    bucket: Objects | None = None
    """Where the files are, with `folder` for copies. The local stack has the folder alone."""

    def path(self, key: str) -> Path:
        path = self._place(key)
        if self.bucket and not path.exists():
            with ignoring("NoSuchKey"), self._drafted(path) as draft:
                self.bucket.fetch(key, draft)
        if not path.exists():
            raise Missing
        return path

    def put(self, key: str, write: Callable[[Path], object]) -> None:
        with self._drafted(self._place(key)) as draft:
            write(draft)
            if self.bucket:
                self.bucket.put(key, draft)

    def copy(self, key: str, file: Path) -> None:
        self.put(key, lambda draft: shutil.copyfile(file, draft))

    def keys(self, folder: str) -> set[str]:
        if self.bucket:
            return set(self.bucket.keys(folder))
        return {folder + each.name for each in self._place(folder).glob("*") if each.is_file()}

    def delete(self, keys: Collection[str]) -> None:
        if self.bucket:
            self.bucket.delete(keys)
        parallel.each(lambda key: self._place(key).unlink(missing_ok=True), keys)

    def drop_copy(self, key: str) -> None:
        if self.bucket:
            self._place(key).unlink(missing_ok=True)

    def _place(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):  # An import may bring any key.
            raise Missing
        return self.folder / key

    @contextmanager
    def _drafted(self, path: Path) -> Iterator[Path]:
        """The file appears only once it is whole."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.folder) as drafts:
            yield (draft := Path(drafts, "draft"))
            draft.replace(path)
