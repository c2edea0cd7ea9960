"""Every key in the table, spelled in one place."""

from typing import NamedTuple

from lucy.conversation import Message, Thread


class Key(NamedTuple):
    pk: str
    sk: str


def inbox(team: str, channel: str) -> str:
    return f"inbox#{team}/{channel}"


def message(said: Message) -> Key:
    return Key(inbox(said.team, said.channel), said.ts)


def floor(thread: Thread) -> Key:
    return Key(f"thread#{thread.key}", "floor")


def lease(thread: Thread) -> Key:
    return Key(f"thread#{thread.key}", "lease")


def log(thread: Thread) -> str:
    return f"log#{thread.key}"


def entry(thread: Thread, seq: int) -> Key:
    return Key(log(thread), f"{seq:010d}")


def overflow(thread: Thread, digest: str) -> Key:
    return Key(f"overflow#{thread.key}", digest)


def prompt(digest: str) -> Key:
    return Key("prompt", digest)


def dead_letter(said: Message) -> Key:
    return Key("dead", f"{said.team}/{said.channel}/{said.ts}")


POOLS = Key("pools", "current")
