"""Finding one's way in a document's XML.

Names are matched without their namespaces, which is all that sets Strict OOXML apart.
"""

from collections.abc import Iterator

from lucy.documents.reading.package import NOTHING, Element

YES = ("1", "true")


def name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get(element: Element, attribute: str, otherwise: str = "") -> str:
    """Of `id` and `r:id`, the one that has a namespace."""
    if element is NOTHING:
        return otherwise
    ending = "}" + attribute
    for key, value in element.items():
        if key.endswith(ending):
            return value
    return element.get(attribute, otherwise)


def child(element: Element, *path: str) -> Element:
    for step in path:
        if element is NOTHING:
            break
        element = next(element.iterchildren("{*}" + step), NOTHING)
    return element


def children(element: Element, *names: str) -> Iterator[Element]:
    return element.iterchildren(*("{*}" + each for each in names))


def within(element: Element, *names: str) -> Iterator[Element]:
    return element.iterdescendants(*("{*}" + each for each in names))


def first(element: Element, *names: str) -> Element:
    return next(within(element, *names), NOTHING)


def val(element: Element, *path: str) -> str:
    return get(child(element, *path), "val")


def is_on(element: Element) -> bool:
    """A switch of Word's is on by being there, unless it says otherwise."""
    return element is not NOTHING and get(element, "val") not in ("0", "false", "off")


def all_text(element: Element) -> str:
    return "".join(element.itertext())


def chosen(alternatives: Element) -> Element:
    """Office stores a newer feature twice: as itself, and as older programs should show it."""
    return next((each for each in alternatives if len(each)), NOTHING)
