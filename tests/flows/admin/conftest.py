import pytest

from world.admin import make_admin


@pytest.fixture
def ada(office):
    return make_admin(office)
