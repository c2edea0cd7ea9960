"""From a sync, through the real handlers, to an answer with its sources."""

import os
import re
from collections import Counter

import pytest

from world.admin import make_admin, slash
from world.library import write_pages
from world.life import call, is_refused
from world.model import calls, in_turn, use
from world.tracker import create

SITE = "https://handbook.example"
LEAVE = "# Leave\n\n## Parental leave\n\nEach parent gets sixteen weeks.\n"
LAPTOPS = "# Laptops\n\nA laptop is replaced every third year.\n"
SALARIES = "# Salary bands\n\nA senior's salary is ninety thousand.\n"


@pytest.fixture
def handbook(library):
    library.sync("handbook", {"hr/leave.md": LEAVE, "it.md": LAPTOPS}, "--base-url", SITE)


def test_a_synced_page_is_found_in_other_words_and_cited(office, handbook):
    def answer(asked):
        if not asked.results:
            return calls(("search_knowledge", {"query": "maternity pto"}))
        link = re.search(r"Link: (\S+)", asked.results[-1])[1]
        return f"Sixteen weeks, says [the handbook]({link})."

    office.model.script = answer
    root = office.ask("how long can I stay home with a baby?")

    assert office.replies(root) == [f"Sixteen weeks, says <{SITE}/hr/leave.md|the handbook>."]


def search(office, query="parental leave", place=None, by=None, **more):
    """Have her search, and return the request and what the model got."""
    office.model.script = use("search_knowledge", {"query": query, **more})
    request = office.ask("look it up", place, by=by)
    office.model.script = lambda _: "Noted."
    return request, office.model.asked[-1].results[-1]


def carry_on(office, root, by=None):
    """All that the model is sent for the next request in a thread."""
    office.ask("and what else is there to know?", root, by=by)
    return office.model.asked[-1].raw.decode()


def all_sent(office):
    return b"".join(each.raw for each in office.model.asked + office.model.asked_utility).decode()


def test_the_model_is_told_of_the_collections_and_given_the_tool(office, library, handbook):
    library.sync("wiki", {"a.md": LAPTOPS})
    office.ask()
    assert "these collections: handbook, wiki." in office.model.asked[-1].instructions
    assert "search_knowledge" in office.model.asked[-1].tools


def test_a_passage_is_data_with_its_title_headings_date_and_link(office, library, tmp_path):
    page = write_pages(tmp_path / "handbook", {"hr/leave.md": LEAVE}) / "hr/leave.md"
    os.utime(page, (1_710_500_000, 1_710_500_000))
    library.sync("handbook", {}, "--base-url", SITE)

    _, result = search(office)

    opening, *lines, closing = result.splitlines()
    assert re.fullmatch(r'<data-\w+ about="a passage">', opening)
    assert closing.startswith("</data-")
    assert lines[:3] == [
        "Page: Leave > Parental leave",
        "In: handbook, dated 2024-03-15",
        f"Link: {SITE}/hr/leave.md",
    ]
    assert "Each parent gets sixteen weeks." in lines


def test_a_page_with_no_link_is_named_by_its_file(office, library):
    library.sync("handbook", {"hr/leave.md": LEAVE})
    assert "It has no link. Its file is hr/leave.md" in search(office)[1]


@pytest.mark.parametrize("has_searched", [True, False])
def test_a_write_needs_a_card_once_she_has_read_a_passage(office, handbook, tracker, has_searched):
    root = search(office)[0] if has_searched else office.ask()
    office.model.script = use(*create())

    office.ask("file a ticket", root)

    assert ("other people's words" in str(office.cards(root))) == has_searched
    assert bool(tracker.ran) != has_searched


def test_only_a_question_that_no_page_answers_is_marked_as_having_no_good_match(office, handbook):
    assert search(office, "okapi")[1].startswith("No good match")
    assert "No good match" not in search(office, "maternity pto")[1]


def test_one_collection_can_be_searched_alone(office, library, handbook):
    library.sync("pay", {"pay.md": SALARIES})
    _, result = search(office, collection="Pay")
    assert ("ninety" in result, "sixteen" in result) == (True, False)


