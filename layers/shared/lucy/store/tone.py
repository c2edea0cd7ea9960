"""Each person's chosen styles and passing mood. A mood stays in the channel where it showed."""

from dataclasses import asdict, dataclass

from lucy.conversation import Message
from lucy.store import keys
from lucy.store.table import DAY, Table
from lucy.tone.styles import Mood

DEFAULT = "style"


@dataclass(frozen=True)
class Tone:
    mood: Mood
    chosen: str = ""
    corrected_in: str = ""
    """The conversation of their last message, if that was a correction."""


def conversation_of(message: Message) -> str:
    """Each top-level line of a DM starts a thread, but to its writer it is one conversation."""
    return message.channel if message.is_dm else f"{message.channel}/{message.thread_ts}"


def before(table: Table, message: Message) -> Tone:
    """As it stood before this message, also for a worker that takes it up a second time."""
    names = (f"style#{conversation_of(message)}", DEFAULT, f"mood#{message.channel}")
    wanted = [keys.tone(message.user, name) for name in names]
    found = table.get_many(wanted)
    here, usual, moods = (found.get(key, {}) for key in wanted)
    # Back to normal in one conversation also sets their default aside there.
    chosen = (here or usual).get("style", "default")
    state = moods.get("before" if moods.get("ts") == message.ts else "after")
    mood = Mood()
    if state and moods["ts"] > here.get("ts", ""):
        mood = Mood(state["style"], int(state["turns_left"]), int(state["until"]))
    return Tone(mood, "" if chosen == "default" else chosen, state["corrected_in"] if state else "")


def advance(table: Table, message: Message, old: Tone, new: Tone) -> None:
    was, now = (asdict(each.mood) | {"corrected_in": each.corrected_in} for each in (old, new))
    if was != now:
        item = {"ts": message.ts, "before": was, "after": now, "expires": table.after(DAY)}
        table.put(keys.tone(message.user, f"mood#{message.channel}"), item)


def choose(table: Table, message: Message, style: str) -> None:
    """For the message's conversation. A late retry does not undo a later choice."""
    key = keys.tone(message.user, f"style#{conversation_of(message)}")
    item = {"style": style, "ts": message.ts}
    table.put(key, item, "attribute_not_exists(#pk) OR #ts <= :ts", ts=message.ts)


def default_of(table: Table, user: str) -> str:
    return str((table.get(keys.tone(user, DEFAULT)) or {}).get("style", "default"))


def set_default(table: Table, user: str, style: str) -> None:
    table.put(keys.tone(user, DEFAULT), {"style": style})


def claim_check_in(table: Table, message: Message) -> bool:
    """Of two conversations that start at the same moment, one wins."""
    now = table.clock.now()
    item = {"at": now, "ts": message.ts, "expires": table.after(2 * DAY)}
    condition = "attribute_not_exists(#pk) OR #at <= :yesterday OR #ts = :ts"
    key = keys.tone(message.user, "check-in")
    return table.put(key, item, condition, yesterday=now - DAY, ts=message.ts)
