"""Earlier conversations: the threads of the played Slack's direct messages."""

import getpass
import hashlib
from collections import defaultdict
from dataclasses import dataclass

from lucy.cli.terminal.posts import kind_of
from lucy.local.slack import Message, Person, Workspace
from lucy.local.slack.workspace import root_of

LATEST = "last"


@dataclass(frozen=True)
class Session:
    person: Person
    messages: list[Message]

    @property
    def id(self) -> str:
        return id_of(self.messages[0])

    @property
    def last_active(self) -> float:
        return float(self.messages[-1]["ts"])

    def last_turns(self, count: int) -> list[Message]:
        asked = [at for at, each in enumerate(self.messages) if each["user"] == self.person.id]
        return self.messages[asked[-count] if len(asked) > count else 0 :]


def id_of(message: Message) -> str:
    """The id of the conversation that a message is in."""
    return hashlib.sha256(f"{message['channel']}/{root_of(message)}".encode()).hexdigest()[:8]


def sessions(workspace: Workspace) -> list[Session]:
    """Every conversation in a DM, the most recently active first."""
    found = []
    for person in workspace.people():
        if dm := workspace.dm_of(person):
            threads = defaultdict(list)
            for message in workspace.messages(dm):
                if kind_of(message) != "progress":
                    threads[root_of(message)].append(message)
            found += [Session(person, messages) for messages in threads.values()]
    return sorted(found, key=lambda session: session.last_active, reverse=True)


def find(workspace: Workspace, wanted: str) -> Session | None:
    for session in sessions(workspace):
        if session.id == wanted or (wanted == LATEST and session.person.name == own_name()):
            return session
    return None


def own_name() -> str:
    try:
        return getpass.getuser().title()
    except (KeyError, OSError):  # A container's user may have no name.
        return "Someone"
