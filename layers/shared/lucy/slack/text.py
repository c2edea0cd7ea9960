"""The words in a Slack message, wherever Slack put them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from lucy.conversation import File, Json
from lucy.pipeline.mrkdwn import escape, inert
from lucy.text.cutting import shortened

BRACKETED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
UNNAMED_GROUP = re.compile(r"<!subteam\^([A-Z0-9]+)>")
_WORDS = ("author_name", "pretext", "title", "text", "value", "alt_text", "footer")
_CONTROLS = ("actions", "button", "context_actions")
_TABLES = ("table", "data_table")


def plain(text: str) -> str:
    """Slack's markup as a model should read it. Mentions stay, so that it can repeat them."""

    def unwrap(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[0] in "@#" or UNNAMED_GROUP.fullmatch(match[0]):
            return match[0]
        if target[0] == "!":
            return label or f"@{target[1:]}"
        is_bare = not label or target.endswith((f"//{label}", f":{label}")) or target == label
        return (label or target) if is_bare else f"{label} ({target})"

    return unescaped(BRACKETED.sub(unwrap, text))


def with_handles(text: str, handles: Mapping[str, str]) -> str:
    """The text with each user group as people see it, where Slack gave only its id."""
    return UNNAMED_GROUP.sub(lambda m: f"@{handles[m[1]]}" if m[1] in handles else m[0], text)


def unescaped(mrkdwn: str) -> str:
    return mrkdwn.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def quoted(text: str, most: int) -> str:
    """The start of somebody else's text, as mrkdwn on one line. Empty if it has no words."""
    line = " ".join(text[: 4 * most].split())
    shown = inert(shortened(line, most))
    # mrkdwn has no way to escape its markers but a code span.
    return f"`{shown.replace('`', 'ˋ')}`" if re.search(r"[*_~`]", shown) else shown and f"“{shown}”"


def attached_text(message: Json) -> str:
    """What a message shows besides its `text`: blocks, attachments and the names of files."""
    own = message.get("text") or ""
    # A person's rich text block only repeats the text.
    blocks = [b for b in message.get("blocks") or [] if not own or b.get("type") != "rich_text"]
    lines = list(_lines(blocks))
    for attachment in message.get("attachments") or []:
        lines += list(_lines(_said_once(attachment))) or [attachment.get("fallback") or ""]
    words = plain("\n".join(line for line in lines if line.strip() and line != own))
    labels = map(_label, files_of(message), listed_files(message))
    return "\n".join(filter(None, (words, *labels)))


def _said_once(attachment: Json) -> Json:
    """A forward has its words as `text`, and again as rich text among its `message_blocks`."""
    forwarded = (each.get("message") or {} for each in attachment.get("message_blocks") or [])
    blocks = [block for message in forwarded for block in message.get("blocks") or []]
    rest = [block for block in blocks if block.get("type") != "rich_text"]
    return attachment | {"message_blocks": rest} if attachment.get("text") else attachment


def listed_files(message: Json) -> list[Json]:
    """A message's own files, then those of the messages that it forwards, each once."""
    # An app composes its own attachments, and could name a file that it was never given.
    attachments = [] if message.get("bot_id") else message.get("attachments") or []
    forwards = (each for each in attachments if each.get("is_share") or each.get("is_msg_unfurl"))
    found: dict[object, Json] = {}
    for file in (file for each in (message, *forwards) for file in each.get("files") or []):
        found.setdefault(file.get("id") or len(found), file)
    return list(found.values())


def files_of(message: Json) -> tuple[File, ...]:
    return told_apart(map(file_of, listed_files(message)))


def file_of(given: Json) -> File:
    known = str(given.get("id") or "")[:32]
    is_a_stub = given.get("file_access") == "check_file_info" and not given.get("url_private")
    name = given.get("name") or given.get("title") or (known if is_a_stub else "") or "unnamed"
    file = File(
        name=str(name)[:200].encode(errors="replace").decode(),
        size=int(given.get("size") or 0),
        mimetype=str(given.get("mimetype") or ""),
        url=str(given.get("url_private") or ""),
        id=known,
    )
    if is_a_stub:
        return replace(file, form="stub")
    if given.get("filetype") in ("quip", "canvas") or file.mimetype == "application/vnd.slack-docs":
        return replace(file, form="canvas")
    is_a_clip = given.get("subtype") in ("slack_audio", "slack_video") or "transcription" in given
    return replace(file, form="clip") if is_a_clip else file


def told_apart(files: Iterable[File]) -> tuple[File, ...]:
    """Each gets a name of its own, since tools know a file by that."""
    by_name: dict[str, File] = {}
    for number, file in enumerate(files, 1):
        while file.name in by_name:
            file = replace(file, name=file.name_with(str(number)))
        by_name[file.name] = file
    return tuple(by_name.values())


def _label(file: File, given: Json) -> str:
    if file.form != "clip":
        return f"[{'canvas' if file.form == 'canvas' else 'file'}: {file.name}]"
    transcription = given.get("transcription") or {}
    preview = transcription.get("preview") or {}
    if words := preview.get("content"):
        part = "The start of Slack's" if preview.get("has_more") else "Slack's"
        return f"[recording: {file.name}. {part} transcript follows]\n{words}"
    if transcription.get("status") in ("processing", "complete"):
        return f"[recording: {file.name}]"
    return f"[recording: {file.name}. Slack has no transcript of it]"


def _lines(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _lines(child)
    elif isinstance(node, dict) and node.get("type") not in _CONTROLS:
        if node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield "".join(map(_inline, node.get("elements") or []))
        elif node.get("type") in _TABLES:
            yield from _table(node)
        else:
            yield from (node[key] for key in _WORDS if isinstance(node.get(key), str))
            yield from _lines([child for key, child in node.items() if key != "files"])


def _table(table: Json) -> Iterator[str]:
    """A line for each row, all of one width, so that an empty cell keeps its place."""
    rows = [list(map(_cell, row or [])) for row in table.get("rows") or []]
    width = max(map(len, rows), default=0)
    yield f"[table] {escape(str(table.get('caption') or ''))}".strip()
    yield from (f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)


def _cell(cell: Json | None) -> str:
    if cell and cell.get("type") in ("raw_text", "raw_number"):
        text = escape(str(cell.get("text") or cell.get("value", "")))
    else:
        text = escape(plain("\n".join(_lines(cell))))  # First, as a link's markup has a bar too.
    return escape(" <br> ").join(text.replace("|", "\\|").splitlines())


def _inline(element: Json) -> str:
    """A piece of rich text as mrkdwn. Slack escapes nothing in rich text."""
    text = escape(str(element.get("text") or element.get("fallback") or ""))
    match element.get("type"):
        case "user":
            return f"<@{element.get('user_id')}>"
        case "usergroup":
            return f"<!subteam^{element.get('usergroup_id')}>"
        case "broadcast":
            return f"<!{element.get('range')}>"
        case "channel":
            return f"<#{element.get('channel_id')}>"
        case "emoji":
            return f":{element.get('name')}:"
        case "link":
            return f"<{escape(str(element.get('url')))}|{text}>"
    return f"~{text}~" if (element.get("style") or {}).get("strike") else text


def speakable(mrkdwn: str, most: int = 2_500) -> str:
    """A reply as text to read aloud: no markup, code or addresses."""
    text = re.sub(r"```.*?```", "(The code is in the text.)", mrkdwn, flags=re.DOTALL)
    text = re.sub(r"<[^<>|]*\|([^<>]*)>", r"\1", text)
    text = plain(re.sub(r"<[^<>]*>|https?://\S+|[`•\u200b]|(?<!\w)[*_~]|[*_~](?!\w)", "", text))
    if len(text) <= most:
        return text
    return f"{text[:most].rpartition(' ')[0]}… The rest is in the text."
