"""The blocks of a server's question. The server's own words are plain text, never markup."""

from collections.abc import Iterator

from lucy.conversation import Json
from lucy.pipeline.mrkdwn import escape
from lucy.pipeline.questions import Blank, blanks_of
from lucy.question import Prompt, Question
from lucy.slack.blocks import plain_text, section
from lucy.text.cutting import shortened

MOST_TYPED = 3_000


def form(question: Question) -> list[Json]:
    blanks = blanks_of(question.prompts)
    return [
        block
        for prompt in question.prompts
        if not prompt.url
        for block in (*_said(prompt), *(_input(b) for b in blanks if b.prompt == prompt.key))
    ]


def pages(question: Question) -> list[Json]:
    """Each address is shown whole, so that the person sees where it leads."""
    return [
        block
        for prompt in question.prompts
        if prompt.url
        for block in (*_said(prompt), section(f"<{escape(prompt.url)}>"))
    ]


def _said(prompt: Prompt) -> Iterator[Json]:
    if prompt.message.strip():
        yield {"type": "section", "text": _cut(prompt.message, 2_900)}


def _input(blank: Blank) -> Json:
    element = _menu(blank) if blank.options else _box(blank)
    return {
        "type": "input",
        "block_id": blank.id,
        "label": _cut(blank.label, 2_000),
        "optional": not blank.is_required,
        "element": element | {"action_id": "blank"},
    } | ({"hint": _cut(blank.hint, 2_000)} if blank.hint else {})


def _box(blank: Blank) -> Json:
    text = "" if blank.default is None else str(blank.default)
    initial = {"initial_value": text} if 0 < len(text) <= MOST_TYPED else {}
    return {"type": "plain_text_input", "max_length": MOST_TYPED, **initial}


def _menu(blank: Blank) -> Json:
    options = [
        {"text": _cut(label.strip() or "(empty)", 75), "value": str(at)}
        for at, (_, label) in enumerate(blank.options)
    ]
    defaults = blank.default if isinstance(blank.default, list) else [blank.default]
    chosen = [o for o, (value, _) in zip(options, blank.options, strict=True) if value in defaults]
    if blank.takes_many:
        initial: Json = {"initial_options": chosen} if chosen else {}
        return {"type": "multi_static_select", "options": options, **initial}
    initial = {"initial_option": chosen[0]} if chosen else {}
    return {"type": "static_select", "options": options, **initial}


def _cut(text: str, most: int) -> Json:
    return plain_text(shortened(text, most))
