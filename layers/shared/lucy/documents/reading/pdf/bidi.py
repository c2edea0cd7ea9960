"""Hebrew and Arabic, from the order on the page to the order of reading."""

import re

_SCRIPTS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff"  # Without Arabic's digits
_LETTER = re.compile(f"[{_SCRIPTS}]")
_OTHER_LETTER = rf"[^\W\d_{_SCRIPTS}]"
_NUMBER = r"[-+$€£₪]?\d+(?:[-.,:/\u066b\u066c]\d+)*[%\u066a]?"
_LEFT_TO_RIGHT = re.compile(
    rf"(?:{_NUMBER})?{_OTHER_LETTER}(?:[^()\[\]{_SCRIPTS}]*[^\W_{_SCRIPTS}])?|{_NUMBER}"
)
_RIGHT_TO_LEFT = re.compile(rf"[{_SCRIPTS}](?:(?:(?!{_OTHER_LETTER}).)*[{_SCRIPTS}])?")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_LETTER.search(text))


def in_reading_order(seen: str) -> str:
    """`seen` has its characters as they stand on the page, from left to right."""
    if not is_right_to_left(seen):
        return seen
    if len(_LETTER.findall(seen)) < len(re.findall(_OTHER_LETTER, seen)):
        return _RIGHT_TO_LEFT.sub(lambda run: _reversed(run[0]), seen)
    return _reversed(seen)


def _reversed(seen: str) -> str:
    text = _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], seen)[::-1]
    # Programs differ on whether a mirrored bracket is named for its shape or for its use.
    text = re.sub(r"(?<!\S)\)(?=\w)", "(", text)
    return re.sub(r"(?<=\S)\((?!\w)", ")", text)
