"""Reads `template.yaml`, the one description of the stack on AWS and on a laptop."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

Json = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """Reads a CloudFormation tag such as `!Ref Table` as `{"Ref": "Table"}`."""


_Loader.add_multi_constructor("!", lambda _, name, node: {name: node.value})


@cache
def read() -> Json:
    """The template, shared by all callers. `resolve` returns copies that are safe to change."""
    text = files("lucy.local").joinpath("template.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, _Loader))


def resolve(value: Any, references: Mapping[str, Any]) -> Any:
    """Fill in `!Ref`, `!GetAtt` and `!Sub`. An attribute's reference reads `Queue.Arn`."""
    match value:
        case {"Ref": name} | {"GetAtt": name}:
            return references[name]
        case {"Sub": text}:
            return re.sub(r"\$\{(.+?)\}", lambda found: str(references[found[1]]), text)
        case dict():
            return {key: resolve(each, references) for key, each in value.items()}
        case list():
            return [resolve(each, references) for each in value]
    return value
