import threading

import pytest

from lucy.pipeline import humanize as humanizing
from lucy.pipeline.categories import CATEGORIES
from lucy.pipeline.fresh_lines import read_pools
from lucy.pipeline.humanize import FALLBACKS, pick
from world.model import Fault, in_turn, use
from world.tracker import search

STIFF = (
    "Moreover, it's worth noting that `db-2` failed 3 times. Furthermore, see https://a.example/7"
)


def test_all_18_categories_have_six_fallbacks_that_would_pass_as_fresh_lines():
    offered = {name: list(lines) for name, lines in FALLBACKS.items()}
    assert read_pools(offered, ()) == offered
    assert [len(lines) for lines in offered.values()] == [6] * 18


def test_an_argument_is_filled_in_once_and_as_it_is():
    assert "{user}" in pick("hitl_approved", user="{user}")


@pytest.mark.parametrize(
    ("category", "line"),
    [
        ("error_generic", "That failed, so let me try a different approach {n}."),
        ("error_connection", "I couldn’t connect. I’ll get back to you {n}."),
        ("error_task_failed", "All sorted {n}."),
        ("hitl_approved", "Approved {n}."),
        ("hitl_cancelled", "{{user}} approved {n}."),
        ("help", "I can book flights {n}."),
    ],
)
def test_a_line_that_promises_misleads_or_lacks_its_placeholder_is_not_kept(category, line):
    assert category in CATEGORIES
    assert not read_pools({category: [line.format(n=n) for n in range(6)]}, ())


def test_generated_lines_pass_the_output_pipeline():
    pools = read_pools({"greeting": [f"**Hi** {n} — A & B" for n in range(6)]}, ())
    assert pools["greeting"][0].startswith("*Hi* 0")
    assert pools["greeting"][0].endswith("A &amp; B")


def test_help_lists_only_what_this_asker_can_have_here(office, tracker):
    tracker.join(office, people=[office.ann.id])
    assert "work in tracker" in office.replies(office.mention("help"))[0]
    assert "tracker" not in office.replies(office.mention("help", by=office.bob))[0]


def progress_line(office):
    office.model.script = use(*search())
    office.wire.before("tool", lambda: office.clock.sleep(5))
    assert office.replies(office.ask("find the renewals")) == ["Done."]
    return office.calls("chat.postMessage")[0]["text"].splitlines()[0]


def test_progress_opens_with_a_line_about_this_task(office, tracker):
    office.model.utility = in_turn("Digging into the renewals now.")
    assert progress_line(office) == "Digging into the renewals now."
    assert "find the renewals" in office.model.asked_utility[0].text("user")


@pytest.mark.parametrize(
    "answer", ["{}", Fault(500), "I've created the ticket!", "See <@U1>", "a\n\nb"]
)
def test_an_unfit_line_gives_way_to_the_pool(office, tracker, answer):
    office.model.utility = in_turn(answer)
    assert progress_line(office) in FALLBACKS["task_background_ack"]


def test_a_late_line_gives_way_to_the_pool(office, tracker, monkeypatch):
    monkeypatch.setattr(humanizing, "HUMANIZE_SECONDS", 0.1)
    over = threading.Event()
    office.model.utility = lambda _: over.wait(30) and "Too late."
    assert progress_line(office) in FALLBACKS["task_background_ack"]
    over.set()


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
