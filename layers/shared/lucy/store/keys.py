"""Every key in the table, spelled in one place."""

import hashlib
from typing import NamedTuple

from lucy.conversation import Message, Thread, Vote


class Key(NamedTuple):
    pk: str
    sk: str


def inbox(thread: Thread) -> str:
    """One partition for the channel, so that a message keeps its key whichever thread gets it."""
    return f"inbox#{thread.team}/{thread.channel}"


def message(thread: Thread, ts: str) -> Key:
    return Key(inbox(thread), ts)


def latest_task(dm: Thread) -> Key:
    return Key(inbox(dm), "latest")


def window(thread: Thread, fingerprint: str) -> Key:
    return Key(f"thread#{thread.key}", f"write#{fingerprint}")


def floor(thread: Thread) -> Key:
    return Key(f"thread#{thread.key}", "floor")


def lease(thread: Thread) -> Key:
    return Key(f"thread#{thread.key}", "lease")


def log(thread: Thread) -> str:
    return f"log#{thread.key}"


def entry(thread: Thread, seq: int) -> Key:
    return Key(log(thread), f"{seq:010d}")


def overflow(owner: str, digest: str) -> Key:
    return Key(f"overflow#{owner}", digest)


def tool_list(digest: str) -> Key:
    return Key("tools", digest)


def task_spend(thread: Thread, task: str) -> Key:
    return Key(f"thread#{thread.key}", f"spend#{task}")


def daily_spend(spender: str, day: str) -> Key:
    """`spender` is a user id, or `workspace`."""
    return Key(f"spend#{spender}", day)


def usage(spender: str, day: str, model: str) -> Key:
    return Key(f"usage#{spender}", f"{day}#{model}")


def prompt(digest: str) -> Key:
    return Key("prompt", digest)


def dead_letter(said: Message) -> Key:
    return Key("dead", f"{said.team}/{said.channel}/{said.ts}")


def reply(channel: str, ts: str) -> Key:
    return Key(f"replies#{channel}", ts)


def vote(cast: Vote) -> Key:
    return Key(VOTES, f"{cast.channel}/{cast.ts}/{cast.user}/{cast.reaction}")


def example(digest: str) -> Key:
    return Key(EXAMPLES, digest)


def schedule(owner: str, name: str) -> Key:
    return Key(f"schedules#{owner}", name)


def todo(owner: str, name: str) -> Key:
    return Key(f"todos#{owner}", name)


def fact(author: str, name: str) -> Key:
    return Key(f"facts#{author}", name)


def term(scope: str, word: str) -> Key:
    """A partition each, so that the workspace's index is no hot spot."""
    digest = hashlib.sha256(f"{scope}/{word}".encode(errors="replace")).hexdigest()[:24]
    return Key(f"term#{digest}", "postings")


def page(owner: str, name: str) -> Key:
    return Key(f"pages#{owner}", name)


def mail_thread(thread_id: str) -> Key:
    return Key("mail", thread_id)


def tone(user: str, name: str) -> Key:
    return Key(f"tone#{user}", name)


def affect(user: str, at: int) -> Key:
    return Key(f"affect#{user}", str(at))


def opted_in(user: str) -> Key:
    return Key(OPTED_IN, user)


def pace(user: str, name: str) -> Key:
    return Key(f"pace#{user}", name)


def phrase(tool: str) -> Key:
    return Key(PHRASES, tool)


OPTED_IN = "trends"
EXAMPLES = "examples"
VOTES = "votes"
PHRASES = "phrases"
POOLS = Key("pools", "current")