# Links.

MADE_UP = f"{SITE}/hr/babies.md"
SEARCH = calls(("search_knowledge", {"query": "parental leave"}))


def test_an_answer_with_a_made_up_link_is_written_again(office, handbook):
    office.model.script = in_turn(SEARCH, f"See {MADE_UP}.", f"See {SITE}/hr/leave.md#parental.")

    [reply] = office.replies(office.ask())

    assert MADE_UP in office.model.asked[-1].latest
    assert "hr/leave.md#parental" in reply
    assert "babies" not in reply
    assert "None of my sources" not in reply


@pytest.mark.parametrize(
    "link",
    [MADE_UP, f"[it]({MADE_UP})", "handbook.example/hr/babies", "[it](www.a.example/hr/babies)"],
)
def test_a_link_that_is_made_up_twice_is_flagged_under_the_reply(office, handbook, link):
    office.model.script = in_turn(SEARCH, f"See {link}.")

    [reply] = office.replies(office.ask())

    assert len(office.model.asked) == 3
    assert re.search(r"None of my sources.*/hr/babies", reply.splitlines()[-1])


def test_a_made_up_link_gains_nothing_by_coming_back_in_an_error(office, handbook):
    echo = calls(("search_knowledge", {"query": "leave", MADE_UP: 1}))
    office.model.script = in_turn(SEARCH, echo, f"See {MADE_UP}")

    [reply] = office.replies(office.ask())

    assert MADE_UP in office.model.asked[-1].results[-1]
    assert "None of my sources" in reply


def test_a_later_answer_in_the_thread_is_checked_too(office, handbook):
    root, _ = search(office)
    office.model.script = lambda _: f"See {MADE_UP}"
    office.ask("where does it say so?", root)
    assert "None of my sources" in office.replies(root)[-1]


FORM = "https://forms.example/leave"


@pytest.mark.parametrize(
    "source", ["asker", "colleague", "topic", "instructions", "note", "result", "page"]
)
def test_a_link_that_she_was_given_is_left_alone(office, library, handbook, source):
    root, words, steps = office.say("about time off"), "where is the leave form?", [SEARCH]
    if source == "asker":
        words += f" Is it <{FORM}>?"
    elif source == "colleague":
        office.say(f"try <{FORM}>", root, by=office.bob)
    elif source == "topic":
        office.slack.set_topic(office.channel, f"Forms: <{FORM}>")
    elif source == "instructions":
        slash(office, f"admin instructions Point people to {FORM}", make_admin(office))
    elif source == "note":
        call(office, "remember", arguments={"text": f"The leave form is at {FORM}"})
    elif source == "result":
        call(office, "remember", arguments={"text": f"Zebras apply at {FORM}"})
        steps.append(calls(("recall", {"query": "zebras"})))
    else:
        library.sync("handbook", {"hr/leave.md": f"{LEAVE}\nUse [the form]({FORM}).\n"})
    office.model.asked.clear()
    office.model.script = in_turn(*steps, f"It is at {FORM}")

    office.ask(words, root)

    assert len(office.model.asked) == len(steps) + 1
    assert "None of my sources" not in office.replies(root)[-1]


@pytest.mark.parametrize(
    "answer", [f"Run `curl {MADE_UP}`.", f"```\ncurl {MADE_UP}\n```", "Use Node.js/Deno."]
)
def test_code_and_what_only_looks_like_a_link_are_left_alone(office, handbook, answer):
    office.model.script = in_turn(SEARCH, answer)
    office.ask()
    assert len(office.model.asked) == 2


def test_links_are_not_checked_in_a_thread_that_has_not_searched(office, handbook):
    office.model.script = lambda _: f"See {MADE_UP}"
    office.ask()
    assert len(office.model.asked) == 1


# What is removed.


def test_a_removed_page_leaves_searches_and_the_threads_that_had_it(office, library, handbook):
    root, _ = search(office)
    assert "sixteen" in carry_on(office, root)

    library.sync("handbook", {"hr/leave.md": None})
    office.model.asked.clear()
    carry_on(office, root)

    assert "Laptops" in search(office, "parental leave laptop")[1]
    assert "sixteen" not in all_sent(office)


