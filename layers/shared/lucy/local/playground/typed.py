"""What a person types, and the text that Slack's client makes of it."""

import html
import re

from lucy.slack.text import BRACKETED, unescaped

Names = dict[str, str]
"""The id behind each `@Name` and `#name`."""

_CODE = r"```.*?```|`[^`\n]+`"
# A link ends before the full stop or the bracket of the sentence around it.
_URL = r"""https?://(?:[^\s<>|`()]|\([^\s<>|`()]*\))+(?<![.,;:!?'"*_~])"""
_TYPED = re.compile(
    rf"(?P<code>{_CODE})|(?P<url>\b{_URL})|(?<![\w/])(?P<name>[@#][\w-]+)|[<>&]", re.DOTALL
)


def encoded(typed: str, names: Names) -> str:
    """The text escaped, with its names and links as references."""
    references = {
        name.lower(): f"<@{key}>" if name[0] == "@" else f"<#{key}|{name[1:]}>"
        for name, key in names.items()
    }

    def encode(found: re.Match[str]) -> str:
        escaped = html.escape(found[0], quote=False)
        return f"<{escaped}>" if found["url"] else references.get(found[0].lower(), escaped)

    return _TYPED.sub(encode, typed)


def decoded(text: str, names: Names) -> str:
    """What to type to get the text, for its author to edit."""
    typed = {name[0] + key: name for name, key in names.items()}
    return unescaped(BRACKETED.sub(lambda found: typed.get(found[1], found[1]), text))
