"""A thread's list of tools is short and never changes, and every other tool is still in reach."""

import importlib
import json
import pkgutil

import pytest

import lucy.tools
from lucy.access import Access
from lucy.conversation import ScheduledRun, Words
from lucy.tools.tool import Family, Tool
from lucy.tools.toolbox import FAMILIES, Toolbox
from world.life import call, is_refused
from world.model import calls, in_turn, use
from world.providers import Claude
from world.tracker import READ, delete, listed, search

MOST_BYTES = 9_000
IN_RELEASE_0_1 = """
    read_file make_spreadsheet make_pdf make_chart search_web read_page cmd load_skill save_skill
    remember recall recall_about_me correct_note forget add_todo list_todos complete_todo drop_todo
    read_slack set_reminder set_routine set_monitor list_schedules pause_schedule resume_schedule
    delete_schedule report_check search_slack send_slack_message list_emails read_email send_email
    reply_to_email publish_page list_pages delete_page
"""


@pytest.fixture
def everything(office, tracker):
    office.configure(
        TAVILY_API_KEY="tvly-0000000000",
        AGENTMAIL_API_KEY="mail-0000000000",
        AGENTMAIL_INBOX="lucy@acme.example",
        LUCY_SANDBOX_FUNCTION="sandbox",
        LUCY_SPACES_URL="https://spaces.example/spaces",
    )


def through(name, arguments):
    return "run_found_tool", {"name": name, "arguments": arguments}


def connect(office, tracker, count):
    tracker.join(office, url=f"{tracker.url}?count={count}")
    tracker.tools = [listed(f"get_widget_{n}", "id", READ, "Reads one.") for n in range(count - 1)]
    tracker.tools.append(listed("list_invoices", "month", READ, "Bills for a month."))


def test_a_plain_question_is_a_small_request_with_the_everyday_tools(office, everything):
    office.ask("what is the capital of Australia?", office.dm)
    [asked] = office.model.asked
    assert len(asked.raw) <= MOST_BYTES
    assert set(asked.tools) >= {
        *("save_note", "search_notes", "set_reminder", "add_todo", "list_todos", "complete_todo"),
        *("search_web", "read_page", "cmd", "tracker__search_tickets", "tracker__frobnicate"),
    }


def test_her_listed_tools_have_no_optional_argument_that_takes_a_value(office, everything):
    office.ask()
    functions = (tool["function"] for tool in office.model.asked[0].body["tools"])
    optional = {
        (each["name"], name)
        for each in functions
        for name in each["parameters"]["properties"]
        if name not in each["parameters"].get("required", [])
    }
    assert optional == {("cmd", "background")}


def test_the_finder_names_what_else_she_can_do_but_no_tool(office, everything):
    office.ask(place=office.dm)
    functions = (tool["function"] for tool in office.model.asked[0].body["tools"])
    [description] = (each["description"] for each in functions if each["name"] == "find_tools")
    assert all(topic in description for topic in ("routines", "charts", "email"))
    assert "_" not in description


def test_the_list_does_not_depend_on_the_order_in_which_a_server_gives_its_tools(office, tracker):
    connect(office, tracker, 3)
    office.ask()
    connect(office, tracker, 4)
    tracker.tools = [tracker.tools[at] for at in (3, 1, 0)]
    office.ask()
    first, second = office.model.asked
    assert first.body["tools"] == second.body["tools"]


def test_every_family_is_listed_and_no_two_tools_share_a_name():
    modules = (
        importlib.import_module(f"lucy.tools.{each.name}")
        for each in pkgutil.iter_modules(lucy.tools.__path__)
    )
    declared = [value for module in modules for value in vars(module).values()]
    for family in (each for each in declared if isinstance(each, Family)):
        assert family in FAMILIES, f"add {family.tools[0].name}'s family to tools/toolbox.py"
    names = [tool.name for family in FAMILIES for tool in family.tools]
    assert sorted(names) == sorted({each.name for each in declared if isinstance(each, Tool)})


def test_every_tool_of_the_first_release_keeps_its_name(office, everything):
    where = ("T", "C", "1", "1", "U", 0, "")
    boxes = [
        Toolbox(request, Access("workspace"), office.settings, {})
        for request in (Words(*where), ScheduledRun(*where, is_quiet=True))
    ]
    assert [
        name for name in IN_RELEASE_0_1.split() if not any(box.get(name) for box in boxes)
    ] == []