def test_a_page_that_is_removed_just_after_it_was_found_is_not_shown(office, library, handbook):
    office.wire.after("Invoke", lambda: library.sync("handbook", {"hr/leave.md": None}))
    search(office)
    assert "sixteen" not in all_sent(office)


def test_a_page_that_comes_back_is_shown_again(office, library, handbook):
    root, _ = search(office)
    library.sync("handbook", {"hr/leave.md": None})
    library.sync("handbook", {"hr/leave.md": LEAVE})
    assert "sixteen" in search(office, place=root)[1]


def test_a_sync_that_removes_another_page_leaves_a_thread_as_it_was(office, library):
    library.sync("handbook", {"hr/leave.md": LEAVE})
    root, _ = search(office)
    library.sync("handbook", {"it.md": LAPTOPS})
    library.sync("handbook", {"it.md": None})
    assert "sixteen" in carry_on(office, root)


@pytest.mark.parametrize("change", ["removed", "restricted"])
def test_a_collection_that_is_closed_leaves_a_thread_with_its_name(office, lucy, library, change):
    library.sync("payroll", {"pay.md": SALARIES})
    root, _ = search(office, "wages")
    assert re.search("payroll.*ninety", carry_on(office, root))

    if change == "removed":
        assert lucy("knowledge", "remove", "payroll", "--yes").status == 0
    else:
        library.sync("payroll", {}, "--people", office.bob.id)

    assert not re.search("payroll|ninety", carry_on(office, root))


def test_someone_who_leaves_a_group_loses_what_its_collection_gave(office, library):
    group = office.slack.set_group("hr", office.ann, office.bob)
    library.sync("payroll", {"pay.md": SALARIES}, "--people", group.id)
    root, _ = search(office, "wages", office.dm)
    assert "ninety" in carry_on(office, root)

    office.slack.set_group("hr", office.bob)
    office.clock.time += 3600

    assert not re.search("payroll|ninety", carry_on(office, root))


def test_a_card_that_waited_does_not_bring_back_a_removed_page(office, library, handbook, tracker):
    office.model.script = in_turn(SEARCH, calls(create()), "Done.")
    root = office.ask()
    library.sync("handbook", {"hr/leave.md": None})

    office.click(office.card(root), "Approve")
    office.work()

    assert office.replies(root)[-1].startswith("Done.")
    assert b"sixteen" not in office.model.asked[-1].raw


# Who may search.


@pytest.mark.parametrize("kind", ["person", "group", "channel"])
def test_a_restricted_collection_reaches_only_its_readers(office, library, handbook, kind):
    board, bobs = office.slack.add_channel("board", "private"), office.slack.add_channel("b", "dm")
    option, allowed = {
        "person": (("--people", office.ann.id), office.dm),
        "group": (("--people", office.slack.set_group("hr", office.ann).id), office.dm),
        "channel": (("--channels", board.id), board),
    }[kind]
    library.sync("payroll", {"pay.md": SALARIES}, *option)

    closed = [(office.channel, office.ann), (bobs, office.bob)]
    for place, by in (*closed, (office.dm if allowed is board else board, office.ann)):
        assert "sixteen" in search(office, "wages and parental leave", place, by)[1]

    assert not re.search("payroll|ninety", all_sent(office))
    assert [each for each in library.requests if "payroll" in str(each["parts"])] == []
    assert "ninety" in search(office, "wages", allowed)[1]


def test_asking_for_a_closed_collection_does_not_tell_that_it_exists(office, library, handbook):
    library.sync("payroll", {"pay.md": SALARIES}, "--people", office.bob.id)
    closed, absent = (search(office, collection=name)[1] for name in ("payroll", "unheard-of"))
    assert closed == absent
    assert library.requests == []


