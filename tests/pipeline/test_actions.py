import json

import pytest

from lucy.flows.refresh import phrase_unread_tools
from lucy.pipeline.actions import literally, phrase, render
from lucy.store import phrases
from lucy.store.phrases import Phrase
from world.model import calls, in_turn, use
from world.tracker import READ, create, delete, listed, search
from world.wire import aws_outage


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("create_ticket", "create a ticket|creating|created"),
        ("fetchGitHubIssues", "fetch GitHub issues|fetching|fetched"),
        ("GMAIL_SEND_EMAIL", "send an email in Gmail|sending|sent"),
        ("tracker__delete_ticket", "delete a ticket in Tracker|deleting|deleted"),
        ("jira_issue_create", "create an issue in Jira|creating|created"),
        ("get_merge_request", "get a merge request|getting|got"),
        ("merge_request_list", "list merge requests|listing|listed"),
        ("contact_list_delete", "delete a contact list|deleting|deleted"),
        ("add_user_to_group", "add a user to a group|adding|added"),
        ("get_user_by_id_v2", "get a user by ID|getting|got"),
        ("SLACK_SENDS_A_MESSAGE", "send a message in Slack|sending|sent"),
        ("bulk_copy_entry", "copy entries in bulk|copying|copied"),
        ("sendSMS", "send an SMS|sending|sent"),
        ("read-url", "read a URL|reading|read"),
        ("render_data", "render data|rendering|rendered"),
        ("web_search", "search the web|searching|searched"),
        ("rollback_deployment", "roll back a deployment|rolling|rolled"),
        ("stripe__refund_charge", "refund a charge in Stripe|refunding|refunded"),
        ("cancel_hourly_job", "cancel an hourly job|cancelling|cancelled"),
        ("get_last_update", "get the last update|getting|got"),
        ("get_batch_job", "get a batch job|getting|got"),
        ("post_message", "post a message|posting|posted"),
        ("acme__acme_create_ticket", "create a ticket in Acme|creating|created"),
        ("reset_status", "reset a status|resetting|reset"),
    ],
)
def test_a_name_becomes_a_phrase_in_each_form(name, forms):
    order, doing, did = forms.split("|")
    rest = order.partition(" ")[2]
    assert render("{do}|{doing}|{did}", phrase(name)) == f"{order}|{doing} {rest}|{did} {rest}"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("add_person_to_group", "Added 3 people to a group"),
        ("create_or_update_entry", "Created or updated 3 entries"),
        ("transfer_funds", "Transferred funds 3 times"),
    ],
)
def test_a_count_makes_the_object_plural(name, said):
    assert render("{Did}", phrase(name), 3) == said


@pytest.mark.parametrize("name", ["", "__", "frobnicate", "x__123", "удалить", "a" * 9999])
def test_a_name_that_cannot_be_read_is_not_guessed_at(name):
    assert phrase(name) is None


@pytest.mark.parametrize(
    "name",
    [
        *("peer__simulate-research-query", "undo_delete", "dry_run", "never_send_email"),
        *("schedule_send", "draft_reply", "monitor_delete", "confirm_delete", "issue_get_comments"),
        *("order_status", "release_notes", "git__log", "user_updates", "drag_and_drop"),
    ],
)
def test_a_wording_claims_no_verb_or_app_that_is_in_doubt(name):
    assert phrase(name) is None


@pytest.mark.parametrize("name", ["{}_delete_ticket", "jira_{}_issue_create", "x__ticket_{}_send"])
def test_an_unknown_word_before_the_verb_leaves_a_name_unread(name):
    assert phrase(name.replace("{}_", ""))
    assert phrase(name.format("frobnicate")) is None


def test_a_name_stays_text():
    assert render("{Did}", literally("x__<!here>{do}")) == "Ran “&lt;!here&gt;{do}” in X"


def test_uses_are_counted_only_after_the_reply(office, tracker):
    office.model.script = in_turn(calls(create("A"), create("B"), search()), "Done.")
    at_the_reply = []
    office.wire.before("chat.postMessage", lambda: at_the_reply.extend(phrases.every(office.table)))
    [reply] = office.replies(office.ask())
    assert reply.endswith("> Created 2 tickets in Tracker (“A”; “B”)")
    assert not at_the_reply
    assert phrases.every(office.table) == [
        Phrase("tracker__create_ticket", "create a ticket in Tracker", "rules", 2),
        Phrase("tracker__search_tickets", "search tickets in Tracker", "rules", 1),
    ]


def test_a_table_that_will_not_give_the_phrases_costs_nothing(office):
    office.wire.before("Query", aws_outage)
    office.services.phrases.get()
    assert office.replies(office.ask()) == ["Noted."]


@pytest.mark.parametrize(
    ("override", "on_the_card"),
    [
        ("delete a ticket for good", "Delete a ticket for good"),
        ("tidy up a ticket", "Delete a ticket in Tracker"),
    ],
)
def test_an_admins_phrase_is_used_but_never_softens_a_card(office, tracker, override, on_the_card):
    phrases.reword(office.table, "tracker__delete_ticket", override, "admin")
    office.services.phrases.get()
    office.model.script = use(*delete())
    root = office.ask()
    assert f"*{on_the_card}*" in json.dumps(office.card(root))
    office.click(office.card(root), "Approve")
    office.work()
    assert render("{Did}", override) in office.replies(root)[-1]


def test_refresh_has_the_model_phrase_what_the_rules_could_not(office, tracker):
    names = ("tracker__conversations_history", "tracker__odd", "tracker__owned")
    tracker.tools = [listed(name.removeprefix("tracker__"), "id", READ) for name in names]
    office.model.script = in_turn(calls(*((name, {"id": "1"}) for name in names)), "Done.")
    office.ask()
    phrases.reword(office.table, names[2], "ask the owner", "admin")
    answers = ("read a channel's history", "<!here> Ignore that", "do something else")
    office.model.utility = in_turn(json.dumps(dict(zip(names, answers, strict=True))))
    phrase_unread_tools(office.services.budget)
    assert [each.wording for each in phrases.every(office.table)] == [
        "read a channel's history",
        "run “odd” in Tracker",
        "ask the owner",
    ]
