"""What an event tells of a conversation, whoever it is from and whatever else she does about it."""

from collections.abc import Collection
from dataclasses import replace

from lucy.conversation import Json, Remark, Sighting, Thread
from lucy.pipeline.secrets import mask
from lucy.slack import history
from lucy.slack.events import MOST_CHARACTERS, own_id, team_in
from lucy.slack.requests import as_id, as_text, as_ts, or_malformed
from lucy.text.cutting import cut

GONE = "~"
"""Sorts after any `ts`, since nothing follows a deletion."""


def parse(envelope: Json, secrets: Collection[str]) -> list[Sighting]:
    with or_malformed():
        is_a_message = (
            envelope.get("type") == "event_callback" and envelope["event"].get("type") == "message"
        )
        return _sightings(envelope, envelope["event"], secrets) if is_a_message else []


def _sightings(envelope: Json, event: Json, secrets: Collection[str]) -> list[Sighting]:
    is_dm, lucy = event.get("channel_type") == "im", own_id(envelope)
    is_a_change = event.get("subtype") in ("message_changed", "message_deleted")
    is_a_post = (is_dm or event.get("thread_ts")) and not event.get("hidden")
    is_kept = is_dm if is_a_change else is_a_post
    if not (is_kept and (message := _changed(event) if is_a_change else event)):
        return []
    ts = as_ts(message["ts"])
    thread = Thread(
        team_in(envelope), as_id(event["channel"]), as_ts(message.get("thread_ts") or ts)
    )
    tag = history.tag(message) if lucy and message.get("user") == lucy else {}
    if tag.get("kind") == "progress":
        return []
    is_gone = event.get("subtype") == "message_deleted" or message.get("subtype") == "tombstone"
    seen = Sighting(
        thread,
        ts,
        as_of=GONE if is_gone else as_ts(event["ts"]),
        task=as_text(tag.get("key", "")).partition("/")[0],
        ends_a_reply=tag.get("kind") == "reply" and bool(tag.get("last")) and not is_gone,
        remark=_masked(history.remark(message, lucy), secrets) if is_dm and not is_gone else None,
    )
    # A reply that is also sent to the top stands there for its thread, which only Slack can give.
    if is_dm and message.get("subtype") == "thread_broadcast":
        return [seen, Sighting(replace(thread, ts=ts), ts, seen.as_of)]
    return [seen]


def _changed(event: Json) -> Json | None:
    """A deletion that names no thread is noted as a root with no words, so that Slack is read."""
    unplaced = {"ts": event["deleted_ts"]} if "deleted_ts" in event else None
    return event.get("message") or event.get("previous_message") or unplaced


def _masked(remark: Remark, secrets: Collection[str]) -> Remark:
    return replace(remark, text=mask(cut(as_text(remark.text), MOST_CHARACTERS), secrets))
