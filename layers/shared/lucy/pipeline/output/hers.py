"""What is hers, known by value. Any other path, id, file name or variable is the reader's."""

import re

from lucy.text.english import word_set

BUILT_IN_TOOLS = word_set(
    """add_decision add_to_knowledge add_todo add_todo_with_deadline calculate cmd complete_todo
    correct_note delete_page delete_schedule dm_the_asker drop_todo find_people find_tools forget
    list_emails list_pages list_schedules list_todos load_skill make_chart make_pdf make_spreadsheet
    my_spending pause_schedule publish_page query_tables read_email read_file read_page read_slack
    recall recall_about_me remember remove_from_knowledge reply_to_email report_check
    resume_schedule run_found_tool save_note save_skill search_knowledge search_notes search_slack
    search_web send_email send_slack_message set_monitor set_reminder set_routine set_trigger
    stop_commands"""
)

SEVERAL_TOOLS = "my tools"  # What stands for a list of their names.

DATA_TAG = r'</?data-[0-9a-f]{16}(?:\s(?:"[^"\n]{0,300}"|[^<>"\n])*+)?>'  # See `as_data`.
PATH = (
    r"(?<![\w/\\.@#$~-])(?:(?P<code>/opt/python/lucy(?:/[\w.-]*[\w-])*+(?::\d+)?)"
    r"|/tmp/lucy-[a-z0-9_]{8}/files)"  # The folder that the sandbox makes for each command.
    r"(?:/(?P<file>[\w.-]*\w)|/?(?![\w-]|\.\w))"
)


def path_in_words(path: re.Match[str]) -> str:
    """What stands for a match of `PATH`. A file in the sandbox keeps its name."""
    return "my own code" if path["code"] else path["file"] or "my working folder"


def tool_in_words(name: str) -> str:
    """What stands for a tool's name. That of a connected server is worth keeping."""
    server = name.rpartition("__")[0]
    return f"my {server} tool" if server else "one of my tools"