def test_500_tools_cost_no_more_prompt_than_20_and_are_found_by_search(office, tracker):
    connect(office, tracker, 20)
    office.ask()
    connect(office, tracker, 500)
    office.model.script = in_turn(
        calls(("find_tools", {"query": "invoice list"})),
        calls(through("tracker__list_invoices", {"month": "May"})),
        "Done.",
    )
    office.ask()
    twenty, first, second, last = office.model.asked
    assert "tracker__list_invoices" in set(twenty.tools) - set(first.tools)
    assert len(second.raw) < len(twenty.raw)
    assert '"required": ["month"]' in second.results[0]
    assert tracker.ran == [("list_invoices", "May")]
    assert first.body["tools"] == last.body["tools"]
    assert len(Claude.blocks(last)) == 2
    assert last.messages[-2]["tool_calls"][0]["function"]["name"] == "run_found_tool"


def test_her_own_tools_are_found_by_name_or_by_what_they_do(office):
    finds = (("find_tools", {"query": query}) for query in ("make_chart", "cancel a reminder"))
    office.model.script = in_turn(calls(*finds), "Done.")
    office.ask()
    chart = json.loads(office.model.asked[-1].results[0].splitlines()[1])
    assert (chart["name"], "kind" in chart["arguments"]["required"]) == ("make_chart", True)
    assert "delete_schedule" in office.model.asked[-1].results[1]


@pytest.mark.parametrize("arguments", [{"key": "OPS-7"}, '{"key": "OPS-7"}'])
def test_a_call_through_the_general_tool_has_its_own_risk_card_and_receipt(
    office, tracker, arguments
):
    office.model.script = use(*through(delete()[0], arguments))
    root = office.ask()
    assert (tracker.ran, "OPS-7" in json.dumps(office.card(root))) == ([], True)
    office.click(office.card(root), "Approve")
    office.work()
    assert tracker.ran == [("delete_ticket", "OPS-7")]
    assert "Deleted a ticket" in office.replies(root)[-1]
    assert "run_found_tool" not in str(office.slack.calls)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"name": "make_chart", "arguments": {}}, '"labels"'),
        ({"name": "make_chart", "title": "Sales"}, '"name" and "arguments"'),
        ({"name": "run_found_tool", "arguments": {"name": "list_todos"}}, '"name" and "arguments"'),
        ({"name": "list_todos", "arguments": [1]}, "JSON object"),
        ({"name": "list_todos", "arguments": "{half"}, "JSON object"),
        ({"name": "nothing"}, "no tool named"),
    ],
)
def test_a_bad_call_through_it_is_told_how_to_do_better(office, arguments, complaint):
    office.model.script = use("run_found_tool", arguments)
    [reply] = office.replies(office.ask())
    assert reply.partition("\n\n> Not carried out")[0] == "Done."
    assert complaint in office.model.asked[-1].results[0]


def test_the_list_outlasts_another_asker_a_changed_server_and_new_settings(office, tracker):
    office.configure(LUCY_ALLOW_GUESTS="true")
    root = office.ask()
    assert is_refused(office, search()[0], root, office.slack.add_person("Val", is_guest=True))
    connect(office, tracker, 3)
    office.configure(LUCY_WEB="false")
    office.model.script = use("tracker__list_invoices", {"month": "May"})
    office.ask("and the invoices?", root)
    assert len({json.dumps(asked.body["tools"]) for asked in office.model.asked}) == 1
    assert tracker.ran == [("list_invoices", "May")]


def test_a_search_finds_only_what_the_asker_may_use(office, tracker):
    tracker.join(office, people=[office.ann.id])
    office.model.script = use("find_tools", {"query": "tracker tickets"})
    office.ask(by=office.bob)
    assert "tracker" not in office.model.asked[-1].results[0]


def test_a_server_that_is_kept_for_some_people_is_listed_only_in_their_dm(office, tracker):
    tracker.join(office, people=[office.ann.id])
    office.ask("what else is there?", office.ask(), by=office.bob)
    assert "tracker" not in str(office.model.asked[-1].body)
    office.ask(place=office.dm)
    assert "tracker__search_tickets" in office.model.asked[-1].tools


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("summarise this channel", {"read_slack"}),
        ("summarize channel", {"read_slack"}),
        ("what did I miss in #support since Monday", {"read_slack"}),
        ("tell Mirela", {"find_people", "send_slack_message"}),
        ("ask the design lead", {"find_people", "send_slack_message"}),
        ("who is in the payments team", {"find_people"}),
        ("DM me that", {"dm_the_asker"}),
        ("answer privately", {"dm_the_asker"}),
    ],
)
def test_the_askers_own_words_find_the_tools(office, query, wanted):
    call(office, "find_tools", query=query)
    found = office.model.asked[-1].results[-1].splitlines()[1:]
    assert wanted <= {json.loads(each)["name"] for each in found[: len(wanted) + 1]}
