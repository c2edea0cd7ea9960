"""The text of a PDF, page by page."""

import io
from collections.abc import Iterator

from lucy.documents.reading.limits import MOST_UNPACKED, Unreadable, parsing

MOST_PAGES = 300
LARGEST_PAGE = 5 * 2**20
"""The most bytes of drawing instructions on a page. Parsing them takes many times their size."""
_TOO_LARGE = "Unpacked, its pages are larger than I read. Send fewer or simpler pages."


def read_pdf(content: bytes) -> Iterator[str]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, LimitReachedError

    has_text, unpacked = False, 0
    with parsing("a PDF"):
        try:
            reader = PdfReader(io.BytesIO(content))
            # One that only forbids printing or copying opens with the empty password.
            if reader.is_encrypted and not reader.decrypt(""):
                raise Unreadable("It is password-protected. Send a copy without the password.")
            for number, page in enumerate(reader.pages[:MOST_PAGES], 1):
                drawing = page.get_contents()
                size = 0 if drawing is None else len(drawing.get_data())
                if size > LARGEST_PAGE or (unpacked := unpacked + size) > MOST_UNPACKED:
                    raise Unreadable(_TOO_LARGE)
                text = page.extract_text().strip()
                has_text = has_text or bool(text)
                yield f"[Page {number}]\n{text or '[no text: blank, or a scan]'}"
        except LimitReachedError:
            raise Unreadable(_TOO_LARGE) from None
        except DependencyError:
            raise Unreadable("It is encrypted in a way that I cannot open.") from None
        if not has_text:
            raise Unreadable("It has no text, so it is probably a scan. Send its pages as images.")
        if len(reader.pages) > MOST_PAGES:
            yield f"[cut: only {MOST_PAGES} of {len(reader.pages):,} pages are read]"
