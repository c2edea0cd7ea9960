"""The check that a block of a PDF says what its Markdown said. It does not rely on the parser."""

import html
import re

_LINE_MARKS = re.compile(
    r"""^(?: \ *+ (?: [-*](?!\S)                         # Bullets,
                    | >(?!\ *+(?:[=$€£]|\d++(?!\.\ )))   # and quotations, unless it is `> 5`.
        ))*+ \ *+
        (?: \#{1,6}(?!\S)                                # Then a heading,
          | [-=_*:|\ ]++$                                # a rule, or the line under a header.
        )?""",
    re.MULTILINE | re.VERBOSE,
)
_STARS_ALONE = re.compile(r"^[ \t]*\*(?:[ \t]+\*){3,}[ \t]*$", re.MULTILINE)
_LINK_TO_ITSELF = re.compile(r"\[(https?://[^\s\[\]]+)\]\(\1\)")
# These signs may be marks, so they may go. If that joins two words, the words are missed.
_WORD_OR_SIGN = re.compile(r"[^\W\u2e80-\ud7af]+|[^\s*~`|\\\[\]]")


def says_the_same(markdown: str, shown: str) -> bool:
    """Whether every word, number and sign is still there, whole and in order."""
    if any(line.strip() not in shown for line in _STARS_ALONE.findall(markdown)):
        return False  # `* * * * *` is a schedule before it is a rule.
    given = _LINK_TO_ITSELF.sub(r"\1", _LINE_MARKS.sub("", markdown.expandtabs()))
    rest = iter(_words_and_signs(shown))
    return all(each in rest for each in _words_and_signs(given))


def _words_and_signs(text: str) -> list[str]:
    plain = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return _WORD_OR_SIGN.findall(re.sub(r"<br ?/?>", " ", plain.replace("\\_", "_")))