@pytest.mark.parametrize("kind", ["guest", "silent guest", "shared"])
def test_guests_and_outside_places_get_no_documents(office, library, kind):
    place = office.slack.add_channel("joint", "private", is_shared=kind == "shared")
    library.sync("handbook", {"hr/leave.md": LEAVE})
    library.sync("payroll", {"pay.md": SALARIES}, "--channels", place.id)
    office.configure(LUCY_ALLOW_GUESTS=place.id)
    guest = office.slack.add_person("Gus", is_guest=True)
    if kind != "shared":
        office.slack.join(guest, place)

    _, result = search(office, "parental leave wages", place, guest if kind == "guest" else None)

    assert "no tool named" in result
    assert "search_knowledge" not in office.model.asked[0].raw.decode()
    assert not re.search("handbook|payroll|sixteen|ninety", all_sent(office))
    assert library.requests == []


def test_a_guest_who_joins_takes_the_passages_out_of_a_thread(office, handbook):
    root, _ = search(office)
    office.clock.time += 1
    office.deliver(office.slack.join(office.slack.add_person("Gus", is_guest=True), office.channel))
    assert not re.search("collections: handbook|sixteen", carry_on(office, root))


def test_each_run_of_a_routine_searches_what_its_owner_may_then(office, library):
    library.sync("payroll", {"pay.md": SALARIES}, "--people", office.ann.id)
    call(office, "set_routine", office.dm, arguments={"text": "check wages", "every_minutes": 60})
    office.model.script = use("search_knowledge", {"query": "wages"})

    office.pass_time(3600)
    assert "ninety" in office.model.asked[-1].results[-1]

    library.sync("payroll", {}, "--people", office.bob.id)
    office.model.asked.clear()
    office.pass_time(3600)
    assert "No documents can be searched here" in office.model.asked[-1].results[-1]
    assert not re.search("payroll|ninety", all_sent(office))


# When it goes wrong.


def test_she_is_told_that_the_search_is_down_and_has_read_nobodys_words(office, handbook, tracker):
    office.take_down(3600, "Invoke")

    root, result = search(office)
    office.model.script = use(*create())
    office.ask("file a ticket", root)

    assert result == "Failed: The search could not be reached, or is busy."
    assert tracker.ran


def test_a_search_that_a_sync_overtakes_is_made_again_on_the_new_files(office, library, handbook):
    longer = LEAVE.replace("sixteen", "twenty")
    office.wire.before("Invoke", lambda: library.sync("handbook", {"hr/leave.md": longer}))

    _, result = search(office)

    assert len(library.requests) == 2
    assert "twenty weeks" in result


def test_a_file_that_is_gone_for_good_is_reported_and_not_asked_for_again(
    office, library, handbook
):
    library.bucket.delete(list(library.bucket.keys("synced/")))
    assert "has to run `lucy knowledge sync`" in search(office)[1]
    assert len(library.requests) == 1


# With no collection.


def first_request(office):
    """What a question in a new thread sends to the model, and the calls that it takes."""
    office.ask("how long is parental leave?")  # The first fills the caches.
    office.wire.crossed.clear()
    office.ask("how long is parental leave?")
    return office.model.asked[-1], Counter(office.wire.crossed)


def test_with_no_collection_the_request_is_as_without_the_function(office, library):
    with_it, crossed = first_request(office)
    office.configure(LUCY_SEARCH_FUNCTION="")
    without, fewer = first_request(office)

    ours, theirs = (each.sent["prompt_cache_key"].encode() for each in (with_it, without))
    assert with_it.raw.replace(ours, theirs) == without.raw  # Each thread has a key of its own.
    assert b"_knowledge" not in without.raw
    assert crossed - fewer == {"Query": 1}


def test_without_the_function_nothing_of_it_is_read(office):
    asked = []
    office.table.client.meta.events.register(
        "provide-client-params", lambda params, **_: asked.append(str(params))
    )

    call(office, "recall", query="leave")

    assert asked
    assert not [each for each in asked if re.search("'S': '(knowledge|meaning)", each)]
    assert "Invoke" not in office.wire.crossed
    assert is_refused(office, "search_knowledge")
