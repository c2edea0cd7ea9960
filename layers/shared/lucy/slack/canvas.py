"""A canvas as Slack hands it over: HTML in a dialect of its own."""

import re

_ITS_MARKUP = re.compile(
    rb"""<\w+\s[^<>]{0,500}?(?:class=["'][^"'<>]{0,100}quip-canvas-content|id=["']temp:C:)"""
)
_TAG = re.compile(r"<(/?)(div|ul|li|lnk)\b([^<>]*)>")
_SECTION = re.compile(r"""data-section-style=["'](\d+)""")
_FIRST_NUMBER = re.compile(r"--indent0: ?(\d{1,9})")
_TICKED = re.compile(r"""class=["'](?:[^"']* )?checked\b""")
_NUMBERED, _CHECKLIST = "6", "7"


def is_a_canvas(page: bytes) -> bool:
    """Its size says nothing, so a canvas is told from the sign-in page by how it opens."""
    return bool(_ITS_MARKUP.search(page[:4_096]))


def as_html(page: str) -> str:
    """Ordinary HTML. In a canvas every list is bulleted but for a style, and links are `lnk`."""
    style, start = "", ""

    def rewritten(tag: re.Match[str]) -> str:
        nonlocal style, start
        end, name, attributes = tag.groups()
        if name == "lnk":
            return f"<{end}a{attributes}>"
        if name == "div":
            section, first = _SECTION.search(attributes), _FIRST_NUMBER.search(attributes)
            style, start = section[1] if section else "", f' start="{first[1]}"' if first else ""
        elif name == "ul" and style == _NUMBERED:
            opening, start = start, ""
            return f"<{end}ol{opening}>"
        elif name == "li" and not end and style == _CHECKLIST:
            return f'<li><input type="checkbox"{" checked" * bool(_TICKED.search(attributes))}>'
        elif name == "li" and not end:
            return "<li>"  # Its `value` is 1 wherever a list starts.
        return tag[0]

    return f'<meta charset="utf-8">{_TAG.sub(rewritten, page)}'
