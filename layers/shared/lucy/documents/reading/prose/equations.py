"""An equation on one line, from Office's markup or from MathML."""

import re

from lucy.documents.reading.package import NOTHING, Element
from lucy.documents.reading.prose.elements import child, children, get, is_on, name, val

_ONE_TERM = re.compile(r"\d+(\.\d+)?|[^\W\d]+|.?|\([^()]*\)")
# Both markups give the operands in this order. Office's names come first, then MathML's.
_FORMS = {
    **dict.fromkeys(("f", "mfrac"), "{}/{}"),
    **dict.fromkeys(("sSup", "limUpp", "msup", "mover"), "{}^{}"),
    **dict.fromkeys(("sSub", "limLow", "msub", "munder"), "{}_{}"),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "{}_{}^{}"),
    "sPre": "_{}^{} {}",
    "mroot": "{}^(1/{})",
}
_BETWEEN = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mtable": "; ", "mr": ", ", "mtr": ", "}
_AROUND = {"m": "[{}]", "mtable": "[{}]", "msqrt": "√({})", "bar": "bar({})", "del": "~~{}~~"}


def linear(element: Element) -> str:
    kind = name(element)
    if kind in ("t", "mi", "mn", "mo", "mtext", "ms"):
        return element.text or ""
    if kind.endswith("Pr") or kind.startswith("annotation"):
        return ""
    if kind in ("d", "mfenced", "rad", "nary", "func", "acc"):
        return _with_sign(element, kind)
    operands = [each for each in element if not name(each).endswith("Pr")]
    texts = [linear(each) for each in operands]
    if (form := _FORMS.get(kind)) and form.count("{}") == len(texts):
        is_stack = val(element, "fPr", "type") == "noBar"
        return ("{} over {}" if is_stack else form).format(*map(_term, texts))
    if kind in _BETWEEN:
        text = _BETWEEN[kind].join(texts)
    else:
        text = _in_a_row(texts, [name(each) in _FORMS for each in operands])
    return _AROUND.get(kind, "{}").format(text)


def _in_a_row(texts: list[str], are_built: list[bool]) -> str:
    """A fraction or a power stands apart from its neighbours, so 1½ is not 11/2."""
    pieces, was_built = [""], False
    for text, is_built in zip(texts, are_built, strict=True):
        if text:
            would_join = pieces[-1][-1:].isalnum() and text[0].isalnum()
            pieces.append(f" {text}" if would_join and (is_built or was_built) else text)
            was_built = is_built
    return "".join(pieces)


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _with_sign(element: Element, kind: str) -> str:
    def part(which: str) -> str:
        return linear(child(element, which))

    def sign(which: str, usual: str) -> str:
        found = child(element, f"{kind}Pr", which)
        return usual if found is NOTHING else get(found, "val")

    match kind:
        case "d":
            inside = sign("sepChr", "|").join(map(linear, children(element, "e")))
            return sign("begChr", "(") + inside + sign("endChr", ")")
        case "mfenced":
            inside = ", ".join(map(linear, element))
            return get(element, "open", "(") + inside + get(element, "close", ")")
        case "rad":
            degree = "" if is_on(child(element, "radPr", "degHide")) else part("deg")
            return f"({part('e')})^(1/{_term(degree)})" if degree else f"√({part('e')})"
        case "nary":
            ends = (("_", part("sub")), ("^", part("sup")))
            bounds = "".join(mark + _term(end) for mark, end in ends if end)
            return f"{sign('chr', '∫')}{bounds} {part('e')}"
        case "func":
            return f"{part('fName')} {_term(part('e'))}"
    return _term(part("e")) + sign("chr", "\u0302")
