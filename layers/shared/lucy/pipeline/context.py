"""What was said around a request, cut to size and written out for the model."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lucy.conversation import Remark
from lucy.provenance import Provenance, Quote, hashes_in, mixed, source_of
from lucy.text.cutting import cut

REMARK_CHARACTERS = 6_000
_HEADING_CHARACTERS = 50
HER_NAME = "You"


@dataclass(frozen=True)
class Excerpt:
    """The first remark and the newest ones, with a count of those left out between."""

    remarks: tuple[Remark, ...] = ()
    left_out: int = 0


def excerpt(remarks: Iterable[Remark], characters: int) -> Excerpt:
    """Keep the first remark and the newest that fit. Only those are in memory, in any thread."""
    shortened = map(shortened_to_fit, remarks)
    first = next(shortened, None)
    if first is None:
        return Excerpt()
    newest: deque[Remark] = deque()
    room, left_out = characters - _size(first), 0
    for remark in shortened:
        newest.append(remark)
        room -= _size(remark)
        while room < 0 and len(newest) > 1:
            room += _size(newest.popleft())
            left_out += 1
    return Excerpt((first, *newest), left_out)


def quotes(part: Excerpt, channel: str, names: Mapping[str, str], timezone: str) -> list[Quote]:
    found = [Quote(source_of(channel, r.ts), line(r, names, timezone)) for r in part.remarks]
    if part.left_out:
        found.insert(1, Quote("", f"[{part.left_out} messages are left out here]"))
    return found


def provenance_of_remarks(remarks: Sequence[Remark], channel: str) -> Provenance:
    """Her own posts supply no URL, since the model wrote them."""
    return Provenance(
        mixed(remark.origin for remark in remarks),
        hashes_in("\n".join(remark.text for remark in remarks if not remark.is_hers)),
        tuple(source_of(channel, remark.ts) for remark in remarks),
    )


def local_time(at: float, timezone: str) -> datetime:
    try:
        return datetime.fromtimestamp(at, ZoneInfo(timezone))
    except (ZoneInfoNotFoundError, ValueError):
        return datetime.fromtimestamp(at, UTC)


def line(remark: Remark, names: Mapping[str, str], timezone: str) -> str:
    if remark.user in names:
        speaker = f"{names[remark.user]} (<@{remark.user}>)"
    else:
        speaker = f"{remark.bot_name} (a bot)" if remark.bot_name else f"<@{remark.user}>"
    # Indented, so that no line of a message can pass for the start of another.
    text = "\n  ".join(remark.text.splitlines())
    return f"[{local_time(float(remark.ts), timezone):%Y-%m-%d %H:%M}] {speaker}: {text}"


def shortened_to_fit(remark: Remark, most: int = REMARK_CHARACTERS) -> Remark:
    return replace(remark, text=cut(remark.text, most))


def _size(remark: Remark) -> int:
    return len(remark.text) + _HEADING_CHARACTERS
