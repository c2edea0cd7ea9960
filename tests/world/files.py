"""Files made in memory, and read as she reads them."""

import io
import tempfile
from functools import cache
from pathlib import Path

from lucy.documents.reading import formats


@cache
def _scratch():
    """Lasts until the tests end, since a reading's tables and pictures are files."""
    return tempfile.TemporaryDirectory(prefix="readings-")


def saved(save, *more):
    save(out := io.BytesIO(), *more)
    return out.getvalue()


def read(name, content):
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    (folder / "given").write_bytes(content.encode() if isinstance(content, str) else content)
    return formats.read(name, folder / "given", folder)
