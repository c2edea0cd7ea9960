"""Webhooks that set a trigger off, through the real handlers."""

import json
from urllib.parse import urlencode

import pytest

from lucy.pipeline.webhooks import MOST_BYTES
from world.admin import at_home
from world.triggers import Hook, set_trigger

RELEASE = {"action": "published", "release": {"name": "v2.1", "body": "Faster exports"}}


@pytest.fixture
def hook(office):
    set_trigger(office, source="webhook", text="summarise the release")
    return Hook.last_shown(office)


def runs(office):
    office.work()
    office.pass_time(3600)
    return [asked.latest for asked in office.model.asked]


def test_when_the_webhook_fires_she_summarises_the_release_in_launches(office):
    launches, fields = (
        office.slack.add_channel("launches"),
        {"github_event": "release", "action": "published"},
    )
    set_trigger(office, office.dm, source="webhook", channel="#launches", fields=fields)
    hook, office.model.script = Hook.last_shown(office), lambda _: "v2.1 is out."
    assert hook.github("ping", {"zen": "Keep it logically awesome."}) == 200
    assert hook.github("release", RELEASE | {"action": "created"}) == 200
    assert hook.github("push", RELEASE) == 200
    assert hook.github("release", RELEASE) == 202
    [shown] = runs(office)
    assert '"body":"Faster exports"' in shown
    assert office.slack.messages(launches)[-1]["text"] == "v2.1 is out."


def test_the_secret_is_shown_once_to_its_owner_and_kept_nowhere(office, hook, lucy, tmp_path):
    assert [user for user, text in office.whispers() if hook.secret in text] == [office.ann.id]
    hook.bearer(f"you gave me {hook.secret}".encode())
    lucy("export", tmp_path / "all.jsonl")
    elsewhere = [runs(office), office.model.told, office.calls("chat.postMessage"), at_home(office)]
    assert (
        hook.secret[6:] not in f"{elsewhere}{office.stored()}{(tmp_path / 'all.jsonl').read_text()}"
    )


def test_if_slack_will_not_show_the_secret_the_model_is_told_so(office):
    office.refusals["chat.postEphemeral"] = [{"error": "user_not_in_channel"}]
    set_trigger(office, source="webhook")
    assert "could not be shown" in office.model.told


def test_home_replaces_the_secret_and_shows_the_new_one_once(office, hook):
    new = Hook(office, at_home(office, f"secret {hook.name}"))
    assert (hook.bearer(b"a"), new.bearer(b"a")) == (401, 202)
    assert new.secret not in at_home(office)


def test_each_kind_of_sender_can_deliver_twice_for_one_run(office, hook):
    for _ in range(2):
        assert hook.github("release", RELEASE) == 202
        assert hook.standard("msg_1", b'{"n": "standard"}') == 202
        assert hook.bearer(b"keyed", **{"idempotency-key": "k1"}) == 202
        assert hook.bearer(b"bare") == 202
        office.work()
        office.clock.time += 60
    shown = "".join(runs(office))
    assert [shown.count(word) for word in ("Faster", '"standard"', "keyed", "\nbare")] == [1] * 4


def test_the_same_bare_body_is_another_event_five_minutes_later(office, hook):
    for _ in range(2):
        hook.bearer(b"deploy done")
        runs(office)
    assert len(office.model.asked) == 2


def test_a_run_is_not_shown_the_events_of_earlier_runs(office, hook):
    for body in (b"first thing", b"second thing"):
        hook.bearer(body)
        runs(office)
    assert "first thing" not in office.model.asked[-1].text()


def test_github_may_send_its_payload_as_a_form(office, hook):
    body = urlencode({"payload": json.dumps(RELEASE)}).encode()
    hook.github("release", body, **{"content-type": "application/x-www-form-urlencoded"})
    assert '"body":"Faster exports"' in runs(office)[0]


def test_a_long_list_does_not_push_out_what_follows_it(office, hook):
    assets = [{"name": f"build-{number}", "uploader": "x" * 1_800} for number in range(40)]
    hook.github("release", {"release": {"assets": assets, "body": "Faster exports"}})
    [shown] = runs(office)
    assert ("Faster exports" in shown, "20 more are left out" in shown) == (True, True)


def test_refusals_are_quick_and_cost_no_write_queue_or_model(office, hook):
    body, forged = b'{"a": 1}', Hook(office, f"/hooks/{hook.name} whsec_{'QUJD' * 11}")
    unknown = Hook(office, f"/hooks/0123456789 {hook.secret}")
    office.wire.crossed.clear()
    assert hook.bearer(b"x" * (MOST_BYTES + 1)) == 413
    assert office.wire.crossed == []
    assert unknown.bearer(body) == 404
    assert [forged.bearer(body), forged.github("push", body), forged.standard("1", body)] == [
        401
    ] * 3
    assert [hook.send(body, {}), hook.standard("1", body, 301), hook.standard("1", body, -302)] == [
        401
    ] * 3
    assert hook.send(body, {"authorization": "Bearer é", "x-hub-signature-256": "é"}) == 401
    assert set(office.wire.crossed) == {"GetItem"}


def test_a_trigger_of_another_kind_has_no_webhook(office, hook):
    other = set_trigger(office, source="message")
    secret = other.secret(office.settings.signing_secret)
    assert Hook(office, f"/hooks/{other.id} {secret}").bearer(b"a") == 404


def test_a_paused_one_tells_its_sender_and_a_deleted_one_is_gone(office, hook):
    at_home(office, f"pause {hook.name}")
    assert hook.bearer(b"a") == 409
    at_home(office, f"delete {hook.name}")
    assert (hook.bearer(b"a"), runs(office)) == (404, [])


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'"\\ud800"',
        b"\x01" * MOST_BYTES,
        "€".encode() * 80_000,
    ],
    ids=["empty", "binary", "nested", "surrogate", "controls", "long"],
)
def test_any_body_within_the_limit_makes_one_run(office, hook, body):
    assert hook.bearer(body) == 202
    [shown] = runs(office)
    assert ("[the rest is cut]" in shown) == (len(body) > 50_000)
