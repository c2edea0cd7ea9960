"""A card that asks for an answer, not for approval: its fields as text, and `/answer`."""

import shlex

from lucy.cli.terminal.posts import buttons_of, fields_of
from lucy.local.slack import Message

ANSWER = "/answer"


def is_an_answer(line: str) -> bool:
    return line.partition(" ")[0] == ANSWER


def is_a_question(card: Message) -> bool:
    return buttons_of(card)[0] in ("Send", "Done")


def is_for_elsewhere(card: Message) -> bool:
    """Whether it waits for an account to be connected, or for its approvers."""
    return buttons_of(card) == ["Cancel"]


def how_to_answer(card: Message) -> str:
    if fields_of(card):
        return f"Type {ANSWER} FIELD=VALUE ..., or /cancel."
    if is_a_question(card):
        return f"Type {ANSWER} once you have, or /cancel."
    if is_for_elsewhere(card):
        return "She is waiting. /cancel gives up."
    return "Type /approve to run it, or /cancel."


def filled_by(line: str, card: Message) -> dict[str, object]:
    """What `/answer Room=Oak 'Full name'=Ada` enters. A field of many choices may be repeated."""
    fields = {each["label"]["text"].casefold(): each for each in fields_of(card)}
    given: dict[str, list[str]] = {}
    for word in shlex.split(line)[1:]:
        name, equals, value = word.partition("=")
        if not equals or name.casefold() not in fields:
            raise ValueError(f"{word!r} is not FIELD=VALUE for a field of this form.")
        given.setdefault(name.casefold(), []).append(value)
    filled: dict[str, object] = {}
    for name, values in given.items():
        element = fields[name]["element"]
        options = {each["text"]["text"].casefold(): each for each in element.get("options", [])}
        chosen = [options.get(each.casefold(), each) for each in values]
        takes_many = element["type"] == "multi_static_select"
        filled[fields[name]["block_id"]] = list(filter(None, chosen)) if takes_many else chosen[-1]
    return filled
