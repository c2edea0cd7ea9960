"""The conversation as one model is sent it: guidance marked, and only reasoning that it takes."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucy.dialogue import Guidance, Part, Returned, Said, Step
from lucy.llm.model import ModelRequest, Sent

GUIDANCE_TAG = "lucy-guidance"
_IMITATION = re.compile(rf"<(?=[\s/]{{0,20}}{GUIDANCE_TAG})", re.IGNORECASE)


def replayed(request: ModelRequest, writer: str, *, afresh: bool = False) -> tuple[list[Sent], str]:
    """The parts to send, and the hash of all that the model is then shown.

    Reasoning goes only to its writer. Bound reasoning also needs the same hash as when it was
    written, so no change to a thread, whatever makes it, can send a stale block.
    """
    parts = list(_marked(request.parts))
    steps = [(at, p.reasoning) for at, p in enumerate(parts) if isinstance(p, Step) and p.reasoning]
    restarts = (at for at, each in steps if each.voids_earlier and each.writer == writer)
    first_valid = len(parts) if afresh else max(restarts, default=0)

    shown = hashlib.sha256(_bytes([request.system, request.tools]))
    for at, part in enumerate(parts):
        if isinstance(part, Step) and (reasoning := part.reasoning):
            is_stale = reasoning.is_bound and reasoning.prefix != shown.hexdigest()
            if is_stale or reasoning.writer != writer or at < first_valid:
                parts[at] = replace(part, reasoning=None)
        shown.update(_bytes(parts[at]))
    return parts, shown.hexdigest()


def _marked(parts: Sequence[Part]) -> Iterator[Sent]:
    """Put guidance at the start of the next user message, in a tag that no other text can hold."""
    blocks: list[str] = []
    for part in parts:
        if isinstance(part, Guidance):
            blocks.append(f"<{GUIDANCE_TAG}>\n{_inert(part.text)}\n</{GUIDANCE_TAG}>")
            continue
        if isinstance(part, Said):
            yield replace(part, text="\n\n".join([*blocks, _inert(part.text)]))
        else:
            if blocks:
                yield Said("\n\n".join(blocks))
            yield replace(part, text=_inert(part.text)) if isinstance(part, Returned) else part
        blocks = []
    if blocks:
        yield Said("\n\n".join(blocks))


def _inert(text: str) -> str:
    return _IMITATION.sub("&lt;", text)


def _bytes(shown: object) -> bytes:
    return json.dumps(shown, default=vars).encode()
