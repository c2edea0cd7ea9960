"""Slack's own markup: escaping it, making it safe to post, and cutting it into messages."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from lucy.pipeline.secrets import mask

FENCE = "```"
ZERO_WIDTH_SPACE = "\u200b"  # Slack has no escape character; this breaks up markup unseen.

# Every `<!…>` but a date, and the `<@…>` spellings that name a crowd instead of a person.
_CROWD_PING = re.compile(
    r"<[\s\u200b]*+(?:!(?!date\^\d)|@(?:S[A-Z0-9]|(?i:channel|here|everyone|group)))[^<>\n]*>?"
)
_LINK_OR_MENTION = re.compile(r"(<(?:(?:@[UWB]|#[CGD])[A-Z0-9]+|https?://[^\s<>|]+)>)")
# Where Slack would find a mention, an address or a domain in plain text.
_SELF_LINKING = re.compile(r"(?<=@)(?=\w)|(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d]{2})")


def escape(text: str) -> str:
    """Escape the three characters that Slack reads as markup."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape_around_links(text: str) -> str:
    """Escape all but the links and the mentions of people and channels in Slack's own markup."""
    parts = _LINK_OR_MENTION.split(text)
    parts[::2] = map(escape, parts[::2])
    return "".join(parts)


def inert(text: str) -> str:
    """Prepare somebody else's text for a message of ours: it looks the same, and does nothing."""
    return escape(_SELF_LINKING.sub(ZERO_WIDTH_SPACE, text))


def guard(mrkdwn: str, secrets: Collection[str] = ()) -> str:
    """Mask secrets and defuse pings of a channel or group. A second pass changes nothing."""
    quiet = defused(masked := mask(mrkdwn, secrets))
    return quiet if quiet == masked else mask(quiet, secrets)


def defused(mrkdwn: str) -> str:
    return _CROWD_PING.sub(lambda ping: escape(ping[0]), mrkdwn)


# What a cut would damage, from the least harm to the most.
_UNBROKEN = (
    re.compile(r"(?<!\w)([*_~])(?=\S)[^\n]{1,300}?\1(?!\w)|:[\w+-]{1,60}:"),  # Emphasis, emoji
    re.compile(r"(?<!`)`[^`\n]+`"),
    re.compile(r"<[^<>]+>|https?://[^\s<>]+"),
    re.compile(r"&(?:amp|lt|gt);|```|[^\n]?(?:[\u0300-\u036f\ufe0f]|\u200d.)"),
)
_REOPEN, _CLOSE = FENCE + "\n", "\n" + FENCE
_SMALLEST_LIMIT = 20  # Room for both fences and something between them.


@dataclass(frozen=True)
class _Terrain:
    """What a cut just before each character of a text would do."""

    harm: bytearray  # 0 for none, or else the place in `_UNBROKEN`, counted from 1.
    fenced: bytearray


def split(mrkdwn: str, limit: int = 4000) -> list[str]:
    """Cut mrkdwn into ordered messages of at most `limit` characters.

    Only the blank space at a cut is lost. A code block that is cut is closed and reopened.
    """
    if limit < _SMALLEST_LIMIT:
        raise ValueError(f"a message needs room for at least {_SMALLEST_LIMIT} characters")
    if len(mrkdwn) <= limit:
        return [mrkdwn] if mrkdwn.strip() else []
    return [part for part in _parts(mrkdwn, limit) if part.strip()]


def _parts(text: str, limit: int) -> Iterator[str]:
    terrain = _survey(text)
    start, opening = 0, ""
    while len(opening) + len(text) - start > limit:
        end, resume = _best_cut(text, terrain, start, start + limit - len(opening))
        in_code = terrain.fenced[end]
        yield opening + text[start:end] + (_CLOSE if in_code else "")
        start, opening = resume, _REOPEN if in_code else ""
    yield opening + text[start:]


def _survey(text: str) -> _Terrain:
    harm, fenced = bytearray(len(text) + 1), bytearray(len(text) + 1)

    def mark(marks: bytearray, start: int, end: int, value: int) -> None:
        marks[start + 1 : end] = bytes([value]) * (end - start - 1)

    for level, pattern in enumerate(_UNBROKEN, 1):
        for match in pattern.finditer(text):
            mark(harm, *match.span(), level)
    for block in re.finditer(r"```\n?(.*?)\n?```", text, re.DOTALL):
        mark(fenced, *block.span(), 1)
        # A cut right beside a fence would leave an empty code block.
        mark(harm, block.start(), block.start(1) + 1, len(_UNBROKEN))
        mark(harm, block.end(1) - 1, block.end(), len(_UNBROKEN))
    return _Terrain(harm, fenced)


def _best_cut(text: str, terrain: _Terrain, start: int, stop: int) -> tuple[int, int]:
    """Return where this part ends and where the next one starts."""

    def fits(end: int) -> bool:
        return end + (len(_CLOSE) if terrain.fenced[end] else 0) <= stop

    # A tidy boundary is worth a shorter message, but not a stub.
    earliest = start + (stop - start) // 4
    # Accept even a stub, if that lets a code block fit whole in the next message.
    fence = terrain.fenced.rfind(0, start, stop + 1)
    if fence > start and terrain.fenced.find(0, stop, fence + stop - start) >= 0:
        earliest = min(earliest, max(start + 1, fence - 2))
    for boundary, in_code in (
        (r"\n\n+", False),
        (r"\n(?! )", False),  # An indented line belongs to the one above.
        (r"\n", False),
        (r"\n", True),
        (r"(?<=[.!?]) ", False),
        (r" ", False),
    ):
        for match in reversed(list(re.compile(boundary).finditer(text, earliest, stop + 2))):
            end = match.start()
            if terrain.fenced[end] == in_code and not terrain.harm[end] and fits(end):
                return end, match.end()
    end = min(filter(fits, range(stop, start, -1)), key=lambda at: terrain.harm[at])
    return end, end
