"""Cutting a text that is too long."""


def start_of(text: str, most: int) -> str:
    """The start of a long text, to the end of a line if one is near.

    Half a row of a table would pass for a whole one, with a smaller number in it.
    """
    return text[: text.rfind("\n", most // 2, most) + 1 or most]


def cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return start_of(text, most).removesuffix("\n") + "\n[the rest is cut]"


def shortened(text: str, most: int) -> str:
    """At most so many characters, the last of them an ellipsis if any are left out."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
