import pytest

from lucy.store import days
from world.admin import at_home, slash
from world.model import Answer, in_turn, use


def spend(office, dollars, place=None, by=None):
    office.model.script = in_turn(Answer("Noted.", cost=dollars))
    return office.replies(office.ask(place=place, by=by))


def test_an_admin_sees_spending_by_day_person_channel_and_model(office, ada):
    closed, first = office.slack.add_channel("layoffs", "private"), office.clock.now()
    spend(office, 0.5, office.dm)
    office.clock.time += 35 * 86_400  # Another month's partition.
    spend(office, 1.25, closed, office.bob)
    spend(office, 0.25)
    page = at_home(office, "admin show", by=ada)
    slash(office, "admin spend 40", ada)
    [report] = office.in_dm(ada)
    assert "*$1.50* in the last 7 days" in page
    assert f"{office.bob.mention}: $1.25" in page
    for line in (
        "*$2.00*",
        f"{days.day_of(first)}: $0.50",
        f"{office.bob.mention}: $1.25\n• {office.ann.mention}: $0.75",
        f"<#{closed.id}>: $1.25\n• DMs: $0.50\n• <#{office.channel.id}>: $0.25",
        "`test/main`: $2.00",
    ):
        assert line in report
    assert "layoffs" not in page + report


def test_rows_that_are_left_out_are_summed(office, ada):
    for number in range(12):
        spend(office, 0.1 * (number + 1), by=office.slack.add_person(f"P{number}"))
    assert "2 more: $0.30" in at_home(office, "admin show", by=ada)


def test_anyone_can_ask_what_they_themselves_have_spent(office):
    spend(office, 1)
    office.clock.time += 10 * 86_400
    spend(office, 0.5)
    spend(office, 2, by=office.bob)
    said = slash(office, "spend")
    assert said.startswith(
        "$0.50 of your $10.00 today, by UTC. $0.50 in the last 7 days, and $1.50"
    )
    office.model.script = use("my_spending", {})
    office.ask("how much have I cost?")
    assert office.model.asked[-1].results == [said]


def test_a_channels_cap_counts_the_whole_day_and_holds_only_there(office, ada):
    spend(office, 1.5)
    assert "$1.50 a day" in slash(office, "admin cap $1.50", ada)
    [reply] = spend(office, 0.1, by=office.bob)
    assert "this channel's daily spending limit of $1.50" in reply
    assert "$0.00 of" in slash(office, "spend", office.bob)
    assert spend(office, 0.1, office.dm) == ["Noted."]
    office.clock.time += 86_400
    assert spend(office, 1.5) == ["Noted."]
    assert spend(office, 0.1) != ["Noted."]
    slash(office, f"admin cap <#{office.channel.id}|team> off", ada, office.dm)
    assert spend(office, 0.1) == ["Noted."]


def test_a_cap_and_instructions_can_be_set_at_home(office, ada):
    name = office.channel.id
    cap, instructions = f"admin cap <#{name}> ", f"admin instructions <#{name}> "
    steps = (
        "admin show",
        f"admin show {name}",
        f"{cap}2",
        f"{instructions}R&D <b> first",
        instructions,
    )
    assert f"<#{name}>: $2.00 a day, “R&amp;D &lt;b&gt; first”" in at_home(office, *steps, by=ada)
    removed = at_home(
        office, "admin show", f"admin show {name}", f"{cap}off", f"{instructions}off", by=ada
    )
    assert "a day" not in removed
    assert not [item for item in office.stored() if item["pk"]["S"] == "controls"]


@pytest.mark.parametrize(
    "order",
    [
        *("cap five", "cap -1", "cap nan", "cap #team 5", "instructions #team be brief"),
        *(
            "spend 0",
            "spend ９",
            "export 401",
            "pause #team",
            "hand abc bob",
            "instructions " + "x" * 2_001,
        ),
    ],
)
def test_a_bad_order_changes_nothing_and_says_what_to_type(office, ada, order):
    assert slash(office, f"admin {order}", ada)
    assert (office.stored(), office.in_dm(ada)) == ([], [])
