"""Files made in memory, and read as she reads them."""

import io
import tempfile
import zipfile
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


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def read(name, content):
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    (folder / "given").write_bytes(content.encode() if isinstance(content, str) else content)
    return formats.read(name, folder / "given", folder)
