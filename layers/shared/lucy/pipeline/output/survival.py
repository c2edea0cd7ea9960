"""The check on conversion: all that is not one of Markdown's own marks must reach the mrkdwn.

It reads both texts without the parser, so it does not share the parser's mistakes. It allows
additions, as a table's rows repeat its headings.
"""

import html
import re

from lucy.pipeline.output.blocks import LANGUAGES

# These reach the reader in another place: a table's headings, and the address of a reference.
_MOVED = re.compile(
    r"(?m)^(?:[ \t>]*+\[[^\[\]\n]++\]:[ \t]*+(?:#\S*+|(\S++))(?: [\"'(].*)?$"
    r"|(.*+)\n[ \t>]*+(?=.*\|)(?=.*-)[ \t|:-]++$)"
)
_TAGS = (
    "a|b|br|i|u|s|em|strong|del|strike|mark|small|sub|sup|code|kbd|p|ul|ol|li|details|summary"
    "|pre|answer|response|final_answer"
)
_TARGET = r"[^()]*+(?:\([^()]*+\)[^()]*+)?"
# Each form opens with a literal, which lets the regex engine skip ahead.
_MARKS = re.compile(
    "|".join(
        (
            r"\n(?:[ \t>]*+(?:[-*+]|\d{1,9}[.)])(?!\S))++(?:[ \t]++\[[ xX]\])?",  # List markers.
            r"\n[ \t>]*+=++[ \t]*+(?!.)",  # A heading's underline.
            rf"</?(?i:{_TAGS})(?: [^<>]*+)?/?>",
            r"<(?:([@#]\w++)|!(?i:channel|here|everyone|group))\|[^<>\n]*+>",  # A mention's label.
            r"<!subteam\^(?:\w++(?=\|))?",
            rf"\[!\[([^\[\]]*+)\]\({_TARGET}\)(?=\])",  # Slack cannot put an image in a link.
            rf"\]\(<?(?:#|data:){_TARGET}\)",  # A link within the page.
            r'"(?<= ")[^"\n]*+"\)',  # A link's title.
            r"'(?<= ')[^'\n]*+'\)",
            r"\]\[[^\[\]]*+\]",  # A reference's name.
            r"\[[`*]*+([^\[\]`*]++)[`*]*+\](?=\(\3\))",  # A label that repeats its address.
        )
    )
)
_FENCE_AND_TAG = re.compile(r"(?m)(?:```|~~~)[ \t]*+([\w+#.-]++)[ \t]*$")
_SLACK_LINK = re.compile(r"<(\w[\w+.-]*+:[^\s<>|]++)\|([^<>]*+(?:<!\w++>)?)>")
_ENTITY = re.compile(r"&#?\w++;")
# Blanks in an address are encoded, and emphasis inside a word is dropped.
_ENCODED = re.compile(r"%(?:20|7C|3C|3E|60)")
_WITHIN_A_WORD = re.compile(r"[*`\\](?<=[A-Za-z].)[*`\\]*+(?=[A-Za-z])")
# Words, numbers, signs in front of a number, and every other character that is never a mark.
_NO_WORD = r"\d++|[^\s\u200b*_~`#<>|\[\]()!\\:+-]|[-+<>~](?<!~~)(?=[$€£]?\d)"
_PIECE = re.compile(rf" ?+([A-Za-z]++|{_NO_WORD})")
_PHRASE = re.compile(rf" ?+([A-Za-z]++(?: [A-Za-z]++)*+|{_NO_WORD})")


def survives(markdown: str, mrkdwn: str) -> bool:
    """Whether each word, number and sign of the Markdown is in the mrkdwn, in order."""
    unescaped = _labels_first(mrkdwn).replace("&lt;", "<").replace("&gt;", ">")
    shown = _plain(_labels_first(unescaped.replace("&amp;", "&")))  # Again, for a link in code.
    parts = _MOVED.split(markdown)  # In threes: what stays in place, an address, headings.
    moved = " ".join(filter(None, parts[1::3] + parts[2::3]))
    stays, moved = _content("".join(parts[::3])), moved and _content(moved)
    # Where every phrase is there, so is every word, and phrases are far fewer.
    return any(_are_there(unit, stays, moved, shown) for unit in (_PHRASE, _PIECE))


def _are_there(unit: re.Pattern[str], in_order: str, anywhere: str, text: str) -> bool:
    shown = unit.findall(text)
    if anywhere and not set(unit.findall(anywhere)) <= set(shown):
        return False
    rest = iter(shown)  # Each search goes on from where the last one ended.
    return all(each in rest for each in unit.findall(in_order))


def _content(markdown: str) -> str:
    untagged = _FENCE_AND_TAG.sub(_untagged, _labels_first(f"\n{markdown}"))
    return _plain(_MARKS.sub(r" \1\2 ", untagged))


def _labels_first(text: str) -> str:
    """Put Slack's links in Markdown's order. Two spaces end the label's phrase."""
    return _SLACK_LINK.sub(r" \2  \1 ", text)


def _untagged(fence: re.Match[str]) -> str:
    return "" if fence[1].lower() in LANGUAGES else fence[0]


def _plain(text: str) -> str:
    decoded = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ENCODED.sub(" ", text))
    return _WITHIN_A_WORD.sub("", decoded)
