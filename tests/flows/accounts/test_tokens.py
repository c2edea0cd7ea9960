"""Where a person's tokens are kept, how they are renewed, and how they go."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from lucy.accounts import Accounts
from lucy.clients import mcp_client
from lucy.flows.refresh import find_departures
from lucy.store import accounts
from lucy.store.accounts import SEALED
from lucy.store.table import DAY
from world.admin import at_home
from world.browser import Browser, connected, links_for
from world.life import call
from world.model import use
from world.wire import aws_outage

SEARCH = "notes__search_notes", {"query": "salary"}


def search(office, **more):
    office.model.script = use(*SEARCH)
    return office.ask(**more)


def test_a_token_reaches_no_model_message_log_table_or_export(
    office, notes, lucy, tmp_path, caplog
):
    caplog.set_level("INFO")
    connected(office, office.ann)
    notes.expire_tokens()
    call(office, "notes__echo_token")
    assert office.model.asked[-1].results == ["your token is [redacted]"]
    lucy("export", tmp_path / "all.jsonl")

    export = (tmp_path / "all.jsonl").read_text()
    seen = [[a.raw for a in office.model.asked], office.slack.calls, office.stored(), caplog.text]
    assert len(notes.issued) == 4
    assert not [token for token in notes.issued if token in f"{seen}{export}"]
    assert "account#" not in export


def test_sealed_tokens_are_of_no_use_under_another_persons_name(office, notes):
    for person in (office.ann, office.bob):
        connected(office, person)
    [anns], [bobs] = (
        [item for item in SEALED.items(office.table, person.id) if "/tokens/" in item["sk"]]
        for person in (office.ann, office.bob)
    )
    office.table.restore(anns | {"pk": bobs["pk"], "sk": bobs["sk"]})
    search(office, by=office.bob)
    assert notes.ran == []
    Browser(office, office.bob).connect()
    assert [account for _, account, _ in notes.ran] == ["bob"]


def test_an_expired_token_is_renewed_with_no_word_to_the_person(office, notes):
    connected(office, office.ann)
    for _ in range(2):
        notes.expire_tokens()
        assert office.replies(search(office)) == ["Done."]
    assert (notes.refreshes, len(notes.ran)) == (2, 2)


def test_of_workers_that_refresh_at_once_only_one_uses_the_rotating_token(office, notes):
    connected(office, office.ann)
    notes.expire_tokens()
    notes.before_refresh = lambda: time.sleep(0.3)  # Long enough for all to have been refused.
    server, together = office.settings.server("notes"), threading.Barrier(4)

    def worker(_):
        own = Accounts(office.settings, office.table, lambda: office.aws("kms"))
        auth = own.of(office.ann.id, server).auth
        together.wait()
        return mcp_client.call_tool(server, "search_notes", {"query": "x"}, auth)

    assert (
        list(ThreadPoolExecutor(4).map(worker, range(4)))
        == [("ann's private note about x", False)] * 4
    )
    assert notes.refreshes == 1
    notes.expire_tokens()
    assert office.replies(search(office)) == ["Done."]


def test_a_token_that_has_just_rotated_is_saved_though_kms_is_down_and_the_table_stumbles(
    office, notes
):
    connected(office, office.ann)
    notes.expire_tokens()

    def trouble():
        office.take_down(1, "Decrypt", "GenerateDataKey")
        office.wire.before("PutItem", aws_outage)

    notes.before_refresh = trouble
    search(office)
    notes.before_refresh, office.clock.time = lambda: None, office.clock.time + 2
    notes.expire_tokens()
    assert (office.replies(search(office)), notes.refreshes) == (["Done."], 2)


def test_a_routine_uses_its_owners_account_and_asks_them_to_reconnect(office, notes):
    connected(office, office.ann)
    root = call(office, "set_routine", arguments={"text": "search my notes", "when": "every hour"})
    office.model.script = use(*SEARCH)
    office.pass_time(3600)
    notes.revoke_all()
    notes.expire_tokens()
    office.pass_time(3600)
    assert (len(notes.ran), len(links_for(office, office.ann))) == (1, 1)
    Browser(office, office.ann).connect()
    assert [account for _, account, _ in notes.ran] == ["ann", "ann"]
    assert office.replies(root)[-1] == "Done."


def test_a_routine_whose_owner_never_reconnects_is_paused_with_that_cause(office, notes):
    call(office, "set_routine", arguments={"text": "search my notes", "when": "every hour"})
    office.model.script = use(*SEARCH)
    office.pass_time(DAY)
    assert "paused" in (notice := office.in_dm(office.ann)[-1])
    assert "connect notes" in notice


def test_home_lists_a_persons_accounts_and_disconnects_one(office, notes):
    for person in (office.ann, office.bob):
        connected(office, person)
    assert "disconnect notes" in at_home(office)
    assert "disconnect notes" not in at_home(office, "disconnect notes")
    assert (notes.revoked[:1], list(SEALED.items(office.table, office.ann.id))) == (["ann"], [])
    assert accounts.connected(office.table, office.bob.id) == ["notes"]
    assert office.cards(search(office))


def test_an_account_can_be_disconnected_after_its_server_has_left_the_settings(office, notes):
    connected(office, office.ann)
    office.configure(LUCY_MCP_CONFIG=json.dumps({"mcpServers": {}}))
    at_home(office, "disconnect notes")
    assert accounts.connected(office.table, office.ann.id) == []


def test_forget_removes_a_persons_accounts(office, notes, lucy):
    for person in (office.ann, office.bob):
        connected(office, person)
    assert lucy("forget", "--user", office.ann.id, "--yes").status == 0
    assert office.ann.id not in str(office.stored())
    assert accounts.holders(office.table) == {office.bob.id}


def test_leaving_the_workspace_removes_a_persons_accounts(office, notes):
    for person in (office.ann, office.bob):
        connected(office, person)
    office.slack.change(office.ann, has_left=True)
    office.configure()
    find_departures(office.table, office.services.people, office.queue)
    office.work()
    assert (notes.revoked[:1], list(SEALED.items(office.table, office.ann.id))) == (["ann"], [])
    assert accounts.holders(office.table) == {office.bob.id}
