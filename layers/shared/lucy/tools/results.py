"""A result that is too large to show lands in the workspace, from where it can be computed on."""

import json

from lucy.documents.reading.limits import LARGEST_FILE
from lucy.pipeline.secrets import mask_configured
from lucy.store.workspace import UNPOSTED
from lucy.text.cutting import start_of
from lucy.tools.thread_files import own_file
from lucy.tools.tool import Result, ToolContext

SHOWN_CHARACTERS = 8_000


def keep_result(context: ToolContext, stem: str, result: Result) -> str:
    """Return what the model is shown in its place."""
    text, sources = result.text, result.provenance.sources if result.provenance else ()
    content = mask_configured(text, context.settings.secrets).encode(errors="replace")
    if len(content) > LARGEST_FILE:
        return text
    name = f"{UNPOSTED}{stem}.{'json' if _is_json(text) else 'txt'}"
    context.workspace.add(own_file(context, name, sources), content)
    # Masked before the cut, which could otherwise leave half of a secret unrecognised.
    start = start_of(context.workspace.masked(text[: 2 * SHOWN_CHARACTERS]), SHOWN_CHARACTERS)
    return (
        f"[The result has {len(text):,} characters, and is kept whole as {name}. read_file reads "
        f"it, and names any table in it. This is its start]\n{start}[cut]"
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
