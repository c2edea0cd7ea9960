"""The words in a Slack message, wherever Slack put them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lucy.conversation import File, Json
from lucy.pipeline.mrkdwn import inert

BRACKETED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_WORDS = ("author_name", "pretext", "title", "text", "value", "alt_text", "footer")
_CONTROLS = ("actions", "button", "context_actions")


def plain(text: str) -> str:
    """Slack's markup as a model should read it. Mentions stay, so that it can repeat them."""

    def unwrap(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[0] in "@#":
            return match[0]
        if target[0] == "!":
            return label or f"@{target[1:]}"
        is_bare = not label or target.endswith((f"//{label}", f":{label}")) or target == label
        return (label or target) if is_bare else f"{label} ({target})"

    return unescaped(BRACKETED.sub(unwrap, text))


def unescaped(mrkdwn: str) -> str:
    return mrkdwn.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def quoted(text: str, most: int) -> str:
    """The start of somebody else's text, as mrkdwn on one line. Empty if it has no words."""
    line = " ".join(text[: 4 * most].split())
    shown = inert(line if len(line) <= most else line[: most - 1] + "…")
    # mrkdwn has no way to escape its markers but a code span.
    return f"`{shown.replace('`', 'ˋ')}`" if re.search(r"[*_~`]", shown) else shown and f"“{shown}”"


def attached_text(message: Json) -> str:
    """What a message shows besides its `text`: blocks, attachments and the names of files."""
    own = message.get("text") or ""
    # A person's rich text block only repeats the text.
    blocks = [b for b in message.get("blocks") or [] if not own or b.get("type") != "rich_text"]
    lines = list(_lines(blocks))
    for attachment in message.get("attachments") or []:
        lines += list(_lines(attachment)) or [attachment.get("fallback") or ""]
    lines += [f"[file: {file.get('name') or 'unnamed'}]" for file in message.get("files") or []]
    return plain("\n".join(line for line in lines if line.strip() and line != own))


def files_of(message: Json) -> tuple[File, ...]:
    """Each has a name of its own, since tools know a file by that."""
    files: dict[str, File] = {}
    for number, given in enumerate(message.get("files") or [], 1):
        file = File(
            name=str(given.get("name") or "unnamed")[:200].encode(errors="replace").decode(),
            size=int(given.get("size") or 0),
            mimetype=str(given.get("mimetype") or ""),
            url=str(given.get("url_private") or ""),
        )
        while file.name in files:
            file = replace(file, name=file.name_with(str(number)))
        files[file.name] = file
    return tuple(files.values())


def _lines(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _lines(child)
    elif isinstance(node, dict) and node.get("type") not in _CONTROLS:
        if node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield "".join(map(_inline, node.get("elements") or []))
            return
        yield from (node[key] for key in _WORDS if isinstance(node.get(key), str))
        for child in node.values():
            yield from _lines(child)


def _inline(element: Json) -> str:
    match element.get("type"):
        case "user":
            return f"<@{element.get('user_id')}>"
        case "channel":
            return f"<#{element.get('channel_id')}>"
        case "emoji":
            return f":{element.get('name')}:"
        case "link":
            return f"<{element.get('url')}|{element.get('text') or ''}>"
    return str(element.get("text") or "")


def speakable(mrkdwn: str, most: int = 2_500) -> str:
    """A reply as text to read aloud: no markup, code or addresses."""
    text = re.sub(r"```.*?```", "(The code is in the text.)", mrkdwn, flags=re.DOTALL)
    text = re.sub(r"<[^<>|]*\|([^<>]*)>", r"\1", text)
    text = plain(re.sub(r"<[^<>]*>|https?://\S+|[`•\u200b]|(?<!\w)[*_~]|[*_~](?!\w)", "", text))
    if len(text) <= most:
        return text
    return f"{text[:most].rpartition(' ')[0]}… The rest is in the text."
