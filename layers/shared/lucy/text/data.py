"""Data blocks: how other people's words are marked in the model's input."""

import hashlib
import re


def as_data(about: str, content: str) -> str:
    """Wrap others' words in a block that they cannot close: no text holds its own hash."""
    tag = "data-" + hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]
    return f'<{tag} about="{about}">\n{content}\n</{tag}>'


def without_tags(text: str) -> str:
    return re.sub(r'</?data-[0-9a-f]{16}(?: about="[^"\n]*")?>', "", text)
