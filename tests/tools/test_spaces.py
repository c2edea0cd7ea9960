import html
import json
import re

import pytest

from lucy.handlers import spaces
from lucy.store.pages import Bucket
from lucy.store.table import DAY
from world import life
from world.life import is_refused
from world.model import use

PAGE = '<h1 class="a">Größe {1}</h1><script>go()</script>'


@pytest.fixture
def visit(office, aws):
    aws.client("s3").create_bucket(Bucket="pages")
    office.configure(LUCY_SPACES_URL="https://spaces.example/spaces", LUCY_SPACES_BUCKET="pages")
    bucket = Bucket(lambda: aws.client("s3"), "pages")
    return lambda token: spaces.serve(bucket, token, office.clock.now())


def call(office, tool, place=None, by=None, **arguments):
    life.call(office, tool, place, by, **arguments)
    return office.model.asked[-1].results[-1]


def publish(office, place=None, page=PAGE):
    result = call(office, "publish_page", place, title="Sizes", html=page, days=2)
    return re.search(r"(\w{8}): Sizes, https://spaces.example/spaces/(\w{32}) ", result).groups()


def test_spaces_are_off_by_default(office):
    assert is_refused(office, "publish_page")
    assert "publish_page" not in str(office.model.asked[0].body["tools"])
    assert "Spaces" not in office.model.asked[0].instructions


def test_nothing_is_published_before_approval(office, visit, aws):
    office.model.script = use("publish_page", {"title": "Sizes", "html": PAGE})
    assert "anyone with the link" in json.dumps(office.card(office.ask()))
    assert aws.client("s3").list_objects_v2(Bucket="pages")["KeyCount"] == 0


@pytest.mark.parametrize("page", [PAGE, PAGE * 3_000], ids=["small", "large"])
def test_a_page_is_served_whole_in_a_sandbox_until_it_expires(office, visit, page):
    _, token = publish(office, page=page)
    served = visit(token)
    policy = served["headers"]["content-security-policy"]
    assert html.unescape(re.search('srcdoc="([^"]*)"', served["body"])[1]) == page
    assert policy.startswith("sandbox allow-scripts; default-src 'none';")
    assert visit(token[:-1])["statusCode"] == 404
    office.clock.time += 2 * DAY
    assert visit(token)["statusCode"] == 404


def test_only_its_owner_lists_and_deletes_it_and_only_within_its_audience(office, visit):
    name, token = publish(office, office.dm)
    assert token not in call(office, "list_pages")
    assert token in call(office, "list_pages", office.dm)
    assert "no page" in call(office, "delete_page", by=office.bob, id=name)
    call(office, "delete_page", office.dm, id=name)
    assert visit(token)["statusCode"] == 404


def test_a_page_that_would_come_out_broken_goes_back_to_the_model(office, visit):
    page = '<script src="https://cdn.example/chart.js"></script>'
    assert "inline" in call(office, "publish_page", title="Sizes", html=page)
