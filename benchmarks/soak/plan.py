"""Who will say what. The same seed gives the same plan."""

import random
from dataclasses import dataclass
from typing import Literal

Kind = Literal["greeting", "question", "write"]
_WORDS: dict[Kind, str] = {
    "greeting": "hi",  # With a marker it would be no greeting.
    "question": "what do we know about {marker}",
    "write": "file a ticket for {marker}",
}


@dataclass(frozen=True)
class Line:
    marker: str
    kind: Kind
    has_mention: bool

    @property
    def words(self) -> str:
        return _WORDS[self.kind].format(marker=self.marker)


@dataclass(frozen=True)
class Conversation:
    person: int
    is_dm: bool
    bursts: list[list[Line]]
    """A burst is written without waiting for her. The very first line opens the thread."""


def plan(seed: int, messages: int, threads: int, people: int) -> list[Conversation]:
    dice, conversations = random.Random(seed), []
    for thread in range(threads):
        is_dm = thread % 3 == 1
        bursts: list[list[Line]] = []
        for number in range(thread, messages, threads):
            kind: Kind = "write" if dice.random() < 0.2 else "question"
            if not bursts and thread % 4 == 0:
                kind = "greeting"
            line = Line(f"ref{number:05}", kind, not is_dm and (not bursts or dice.random() < 0.3))
            if bursts and len(bursts[-1]) < 3 and dice.random() < 0.6:
                bursts[-1].append(line)
            else:
                bursts.append([line])
        conversations.append(Conversation(dice.randrange(people), is_dm, bursts))
    # Everybody speaks, while chance still gives some people several threads at once.
    for person, at in enumerate(dice.sample(range(threads), min(people, threads))):
        conversations[at] = Conversation(person, conversations[at].is_dm, conversations[at].bursts)
    return conversations
