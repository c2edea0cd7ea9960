"""A tool's schema in the plain subset that every provider takes.

One schema that a provider dislikes fails the whole request. So the model is shown a copy with only
types, descriptions and choices, and its arguments are checked against the original.
"""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from lucy.conversation import Json

DEEPEST = 5
MOST_NODES = 1_000
"""The most nodes to visit, since references can multiply a small schema without end."""

_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_TYPE_OF = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def portable(schema: Json) -> Json:
    copier = _Copier(schema)
    top = copier.copy(copier.flattened(schema) | {"type": "object"}, DEEPEST)
    kept = {name: top[name] for name in ("properties", "required") if name in top}
    return {"type": "object", "properties": {}} | kept


@dataclass
class _Copier:
    root: Json
    nodes_left: int = MOST_NODES

    def copy(self, schema: Any, depth: int) -> Json:
        node = self.flattened(schema)
        copy: Json = {"type": _type(node)}
        choices = _listed(node.get("enum"))
        if choices and all(isinstance(each, str) and each for each in choices):
            # Gemini takes only an enum of strings. Each choice is kept once, in order.
            copy = {"type": "string", "enum": list(dict.fromkeys(choices))}
        if description := _description(node, unlisted=[] if "enum" in copy else choices):
            copy["description"] = description
        is_open = depth > 0 and self.nodes_left > 0
        if copy["type"] == "array":
            items: Any = next(iter(_listed(node.get("prefixItems") or node.get("items"))), {})
            is_last = not is_open and _type(self.flattened(items)) == "array"
            copy["items"] = self.copy({} if is_last else items, depth - 1)
        elif copy["type"] == "object" and is_open and (properties := _properties(node)):
            copy["properties"] = {name: self.copy(p, depth - 1) for name, p in properties.items()}
            if required := [name for name in properties if name in _listed(node.get("required"))]:
                copy["required"] = required
        return copy

    def flattened(self, schema: Any, hops: int = 10) -> Json:
        """One node, with its reference followed and its unions merged."""
        self.nodes_left -= 1
        if not isinstance(schema, dict):
            return {}
        node = schema | {"enum": [schema["const"]]} if "const" in schema else schema
        if not hops or self.nodes_left < 0:
            return node
        parts = [self._referred(node.get("$ref")), *_listed(node.get("allOf"))]
        for union in ("anyOf", "oneOf"):
            if branches := [self.flattened(each, hops - 1) for each in _listed(node.get(union))]:
                parts.append(_either(branches))
        own = {k: v for k, v in node.items() if k not in ("$ref", "allOf", "anyOf", "oneOf")}
        for part in filter(None, parts):
            own = _both(self.flattened(part, hops - 1), own)
        return own

    def _referred(self, reference: Any) -> Any:
        """The node that a `$ref` points to, if it is within the schema. Nothing is fetched."""
        if not (isinstance(reference, str) and reference.startswith("#")):
            return None
        found: Any = self.root
        for name in unquote(reference).split("/")[1:]:
            children = found if isinstance(found, dict) else dict(enumerate(_listed(found)))
            name = name.replace("~1", "/").replace("~0", "~")
            found = next((child for key, child in children.items() if str(key) == name), None)
        return found


def _both(base: Json, own: Json) -> Json:
    properties = _properties(own) | _properties(base)
    for name, described in _properties(own).items():
        if properties[name] is not described:
            properties[name] = {"allOf": [described, properties[name]]}
    required = [*_listed(base.get("required")), *_listed(own.get("required"))]
    return base | own | {"properties": properties, "required": required}


def _either(branches: list[Json]) -> Json:
    """Merge a union's branches of the first one's type. An argument in only some is optional."""
    branches = [each for each in branches if each.get("type") != "null"] or [{}]
    alike = [each for each in branches if _type(each) == _type(branches[0])]
    others = {"also": sorted(set(map(_type, branches)) - {_type(branches[0])})}
    if len(alike) == 1:
        return alike[0] | others
    described = list(map(_properties, alike))
    names = dict.fromkeys(name for each in described for name in each)  # Each once, in order.
    properties = {n: {"anyOf": [each[n] for each in described if n in each]} for n in names}
    required = [
        name
        for name in _listed(alike[0].get("required"))
        if all(name in _listed(each.get("required")) for each in alike)
    ]
    merged = alike[0] | others | {"properties": properties, "required": required}
    choices = [_listed(each.get("enum")) for each in alike]
    merged.pop("const", None)
    return merged | {"enum": [each for some in choices for each in some] if all(choices) else []}


def _type(node: Json) -> str:
    if named := [each for each in _listed(node.get("type")) if each in _TYPES]:
        return str(named[0])
    if _properties(node):
        return "object"
    if "items" in node or "prefixItems" in node:
        return "array"
    return _TYPE_OF.get(type(next(iter(_listed(node.get("enum"))), "")), "string")


def _description(node: Json, unlisted: list[Any]) -> str:
    """A node's description, plus the keywords that the copy leaves out and a caller needs."""
    notes = [str(node.get("description") or "")]
    hints = {
        "Format": node.get("format"),
        "One of": unlisted,
        "Or of type": node.get("also"),
        "Default": node.get("default"),
    }
    notes += [f"{name}: {json.dumps(hint)}." for name, hint in hints.items() if hint]
    return " ".join(filter(None, notes))


def _properties(node: Json) -> Json:
    found = node.get("properties")
    return found if isinstance(found, dict) else {}


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def fault_in(value: Any, schema: Json, *, with_formats: bool = False) -> tuple[str, str] | None:
    """Where a value breaks a server's schema, and how. None if it does not."""
    import jsonschema
    import referencing

    kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    formats = kind.FORMAT_CHECKER if with_formats else None
    try:
        # An empty registry, or the library would fetch any URL that a schema refers to.
        validator = kind(schema, registry=referencing.Registry(), format_checker=formats)
        fault = jsonschema.exceptions.best_match(validator.iter_errors(value))
    except Exception:  # noqa: BLE001  The schema is at fault, so the server has to judge.
        return None
    return (fault.json_path, fault.message) if fault else None
