"""Reading an approval card as a person sees it."""

import html
import re

_FIELD = re.compile(
    r"^\*(?P<label>[^*\n]+):\*(?:\n(?P<code>(?:```.*?```\n?)+)|\n(?P<quote>(?:> [^\n]*\n?)+)"
    r"| `(?P<span>[^`\n]+)`| (?P<line>[^\n]+))",
    re.DOTALL | re.MULTILINE,
)


def shown(card):
    return "\n".join(block["text"]["text"] for block in card["blocks"] if "text" in block)


def labels_on(card):
    buttons = (each for block in card["blocks"] for each in block.get("elements", ()))
    return [each["text"]["text"] for each in buttons if each["type"] == "button"]


def fields_on(card):
    """Each label with its text. Of several calls, the last one's."""
    return {html.unescape(each["label"]): _text(each) for each in _FIELD.finditer(shown(card))}


def _text(field):
    if field["code"]:
        text = "".join(re.findall(r"```(.*?)```", field["code"], re.DOTALL)).replace("\u200b", "")
    elif field["quote"]:
        text = "\n".join(line[2:] for line in field["quote"].removesuffix("\n").split("\n"))
    else:
        text = field["span"] or field["line"].replace("_empty_", "")
    return html.unescape(text)
