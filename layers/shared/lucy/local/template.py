"""Reads `template.yaml`, the one description of the stack on AWS and on a laptop."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from lucy.conversation import Json


class _Loader(yaml.SafeLoader):
    """Reads a CloudFormation tag such as `!Ref Table` as `{"Ref": "Table"}`."""


def _tagged(loader: _Loader, name: str, node: yaml.Node) -> Json:
    if isinstance(node, yaml.SequenceNode):
        return {name: loader.construct_sequence(node, deep=True)}
    return {name: node.value}


_Loader.add_multi_constructor("!", _tagged)


@cache
def read() -> Json:
    """The template, shared by all callers. `resolve` returns copies that are safe to change."""
    text = files("lucy.local").joinpath("template.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, _Loader))


def resolve(value: Any, references: Mapping[str, Any]) -> Any:
    """Fill in `!Ref`, `!GetAtt`, `!Sub` and `!If`. An attribute is named as `Queue.Arn`."""
    match value:
        case {"Ref": name} | {"GetAtt": name}:
            return references[name]
        case {"Sub": text}:
            return re.sub(r"\$\{(.+?)\}", lambda found: str(references[found[1]]), text)
        case {"Equals": [left, right]}:
            return resolve(left, references) == right
        case {"Not": [condition]}:
            return not resolve(condition, references)
        case {"If": [condition, then, otherwise]}:
            return resolve(then if references[condition] else otherwise, references)
        case dict():
            return {key: resolve(each, references) for key, each in value.items()}
        case list():
            return [resolve(each, references) for each in value]
    return value
