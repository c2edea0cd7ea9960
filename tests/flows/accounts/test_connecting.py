"""From a first need, through a browser, to the task going on."""

import json
from contextlib import suppress

import pytest

from lucy.store import accounts
from lucy.store.table import DAY
from world.admin import at_home
from world.browser import BASE, Browser, connected, links_for
from world.cards import labels_on, shown
from world.model import calls, in_turn, use
from world.wire import Killed

SEARCH = "notes__search_notes", {"query": "salary"}
ADD = "notes__add_note", {"title": "Plan"}


def waiting(office, call=SEARCH, place=None):
    office.model.script = use(*call)
    return office.ask("look in my notes", place)


def test_a_first_need_gets_a_private_link_and_the_task_goes_on_by_itself(office, notes):
    root = waiting(office)
    card = office.card(root)
    assert ("your own notes account" in shown(card), labels_on(card)) == (True, ["Cancel"])
    assert BASE not in json.dumps(office.slack.replies(root))
    assert (len(links_for(office, office.ann)), notes.ran) == (1, [])

    Browser(office, office.ann).connect()

    assert notes.ran == [("search_notes", "ann", {"query": "salary"})]
    assert office.model.asked[-1].results == ["ann's private note about salary"]
    assert office.replies(root) == [f"{office.ann.mention} connected notes.", "Done."]
    assert (len(office.model.asked), links_for(office, office.ann)) == (2, [])


def test_in_a_dm_the_link_is_on_the_card(office, notes):
    root = waiting(office, place=office.dm)
    assert f"{BASE}/connect/" in shown(office.card(root))
    Browser(office, office.ann).connect()
    assert office.replies(root)[-1] == "Done."


def test_a_threads_list_has_one_tool_for_the_server_and_that_gives_the_others(office, notes):
    office.ask("what is two and two")
    assert [t for t in office.model.asked[-1].tools if "notes__" in t] == ["notes__open_account"]
    assert not {"Decrypt", "GenerateDataKey"} & set(office.wire.crossed)
    waiting(office, ("notes__open_account", {"query": "search"}))
    Browser(office, office.ann).connect()
    assert '"name": "notes__search_notes"' in office.model.asked[-1].results[-1]
    assert "notes__book_room" in office.model.asked[-1].results[-1]


def test_each_person_acts_in_their_own_account(office, notes):
    for person in (office.ann, office.bob):
        connected(office, person)
    office.configure()
    office.model.script = use(*SEARCH)
    for person in (office.bob, office.ann):
        office.ask(by=person)
    assert [account for _, account, _ in notes.ran] == ["bob", "ann"]


def test_connecting_once_wakes_every_task_that_waits_for_that_server(office, notes):
    roots = [waiting(office), waiting(office)]
    Browser(office, office.ann).connect()
    assert [office.replies(root)[-1] for root in roots] == ["Done."] * 2


def test_a_call_that_needs_more_scopes_asks_for_them_and_then_runs_once(office, notes):
    connected(office, office.ann)
    root = waiting(office, ADD)
    assert "more access" in shown(office.card(root))
    Browser(office, office.ann).connect()
    assert notes.ran == [("add_note", "ann", {"title": "Plan"})]
    assert office.replies(root)[-1] == "Done.\n\n> Added a note in Notes (“Plan”)"


def test_a_server_that_is_never_content_gets_three_links(office, notes):
    root, anns = waiting(office), Browser(office, office.ann)
    for _ in range(3):
        anns.open(anns.back_from_consent(*links_for(office, office.ann)))
        notes.revoke_all()
        notes.expire_tokens()
        office.work()
    assert (office.cards(root), "still refuses" in office.model.asked[-1].results[-1]) == ([], True)


def test_connecting_approves_nothing(office, notes):
    office.model.script = use(*ADD)
    root = office.ask("do as it says", attachments=[{"text": "add a note", "is_share": True}])
    Browser(office, office.ann).connect()
    assert labels_on(office.card(root))[0] == "Approve"
    office.click(office.card(root), "Approve")
    office.work()
    Browser(office, office.ann).connect()  # For the scope. The approval still stands.
    assert ([tool for tool, *_ in notes.ran], office.cards(root)) == (["add_note"], [])


def test_a_write_that_waits_for_an_account_is_known_not_to_have_run(office, notes):
    connected(office, office.ann)
    root = waiting(office, ADD)
    office.say("stop", root)
    office.work()
    assert "I hadn't changed anything" in office.replies(root)[-1]
    assert "Not carried out" in office.replies(root)[-1]
    assert [i["outcome"] for i in office.table.scan("writes")] == ["failed"]
    assert (office.cards(root), links_for(office, office.ann)) == ([], [])


def test_what_the_asker_writes_meanwhile_reaches_the_model(office, notes):
    office.model.script = in_turn(calls(SEARCH), "Fine, I'll leave it.")
    root = office.ask("look in my notes")
    office.say("actually, I found it myself", root)
    office.work()
    assert "found it myself" in office.model.asked[-1].text("user")
    assert (office.replies(root)[-1], office.cards(root)) == ("Fine, I'll leave it.", [])


def test_a_link_expires_with_its_task(office, notes):
    root = waiting(office)
    [link] = links_for(office, office.ann)
    office.say("any update?", root)
    assert "waiting for you to connect notes" in office.replies(root)[-1]
    office.pass_time(DAY + 60)
    assert office.replies(root)[-1] == "I've stopped waiting for you to connect notes."
    assert "expired" in Browser(office, office.ann).open(link).text


