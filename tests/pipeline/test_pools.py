import threading

import pytest

from lucy.pipeline import humanize as humanizing
from lucy.pipeline.categories import CATEGORIES
from lucy.pipeline.fresh_lines import read_pools
from lucy.pipeline.humanize import FALLBACKS, pick
from world.model import Fault, in_turn, use
from world.tracker import search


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
