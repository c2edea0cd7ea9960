import pytest


@pytest.fixture
def pager(office):
    return office.slack.add_person("Pager", is_bot=True)
