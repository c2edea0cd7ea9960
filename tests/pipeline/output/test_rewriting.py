"""A model's rewrite of a reply that still reads stiffly."""

import pytest

from lucy.pipeline.output.rewrite import is_faithful
from world.model import in_turn

STIFF = (
    "Moreover, it's worth noting that `db-2` failed 3 times. Furthermore, see https://a.example/7"
)


def test_the_rewrite_is_off_by_default_and_below_its_threshold(office):
    office.model.script = in_turn(STIFF)
    office.ask()
    office.configure(LUCY_REWRITE_SCORE="50")
    office.ask()
    assert not office.model.asked_utility


@pytest.mark.parametrize(
    ("rewrite", "is_kept"),
    [
        ("So `db-2` failed 3 times. More at https://a.example/7", True),
        ("So `db-2` failed 4 times. More at https://a.example/7", False),
        ("So `db-3` failed 3 times. More at https://a.example/7", False),
        ("So `db-2` failed 3 times. More at https://a.example/8", False),
        ("So `db-2` failed 3 times, <@U1>. More at https://a.example/7", False),
        ("So `db-2` worked 3 times. More at https://a.example/7", False),
        ("{}", False),
    ],
)
def test_a_rewrite_is_thrown_away_if_a_fact_changed(office, rewrite, is_kept):
    office.configure(LUCY_REWRITE_SCORE="3")
    office.model.script, office.model.utility = in_turn(STIFF), in_turn(rewrite)
    [reply] = office.replies(office.ask())
    assert reply.startswith("So `db-2`" if is_kept else "`db-2` failed 3 times.")


@pytest.mark.parametrize(
    ("rewritten", "is_kept"),
    [
        ("So I moved /srv/app to eu_west, and the VPN is not up.", True),
        ("So I moved /srv to eu_west, and the VPN is not up.", False),
        ("So I moved /srv/app to us_west, and the VPN is not up.", False),
        ("So I moved /srv/app to eu_west, and the DNS is not up.", False),
        ("So I moved /srv/app to eu_west, and the VPN is up.", False),
    ],
)
def test_a_rewrite_may_change_plain_words_alone(rewritten, is_kept):
    assert is_faithful("I relocated /srv/app to eu_west. The VPN is not up.", rewritten) == is_kept
