"""A tool's name in plain words."""

import re


def words_of(name: str) -> list[str]:
    """Split `create_ticket`, `fetchIssues` or `GMAIL_SEND_EMAIL` into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]
