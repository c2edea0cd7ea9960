"""What stands beside a document's text: its notes, its comments, and word of tracked changes."""

from collections import Counter
from collections.abc import Sequence

from lucy.documents.reading.prose.grid import one_line
from lucy.documents.reading.prose.marks import Run, by, titled, written

_LONGEST_QUOTE = 120


class Margin:
    """Notes wait here for the end of their paragraph or table, to be read beside it."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._waiting: list[str] = []
        self._runs: list[Run] = []
        self._starts: dict[str, int] = {}
        self._quotes: dict[str, str] = {}
        self.has_changes = False

    def note(self, kind: str, lines: Sequence[str]) -> str:
        """Keep a note, and return what to call it in the text."""
        name = self._next(kind)
        self._waiting += titled(name, lines)
        return name

    def comment(
        self, author: str, lines: Sequence[str], key: str, *, is_resolved: bool = False
    ) -> str:
        name = self._next("comment")
        quote = self._quotes.pop(key, "")
        self._waiting += comment(author, lines, "resolved " * is_resolved + name, quote)
        return name

    def start_quote(self, key: str) -> None:
        self._starts[key] = len(self._runs)

    def saw(self, run: Run) -> None:
        self.has_changes |= run.marks.inserted is not None or run.marks.deleted is not None
        if self._starts:
            self._runs.append(run)

    def end_quote(self, key: str) -> None:
        if (start := self._starts.pop(key, None)) is not None:
            self._quotes[key] = _quote(self._runs[start : start + _LONGEST_QUOTE + 1])

    def take(self) -> list[str]:
        waiting, self._waiting = self._waiting, []
        return waiting

    @property
    def remarks(self) -> list[str]:
        pending = "[It has tracked changes that are pending: neither accepted nor rejected]"
        return [pending] if self.has_changes else []

    def _next(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind} {self._counts[kind]}"


def comment(author: str, lines: Sequence[str], name: str = "comment", quote: str = "") -> list[str]:
    on = f', on "{quote}"' if quote else ""
    return [f"[{name}{by(author)}{on}] {one_line(lines)}"]


def _quote(runs: list[Run]) -> str:
    """The opening of a passage, cut between words so that no number is shortened."""
    text = one_line(written(runs))
    if len(text) <= _LONGEST_QUOTE and len(runs) <= _LONGEST_QUOTE:
        return text
    kept = text[:_LONGEST_QUOTE].rpartition(" ")[0]
    return kept + "~~" * (kept.count("~~") % 2) + " …"
