import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
ROUTES = re.findall(
    r'Method: (\w+), Path: "?([^"\s]+?)"?}$', (ROOT / "template.yaml").read_text(), re.MULTILINE
)


def test_a_greedy_route_has_the_one_name_for_which_sam_lets_the_gateway_invoke():
    """SAM puts `*` for `{proxy+}` in the function's permission, and leaves any other as it is."""
    assert {name for _, path in ROUTES for name in re.findall(r"{(\w+)\+}", path)} == {"proxy"}


def test_each_sample_request_is_for_a_route_of_the_template():
    samples = [json.loads(path.read_text()) for path in ROOT.glob("events/*/*.json")]
    keys = {each["routeKey"] for each in samples if "routeKey" in each}

    assert keys
    assert keys <= set(map(" ".join, ROUTES))
