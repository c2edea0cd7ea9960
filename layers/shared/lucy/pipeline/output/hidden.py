"""Remove reasoning and tool markup that leaked into a reply.

These span paragraphs and hold half-finished Markdown, so they have to go before parsing. The scan
knows just enough Markdown to step over code, where such a tag is something the user asked about.
"""

import re

from lucy.pipeline.output.rules import Change

_TAGS = (
    r"think|thinking|thought|reasoning|reflection|scratchpad|inner_monologue"
    r"|invoke|function_(?:calls?|results?|response)|function(?==)"
    r"|tool_(?:calls?|use|code|results?|response|outputs?)"
)
_NAMESPACE = r"(?:\w{1,20}:|[|｜]{1,2}DSML[|｜]{1,2})?"  # The second is DeepSeek's.
_CALL_TAG = re.compile(rf"{_NAMESPACE}(?i:invoke|function(?:_calls?)?|tool_(?:calls?|use|code))")
_MARKUP = (
    rf"<(?P<closing>/)?(?P<tag>{_NAMESPACE}(?i:{_TAGS}))(?:[\s=][^<>]{{0,500}})?(?:>|\Z)"
    r"|<[|｜](?P<section>tool[_▁]calls?(?:_section)?[_▁])begin[|｜]>"
    r"|(?P<token><[|｜][\w▁]{1,40}[|｜]>)"
    r'|(?P<call>^(?:\[TOOL_CALLS\].*|\[?\{\s?"(?:tool_name|tool_calls?|tool_call_id'
    r'|(?:name|tool)":\s?"[\w.-]+",\s?"(?:arguments|parameters|args))":.*\}\]?$))'
)
_CODE = (
    r"^[ \t>]*+(?:[-*+] |\d{1,9}[.)] )?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)"
    r"(?s:.*?)(?:(?:^[ \t>]*+|(?<=[\w)\]};]))(?P=fence)[`~]*+[ \t]*$|\Z)"
    r"|\\`|(?P<ticks>`++)(?:.{1,1000}?(?<!`)(?P=ticks)(?!`))?"
)
_WORTH_A_SCAN = re.compile(r"<[^@#]|\{|\[TOOL")
_CODE_OR_MARKUP = re.compile(f"(?P<code>{_CODE})|{_MARKUP}", re.MULTILINE)
_GAP = re.compile(r"[ \t]*\n?")


def writes_a_call(text: str) -> bool:
    """Whether a tool call stands in the text, outside code. Nothing ran, whatever the text says.

    Markup counts if it opens a line, is closed or holds JSON, so a sentence can be about a tag.
    """
    position = 0 if _WORTH_A_SCAN.search(text) else len(text)
    while match := _CODE_OR_MARKUP.search(text, position):
        position = match.end() if match["code"] else _end_of_markup(match)
        is_call_tag = not match["closing"] and _CALL_TAG.fullmatch(match["tag"] or "")
        if match["call"] or match["section"] or is_call_tag:
            opens_a_line = not text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
            inside = text[match.end() : position].lstrip()
            if opens_a_line or match["section"] or "</" in inside or inside.startswith("{"):
                return True
    return False


def strip_hidden(text: str) -> tuple[str, list[Change]]:
    """Return the text meant for the reader, and a note of each thing removed."""
    if not _WORTH_A_SCAN.search(text):
        return text, []
    kept: list[str] = []
    changes: list[Change] = []
    position = 0
    while match := _CODE_OR_MARKUP.search(text, position):
        if match["code"]:
            kept.append(text[position : match.end()])
            position = match.end()
            continue
        if before := text[position : match.start()]:
            kept.append(before)
        if _ends_unopened_reasoning(match) and not changes:
            kept.clear()
        changes.append(Change("hidden-markup", f"<{match['tag'] or 'tool markup'}>", ""))
        position = _end_of_markup(match)
        if (not kept or kept[-1].endswith(("\n", " "))) and (gap := _GAP.match(text, position)):
            starts_line = not kept or kept[-1].endswith("\n")
            position += len(gap[0] if starts_line else gap[0].rstrip("\n"))
    return "".join(kept) + text[position:], changes


def _ends_unopened_reasoning(match: re.Match[str]) -> bool:
    """Whether a tag closes reasoning that never opened: some templates supply the `<think>`."""
    in_a_sentence = match.string[match.start() - 1 : match.start()] == " " and (
        match.string.startswith((" ", ".", ","), match.end())
    )
    return bool(match["closing"]) and "think" in match["tag"].lower() and not in_a_sentence


def _end_of_markup(match: re.Match[str]) -> int:
    """Find where the reader's text resumes. A block that is never closed hides the rest."""
    text = match.string
    if match["section"]:
        end = re.compile(rf"<[|｜]{match['section']}end[|｜]>").search(text, match.end())
        return end.end() if end else len(text)
    if not match["tag"] or match["closing"] or match[0].endswith("/>"):
        return match.end()
    depth = 1
    same_tag = re.compile(rf"<(/?){re.escape(match['tag'])}\s*>", re.IGNORECASE)
    last_close = len(text)
    for tag in same_tag.finditer(text, match.end()):
        depth += -1 if tag[1] else 1
        if tag[1]:
            last_close = tag.end()
        if not depth:
            break
    return last_close
