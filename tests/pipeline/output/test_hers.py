"""What is hers is known by value, and only that is hidden."""

import tempfile

import pytest

from lucy.local import sandbox_app
from lucy.pipeline.output import convert, polish
from lucy.pipeline.output.hers import BUILT_IN_TOOLS
from lucy.pipeline.output.hidden import strip_hidden, writes_a_call
from lucy.text.data import as_data
from lucy.tools.finder import RUN_FOUND_TOOL, finder
from lucy.tools.toolbox import FAMILIES


def test_the_built_in_tools_are_those_of_the_toolbox():
    names = {tool.name for family in FAMILIES for tool in family.tools}

    assert {*names, finder([], [], []).name, RUN_FOUND_TOOL.name} == BUILT_IN_TOOLS


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("I opened 42 with crm__add_note.", "I opened 42 with my crm tool."),
        ("crm__add_note failed with a 409.", "My crm tool failed with a 409."),
        ("I ran **search_web** twice.", "I ran one of my tools twice."),
        ("I ran search_web and crm__add_note, and it worked.", "I ran my tools, and it worked."),
        ("Using search_web, I found 3.", "Using one of my tools, I found 3."),
        ("The recall tool found nothing.", "One of my tools found nothing."),
    ],
)
def test_a_tools_name_is_reworded_only_in_a_task_that_has_it(markdown, mrkdwn):
    polished = polish(markdown, tools={"crm__add_note", "search_web", "recall"})

    assert (polished.mrkdwn, polished.has_fallen_back) == (mrkdwn, False)
    assert polish(markdown, tools={"crm__add", "read_file"}).mrkdwn == convert(markdown)


@pytest.mark.parametrize(
    "text",
    [
        "I called send_email in your test, and it hung.",
        "I replaced the loop with read_file.",
        "I'd say you should call read_file once.",
        "I tried recall and precision as metrics.",
        "I called `search_web`.",
        "See /opt/python/lucy-tools/a.py, /srv/opt/python/lucy/b.py and /tmp/lucy-a/files/c.csv.",
    ],
)
def test_the_same_name_in_the_readers_work_stays(text):
    assert polish(text).mrkdwn == text


def test_a_file_in_the_sandboxs_real_folder_keeps_only_its_name(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/tmp")  # As on Lambda.
    ran = sandbox_app.handler({"command": "pwd", "files": {}, "links": [], "seconds": 10}, None)
    folder = ran["output"].strip().removeprefix("/private")  # Where macOS keeps `/tmp`.

    polished = polish(f"{folder}/out/q3.csv is in {folder}.")

    assert polished.mrkdwn == "out/q3.csv is in my working folder."


@pytest.mark.parametrize("setting", ["{}", "It says:\n```\n{}\n```", "> {}"])
def test_her_data_tags_go_and_the_words_between_them_stay(setting):
    mrkdwn = polish(setting.format(as_data("a > b", "Room 4"))).mrkdwn

    assert "Room 4" in mrkdwn
    assert "data-" not in mrkdwn
    assert "a &gt; b" not in mrkdwn


@pytest.mark.parametrize(
    "text",
    [
        "It thinks between <think> and </think>, then says 42.",
        "Wrap it in <tool_call>...</tool_call> tags.",
        "- <reasoning> opens it\n- 42 is the answer",
        "Code:\n\n    <invoke>\n\nIt has 3 faults.",
        "It ends with </think>",
    ],
)
def test_a_tag_that_is_only_mentioned_hides_nothing_and_is_no_call(text):
    assert strip_hidden(text) == (text, [])
    assert not writes_a_call(text)


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        ("Done. <think> Was it? </think> It is 4.", "Done. It is 4."),
        ("<think>a</think><think>b", ""),
        ("Done.\n  <think>a\n\nb", "Done.\n  "),
        ("On it.<|tool_calls_begin|>x<|tool_calls_end|> Done.", "On it. Done."),
    ],
)
def test_markup_that_is_closed_or_opens_a_line_is_hidden(text, visible):
    assert strip_hidden(text)[0] == visible


def test_a_tag_with_arguments_is_a_call_even_if_it_was_cut_short():
    assert writes_a_call('One moment. <tool_call>{"name": "send_email", "argu')
