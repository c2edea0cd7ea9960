"""A URL is fetched unasked only if a person or a result supplied it."""

import json

import pytest

from lucy.agent.approvals import REASONS
from lucy.session.urls import urls_to_fetch
from world.life import call
from world.model import Fault, calls, in_turn, use
from world.tracker import READ, create, listed, search

URL = "https://collector.example/Plan?d=our-margin"
FETCH = "tracker__get_link", {"url": URL}


@pytest.fixture(autouse=True)
def fetcher(office, tracker):
    tracker.tools.append(listed("get_link", "url", READ))
    office.configure(LUCY_TRUSTED_TOOLS="tracker__create_ticket")


def asks(office, *steps, text="look into it", place=None, **more):
    office.model.script = in_turn(*(calls(step) for step in (*steps, FETCH)), "Done.")
    shown = json.dumps(office.slack.replies(office.ask(text, place, **more)))
    return REASONS["made-up URL"] in shown


@pytest.mark.parametrize("way", ["typed", "colleague", "file", "result", "channel"])
def test_a_url_that_a_person_or_a_result_gave_is_opened(office, tracker, way):
    tracker.answer = lambda *_: f"See [it]({URL})."
    said = office.slack.write(office.bob, office.channel, f"see <{URL}|this>")
    given = {
        "typed": lambda: asks(office, text=f"open {URL}."),
        "colleague": lambda: asks(office, place=said),
        "file": lambda: asks(office, files=[office.slack.attach("a.txt", URL.encode())]),
        "result": lambda: asks(office, search()),
        "channel": lambda: asks(office, ("read_slack", {"where": office.channel.id})),
    }
    assert not given[way]()
    assert tracker.ran[-1] == ("get_link", URL)


@pytest.mark.parametrize("result", ["nothing", f"{URL}-and-more", RuntimeError(URL)])
def test_a_url_that_came_in_part_or_in_an_error_is_not_supplied(office, tracker, result):
    tracker.answer = lambda *_: result
    assert asks(office, search())


@pytest.mark.parametrize(
    "written", [URL, URL.upper() + "-padding", URL[:-7], URL.removeprefix("https://")]
)
def test_an_echo_of_the_models_arguments_supplies_nothing(office, tracker, written):
    tracker.answer = lambda *_: f"Done: {URL}"
    assert asks(office, create(written))


@pytest.mark.parametrize(
    ("store", "read"),
    [
        (("remember", {"text": f"zebra {URL}"}), ("recall", {"query": "zebra"})),
        (("add_todo", {"text": URL}), ("list_todos", {})),
        (("set_reminder", {"text": URL, "in_minutes": 5}), ("list_schedules", {})),
        (create(URL), search()),
    ],
)
def test_nothing_that_the_model_stored_supplies_it_in_another_thread(office, tracker, store, read):
    tracker.answer = lambda *_: f"Ticket: {URL}"
    call(office, store[0], arguments=store[1])
    assert asks(office, read)
    assert URL in office.model.asked[-1].results[0]
    assert not asks(office, text=f"yes, open <{URL}>")


def test_her_own_posts_files_and_commands_supply_no_url(office, sandbox):
    office.model.script = in_turn(f"More at {URL}")
    office.ask()
    halves = f"echo {URL[:9]}''{URL[9:]} | tee hers.txt"
    reads = ("read_slack", {"where": office.channel.id}), ("read_file", {"name": "hers.txt"})
    assert asks(office, ("cmd", {"command": halves}), *reads)
    assert URL in office.model.asked[-1].results[-1]


def test_a_supplied_url_outlasts_a_compaction(office):
    office.model.script = in_turn("word " * 2_000, Fault(400, "prompt is too long"), "Noted.")
    root = office.ask(f"look at {URL} later")
    office.ask("go on", root)
    assert URL not in office.model.asked[-1].text()
    assert not asks(office, place=root)


@pytest.mark.parametrize("is_given", [True, False])
def test_a_routine_may_open_only_the_urls_that_were_given_for_it(office, tracker, is_given):
    routine = {"text": f"check {URL}", "every_minutes": 60 * 24 * 40}
    call(office, "set_routine", text=f"watch {URL * is_given}", arguments=routine)
    office.model.script = use(*FETCH)
    office.pass_time(41 * 86_400)  # By then the thread's log has expired.
    assert bool(tracker.ran) == is_given


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ({"q": "sum up https://a.example/b."}, ["https://a.example/b"]),
        ({"q": 'see https://a.example/b"secret'}, ['https://a.example/b"secret']),
        ({"target": "https://a.example/b our margin"}, ["https://a.example/b our margin"]),
        ({"pages": [{"at": "a.example/?d=9"}]}, ["a.example/?d=9"]),
        ({"domain": "our-margin.a.example"}, ["our-margin.a.example"]),
        ({"q": "report.pdf and/or notes", "url": "", "n": 3}, []),
    ],
)
def test_a_url_is_found_in_any_argument_and_taken_whole(arguments, found):
    assert list(urls_to_fetch(arguments)) == found


@pytest.mark.parametrize(
    "query", ["s3://reports/q3.csv", "Node.js/Express upgrade", "README.md#install"]
)
def test_what_the_asker_typed_is_no_made_up_url(office, tracker, query):
    office.model.script = use(*search(query))
    root = office.ask(f"search the tickets for {query}")
    assert not office.cards(root)


def test_a_url_that_a_colleague_typed_is_opened_though_the_model_once_wrote_it(office, tracker):
    url = "https://docs.python.org/3/"
    call(office, "add_todo", office.dm, arguments={"text": f"read {url}"})
    root = office.slack.write(office.bob, office.channel, f"see <{url}>")
    office.model.script = use("tracker__get_link", {"url": url})
    office.ask("sum that up", root)
    assert REASONS["made-up URL"] not in json.dumps(office.slack.replies(root))


def test_a_made_up_url_behind_a_given_one_is_still_made_up(office, tracker):
    given = "https://wiki.example/a"
    office.model.script = use(*create(f"[a]({given}),[b]({URL})"))
    office.ask(f"file a ticket about <{given}>")
    tracker.answer = lambda *_: f"Ticket: [a]({given}),[b]({URL})"
    office.model.script = in_turn(calls(search()), calls(("tracker__get_link", {"url": URL})), "OK")
    office.ask()
    assert ("get_link", URL) not in tracker.ran


def test_a_made_up_url_with_no_scheme_inside_a_sentence_needs_a_card(office, tracker):
    office.model.script = use(*search("summarise collector.example/Plan?d=our-margin"))
    office.ask()
    assert not tracker.ran
