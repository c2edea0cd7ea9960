import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.pipeline.schemas import portable
from lucy.tools.documents import make_chart
from world.model import use
from world.providers import check_schema
from world.tracker import READ, listed

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def argument(schema, **beside):
    return portable({"type": "object", "properties": {"pattern": schema}, **beside})["properties"][
        "pattern"
    ]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (TEXT | {"pattern": r"(?i)\S+", "maxLength": 4000}, TEXT),
        ({"type": "array"}, {"type": "array", "items": TEXT}),
        ({"type": ["null", "integer"]}, WHOLE),
        (
            {"anyOf": [{"type": "null"}, WHOLE], "description": "Days"},
            WHOLE | {"description": "Days"},
        ),
        ({"oneOf": [{"const": "a"}, {"enum": ["b"]}]}, TEXT | {"enum": ["a", "b"]}),
        ({"anyOf": [{"const": "a"}, TEXT]}, TEXT),
        ({"enum": [1, 2]}, WHOLE | {"description": "One of: [1, 2]."}),
        (TEXT | {"format": "date"}, TEXT | {"description": 'Format: "date".'}),
        ({"type": "object", "additionalProperties": TEXT}, {"type": "object"}),
        ({"$ref": "https://elsewhere.example/schema"}, TEXT),
        ({"allOf": [{"$ref": "#/$defs/a~1b"}]}, WHOLE),
        (True, TEXT),
        ({"type": ["integer", "string"], "enum": ["a", "a"]}, TEXT | {"enum": ["a"]}),
        ({"anyOf": [TEXT, WHOLE]}, TEXT | {"description": 'Or of type: ["integer"].'}),
    ],
)
def test_an_argument_is_shown_in_the_plain_subset(given, shown):
    assert argument(given, **{"$defs": {"a/b": WHOLE}}) == shown


def test_a_union_at_the_top_offers_every_argument_and_requires_only_the_common_ones():
    by_key = {"properties": {"team": TEXT, "key": TEXT}, "required": ["team", "key"]}
    by_number = {"properties": {"team": TEXT, "number": WHOLE}, "required": ["team", "number"]}
    assert portable({"anyOf": [by_key, by_number]}) == {
        "type": "object",
        "properties": {"team": TEXT, "key": TEXT, "number": WHOLE},
        "required": ["team"],
    }


def test_a_reference_is_written_out():
    shown = portable(make_chart.schema)
    check_schema(shown)
    assert shown["properties"]["series"]["items"]["properties"]["values"]["items"] == {
        "type": "number"
    }


def test_a_schema_that_multiplies_itself_stays_small():
    node = {"properties": {f"p{n}": {"$ref": "#"} for n in range(50)}, "allOf": [{"$ref": "#"}] * 9}
    assert len(json.dumps(portable(node))) < 100_000


KEYWORDS = "type properties items prefixItems anyOf oneOf allOf $ref required enum const a b"
VALUES = [None, True, 1, "", "a", "array", "object", "null", "#", "#/properties/a", "#/anyOf/0"]
ANYTHING = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner)
    ),
    max_leaves=25,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(ANYTHING)
def test_any_nonsense_becomes_a_schema_that_every_provider_takes(nonsense):
    for schema in ({"properties": {"a": nonsense}}, nonsense if isinstance(nonsense, dict) else {}):
        check_schema(shown := portable(schema))
        jsonschema.Draft202012Validator.check_schema(shown)


def test_arguments_are_still_checked_against_the_real_schema(office, tracker):
    tracker.tools = [tool := listed("get_ticket", "key", READ)]
    tool.input_schema["properties"]["key"]["pattern"] = r"OPS-\d+"
    office.model.script = use("tracker__get_ticket", {"key": "7"})
    office.ask()
    assert ("does not match" in office.model.asked[-1].results[0], tracker.ran) == (True, [])