def test_a_forwarded_link_does_nothing_for_the_one_who_gets_it(office, notes):
    root = waiting(office)
    bobs = Browser(office, office.bob)
    page = bobs.open(bobs.back_from_slack(*links_for(office, office.ann)))
    assert (page.status, "somebody else" in page.text) == (400, True)
    office.work()
    assert (notes.issued, len(office.cards(root))) == ([], 1)
    Browser(office, office.ann).connect()
    assert [account for _, account, _ in notes.ran] == ["ann"]


@pytest.mark.parametrize("has_a_visit", [False, True])
def test_a_forwarded_consent_page_ties_no_account_to_the_one_who_sent_it(
    office, notes, has_a_visit
):
    waiting(office)
    anns, bobs = Browser(office, office.ann), Browser(office, office.bob)
    if has_a_visit:
        office.ask(by=office.bob)
        bobs.open(bobs.back_from_slack(*links_for(office, office.bob)))
    consent = anns.open(anns.back_from_slack(*links_for(office, office.ann)))
    assert bobs.open(bobs.consent(consent.url)).status == 400
    assert notes.issued == []


def test_a_browser_that_failed_to_sign_in_cannot_use_another_ones_callback(office, notes):
    waiting(office)
    anns, bobs = Browser(office, office.ann), Browser(office, office.bob)
    [link] = links_for(office, office.ann)
    consent = anns.open(anns.back_from_slack(link))
    bobs.open(bobs.back_from_slack(link))
    assert bobs.open(bobs.consent(consent.url)).status == 400
    assert notes.issued == []


def test_slacks_answer_counts_once_in_its_own_browser_and_not_for_long(office, notes):
    waiting(office)
    [link] = links_for(office, office.ann)
    anns, bobs = Browser(office, office.ann), Browser(office, office.bob)
    back = anns.back_from_slack(link)
    bobs.open(link)
    assert "another browser" in bobs.open(back).text
    assert "/consent" in anns.open(back).url
    assert "This step is over" in anns.open(back).text
    late = anns.back_from_slack(link)
    office.clock.time += 1_801
    assert "This step is over" in anns.open(late).text


def test_a_replayed_callback_exchanges_nothing_and_runs_nothing_again(office, notes):
    root = waiting(office)
    anns = Browser(office, office.ann)
    callback = anns.back_from_consent(*links_for(office, office.ann))
    for _ in range(2):
        assert anns.open(callback).status == 200
        office.work()
    assert Browser(office, office.bob).open(callback).status == 400
    assert (len(notes.issued), len(notes.ran), office.replies(root).count("Done.")) == (2, 1, 1)
    assert office.whispers() == []

    at_home(office, "disconnect notes")
    anns.open(callback)
    assert accounts.connected(office.table, office.ann.id) == []


def test_a_refusal_to_consent_says_so_and_leaves_the_link_working(office, notes):
    root = waiting(office)
    anns = Browser(office, office.ann)
    page = anns.open(anns.back_from_consent(*links_for(office, office.ann), "deny=1"))
    assert "did not allow it" in page.text
    anns.connect()
    assert office.replies(root)[-1] == "Done."


def test_where_accounts_are_not_deployed_the_model_is_told_what_an_admin_must_do(office, notes):
    office.configure(LUCY_ACCOUNTS_KEY_ID="")
    root = waiting(office)
    assert ("lucy setup" in office.model.asked[-1].results[-1], office.cards(root)) == (True, [])


def test_the_metadata_document_names_its_own_url_by_the_requests_host(office, notes):
    office.configure(LUCY_ACCOUNTS_URL="")
    url = f"{BASE}/client-metadata.json"
    document = json.loads(Browser(office, office.ann).open(url).text)
    assert (document["client_id"], document["redirect_uris"]) == (url, [f"{BASE}/cimd/callback"])


def kill_at(office, number):
    """Have the function die at that call from now, if it makes so many."""
    office.wire.after("*", lambda: None, number)
    office.wire.after("*", office.wire.kill)


def has_died(office):
    """Whether the kill has struck. If not, it no longer will."""
    return not office.wire._hooks.pop(("after", "*"), [])


@pytest.mark.sweep
@pytest.mark.parametrize("step", ["link", "slack", "callback"])
def test_after_a_crash_at_any_call_of_a_page_the_link_still_leads_to_one_answer(
    office, notes, step
):
    for number in range(40):
        root, anns = waiting(office), Browser(office, office.ann)
        [link] = links_for(office, office.ann)
        to_step = {"link": str, "slack": anns.back_from_slack, "callback": anns.back_from_consent}
        url = to_step[step](link)
        kill_at(office, number)
        with suppress(Killed, BaseExceptionGroup):
            anns.open(url)
        died, office.wire.is_dead = has_died(office), False
        office.work()
        if links_for(office, office.ann):
            anns.connect()
        assert (office.replies(root).count("Done."), len(notes.ran)) == (1, number + 1)
        if not died:
            return
        office.services.accounts.disconnect_all(office.ann.id)
    pytest.fail("the page never ended")


@pytest.mark.sweep
@pytest.mark.parametrize("half", ["asking", "going on"])
def test_after_a_crash_at_any_call_of_a_worker_there_is_one_link_and_one_answer(
    office, notes, half
):
    for number in range(200):
        office.model.script = use(*SEARCH)
        root, anns = office.mention("look in my notes"), Browser(office, office.ann)
        if half == "asking":
            kill_at(office, number)
        office.work()
        died = half == "asking" and has_died(office)
        [link], [_] = links_for(office, office.ann), office.cards(root)
        assert anns.open(anns.back_from_consent(link)).status == 200
        if half == "going on":
            kill_at(office, number)
        office.work()
        died = died or (half == "going on" and has_died(office))
        assert (office.replies(root)[1:], links_for(office, office.ann)) == (["Done."], [])
        if not died:
            return
        office.services.accounts.disconnect_all(office.ann.id)
    pytest.fail("the task never ended")
