"""The `input` blocks of a message: what Slack takes, and what it reports of them on a click."""

from collections.abc import Mapping

from lucy.local.slack.records import Json

LABEL = 2_000
PLACEHOLDER = 150
TYPED = 3_000
OPTIONS = 100
OPTION_TEXT = 75
OPTION_VALUE = 150

Filled = Mapping[str, object]
"""By a field's label or `block_id`: what is typed, an option or its text, or a list of those."""


def fits(block: Json) -> bool:
    element = block.get("element")
    if not element or not _is_plain(block.get("label"), LABEL):
        return False
    if "hint" in block and not _is_plain(block["hint"], LABEL):
        return False
    if "placeholder" in element and not _is_plain(element["placeholder"], PLACEHOLDER):
        return False
    if not isinstance(block.get("optional", False), bool):
        return False
    if element["type"] == "plain_text_input":
        return _box_fits(element)
    return not element["type"].endswith("static_select") or _menu_fits(element)


def _box_fits(box: Json) -> bool:
    least, most = box.get("min_length", 0), box.get("max_length", TYPED)
    initial = box.get("initial_value", "")
    is_in_range = 0 <= least <= most <= TYPED and most > 0
    return is_in_range and isinstance(initial, str) and len(initial) <= TYPED


def _menu_fits(menu: Json) -> bool:
    options = menu.get("options", [])
    if menu["type"] == "static_select":
        initial, foreign = [menu["initial_option"]] if "initial_option" in menu else [], "options"
    else:
        initial, foreign = menu.get("initial_options", options[:1]), "option"
        if not initial or menu.get("max_selected_items", 1) < 1:
            return False
    return (
        f"initial_{foreign}" not in menu
        and 0 < len(options) <= OPTIONS
        and all(map(_option_fits, options))
        and len({each["value"] for each in options}) == len(options)
        and all(each in options for each in initial)
    )


def _option_fits(option: Json) -> bool:
    value = option.get("value")
    texts = [option.get("text"), *([option["description"]] if "description" in option else [])]
    has_value = isinstance(value, str) and 0 < len(value) <= OPTION_VALUE
    return has_value and all(_is_plain(each, OPTION_TEXT) for each in texts)


def _is_plain(text: object, limit: int) -> bool:
    return (
        isinstance(text, dict) and text["type"] == "plain_text" and 0 < len(text["text"]) <= limit
    )


def values(blocks: list[Json], filled: Filled) -> Json:
    """A click's `state.values`. Raises `ValueError` for what nobody could enter in Slack.

    In a message, unlike a modal, Slack lets a required field go empty.
    """
    fields = [block for block in blocks if block["type"] == "input"]
    names = {name for each in fields for name in (each["label"]["text"], each.get("block_id"))}
    if unknown := filled.keys() - names:
        raise ValueError(f"The form has no field called {min(unknown)}.")
    state = {}
    for number, block in enumerate(fields):
        element, block_id = block["element"], block.get("block_id", f"block{number}")
        name = block_id if block_id in filled else block["label"]["text"]
        held = _entered(element, filled[name]) if name in filled else _initial(element)
        action_id = element.get("action_id", f"action{number}")
        state[block_id] = {action_id: {"type": element["type"]} | held}
    return state


def _initial(element: Json) -> Json:
    if element["type"] == "multi_static_select":
        return {"selected_options": element.get("initial_options", [])}
    if element["type"] == "static_select":
        return {"selected_option": element.get("initial_option")}
    return {"value": element.get("initial_value") or None}


def _entered(element: Json, given: object) -> Json:
    if element["type"] == "multi_static_select":
        chosen = given if isinstance(given, list) else [given] if given else []
        if len(chosen) > element.get("max_selected_items", OPTIONS):
            raise ValueError(f"Choose at most {element['max_selected_items']}.")
        return {"selected_options": [_option(element, each) for each in chosen]}
    if element["type"] == "static_select":
        return {"selected_option": _option(element, given) if given else None}
    if not isinstance(given, str | None):
        raise ValueError("That field takes one text.")
    if len(given or "") > element.get("max_length", TYPED):
        raise ValueError("That is more than the field holds.")
    return {"value": given or None}


def _option(menu: Json, given: object) -> Json:
    for option in menu["options"]:
        if given in (option, option["text"]["text"]):
            return dict(option)
    raise ValueError(f"The menu has no option called {given}.")
