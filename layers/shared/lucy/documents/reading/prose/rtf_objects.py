"""What RTF's shapes, form fields and equations hold."""

from lxml import etree

from lucy.documents.reading.package import Element
from lucy.documents.reading.prose.marks import box
from lucy.documents.reading.prose.rtf_groups import Group, Word
from lucy.documents.reading.prose.rtf_text import Alphabet, Look

_UNSET = 25


def properties(shape: Group, alphabet: Alphabet) -> dict[str, str]:
    pairs = ((each.find("sn"), each.find("sv")) for each in shape.groups() if each.kind == "sp")
    return {alphabet.plain(key).strip(): alphabet.plain(value) for key, value in pairs}


def answer_in(order: Group, instruction: str, alphabet: Alphabet) -> str:
    """What a check box or a drop-down list is set to."""
    forms = (each.find("formfield") for each in (order, *order.groups()))
    form = next(filter(None, forms), Group())
    items = [x for each in form for x in (each if isinstance(each, Group) else [each])]
    words = {each.name: each.number or 0 for each in items if isinstance(each, Word)}
    chosen = words.get("ffdefres", 0) if words.get("ffres", _UNSET) == _UNSET else words["ffres"]
    if "FORMCHECKBOX" in instruction:
        return box(chosen == 1) if form else "[a check box whose state is not in the file]"
    entries = (each for each in items if isinstance(each, Group) and each.kind == "ffl")
    return dict(enumerate(map(alphabet.plain, entries))).get(chosen, "")


def equation(group: Group, look: Look, alphabet: Alphabet) -> Element:
    """RTF spells Office's elements of mathematics with an m before each."""
    element = etree.Element(group.kind.removeprefix("m") if group.kind[1:].isalpha() else "r")
    for each, now in alphabet.read(group, look):
        if isinstance(each, str):
            element.set("val", each.strip())
            etree.SubElement(element, "t").text = each
        elif isinstance(each, Group) and each.kind != "mmathPict":
            element.append(equation(each, now, alphabet))
    return element
