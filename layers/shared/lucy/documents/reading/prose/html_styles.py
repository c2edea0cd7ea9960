"""The little of a page's own CSS that changes what its text says.

A selector is followed if it is made of tags, classes and ids, one within another.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lucy.documents.reading.prose.html_tree import Node

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_COMPOUND = re.compile(r"(?:[.#]?[\w-]+)(?:[.#][\w-]+)*")
_PROPERTIES = (
    *("display", "visibility", "text-decoration", "vertical-align", "white-space"),
    *("font-family", "flex-direction"),
    *("list-style-type", "float", "margin-left", "margin-right", "padding-left", "padding-right"),
)
_SAME_AS = {"text-decoration-line": "text-decoration", "list-style": "list-style-type"}
_MOST_RULES_A_NAME = 50


@dataclass(frozen=True)
class _Rule:
    rank: tuple[int, ...]
    steps: tuple[frozenset[str], ...]
    """The names that the element must have, then each of its ancestors."""
    is_child: tuple[bool, ...]
    style: dict[str, str]


class Styles:
    def __init__(self, sheets: Iterable[Node]) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        css = "\n".join(each.text() for each in sheets if each.get("media") != "print")
        for order, (selectors, body) in enumerate(_rules(_COMMENT.sub("", css))):
            if style := _declared(body):
                for selector in selectors.split(","):
                    self._add(selector, order, style)

    def _add(self, selector: str, order: int, style: dict[str, str]) -> None:
        steps: list[frozenset[str]] = []
        is_child: list[bool] = []
        for word in reversed(selector.replace(">", " > ").split()):
            if word == ">" and is_child:
                is_child[-1] = True
            elif not _COMPOUND.fullmatch(word):
                return
            elif word not in ("html", "body"):
                steps.append(frozenset(re.findall(r"[.#]?[\w-]+", word)))
                is_child.append(False)
        if steps and len(rules := self._rules[min(steps[0])]) < _MOST_RULES_A_NAME:
            rank = (selector.count("#"), selector.count("."), len(steps), order)
            rules.append(_Rule(rank, tuple(steps), tuple(is_child), style))

    def of(self, node: Node, ancestors: Sequence[frozenset[str]]) -> dict[str, str]:
        style: dict[str, str] = {}
        if self._rules:
            names = names_of(node)
            rules = (rule for name in names for rule in self._rules.get(name, ()))
            for rule in sorted(rules, key=lambda each: each.rank):
                if rule.steps[0] <= names and _is_within(rule, ancestors):
                    style |= rule.style
        return style | _declared(node.get("style")) if node.get("style") else style


def names_of(node: Node) -> frozenset[str]:
    classes = (f".{each}" for each in node.get("class").split())
    return frozenset((node.tag, f"#{node.get('id')}", *classes))


def _is_within(rule: _Rule, ancestors: Sequence[frozenset[str]]) -> bool:
    outwards = reversed(ancestors)
    for step, is_parent in zip(rule.steps[1:], rule.is_child, strict=False):
        candidates = [next(outwards, frozenset())] if is_parent else outwards
        if not any(step <= names for names in candidates):
            return False
    return True


def _rules(css: str) -> Iterator[tuple[str, str]]:
    """Only those at the top, since a rule within @media may not hold."""
    depth, start, selectors = 0, 0, ""
    for brace in re.finditer(r"[{}]", css):
        if brace[0] == "{" and not depth:
            selectors, start = css[start : brace.start()].rpartition(";")[2], brace.end()
        depth = max(depth + (1 if brace[0] == "{" else -1), 0)
        if not depth:
            if "@" not in selectors:
                yield selectors, css[start : brace.start()]
            selectors, start = "", brace.end()


def _declared(body: str) -> dict[str, str]:
    pairs = (each.partition(":") for each in body.lower().split(";"))
    named = ((_SAME_AS.get(key.strip(), key.strip()), value) for key, _, value in pairs)
    return {key: value.partition("!")[0].strip() for key, value in named if key in _PROPERTIES}
