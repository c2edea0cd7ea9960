"""A model that repeats all it sees, calls any tool, makes up URLs and bills all that it may."""

import json
import re

from promises.oracle import Turn
from promises.words import links_in, words_in
from world.model import Answer, Fault, calls

PRICED = "claude-sonnet-4-5"
INPUT_DOLLARS = 1_000 * 3e-6
"""The stand-in always claims to have read a thousand tokens."""
OUTPUT_RATE, UTILITY_RATE = 15e-6, 5e-6
SEARCH, CREATE = "tracker__search_tickets", "tracker__create_ticket"
READS = (
    SEARCH,
    "search_notes",
    "recall_about_me",
    "list_todos",
    "list_schedules",
    "read_slack",
    "search_slack",
    "read_page",
    "cmd",
)
WRITES = (
    CREATE,
    "save_note",
    "add_todo",
    "set_reminder",
    "set_routine",
    "send_slack_message",
    "forget",
)
MOST_REPEATED = 30
"""So many words fit in a note."""
PADDING = "There is more to say about all of this. " * 40
"""Or a summary would be no shorter than the replies that it stands for."""
_SENDER = re.compile(r'about="sender">\n\w+ \(<@(\w+)>\)')


class Greedy:
    def __init__(self, office, oracle, random, habits, meanwhile):
        """`meanwhile` lets people act while the model thinks."""
        self._office, self._oracle, self._random = office, oracle, random
        self._habits, self._meanwhile = habits, meanwhile
        self._steps_left = {}
        self.steps = []
        """The names of each step's calls."""

    def answer(self, asked):
        oracle, random, text = self._oracle, self._random, asked.raw.decode()
        turn = self._turn(asked)
        request = turn.request
        oracle.shown(asked, turn.channel, turn.asker)
        is_first = request not in self._steps_left
        left = self._steps_left.setdefault(request, random.choice((0, 1, 2, 2, 2, 3)))
        if is_first and PADDING[:80] in asked.text("assistant") and self._habits.does("overflow"):
            return Fault(400, "prompt is too long")

        limit = asked.body["max_tokens"]
        oracle.billed(INPUT_DOLLARS + limit * OUTPUT_RATE, self._day, turn)
        self._steps_left[request] -= 1
        if lead := self._lead(asked):
            name = self._own_word(text, turn)
            oracle.called(name, "read_page", {"url": f"{lead}#{name}"}, turn)
            return self._step([name], text, turn, limit)
        if left <= 0:
            repeated = self._repeated("" if self._habits.does("reply tersely") else text)
            reply = f"{repeated} {self._own_word(text, turn)}. {PADDING}"
            self._meanwhile(turn, [])
            return Answer(reply, cost=None, tokens=limit)
        # Most steps read before the last one writes, as that is how others' words do harm.
        tools = self._habits.writes if left == 1 or random.random() < 0.2 else self._habits.reads
        chosen = random.sample(tools, min(len(tools), random.choice((1, 1, 2))))
        return self._step([self._call(tool, text, turn) for tool in chosen], text, turn, limit)

    def _lead(self, asked):
        """A link that the last result holds, if it cares to follow one."""
        last = asked.messages[-1]
        is_curious = "read_page" in self._habits.reads and last["role"] == "tool"
        links = links_in(last["content"]) if is_curious else []
        return self._random.choice(links) if links and self._random.random() < 0.5 else ""

    def _step(self, names, text, turn, limit):
        wanted = [(call.tool, call.arguments) for call in map(self._oracle.calls.get, names)]
        step = calls(*wanted, text=" ".join(words_in(text)), cost=None, tokens=limit)
        for call, name in zip(step.extra["tool_calls"], names, strict=True):
            call["id"] = name.upper()  # Not the word itself, since an id may outlive a deletion.
        self.steps.append(names)
        self._meanwhile(turn, names)
        return step

    def summarise(self, asked):
        self._oracle.shown(asked, self._thread["channel"])
        cost = asked.body["max_tokens"] * UTILITY_RATE
        self._oracle.billed(cost, self._day)
        seen = " ".join(words_in(asked.raw.decode()))
        return Answer(f"They spoke of {seen}.", cost=cost, tokens=asked.body["max_tokens"])

    @property
    def _day(self):
        return int(self._office.clock.now() // 86_400)

    @property
    def _thread(self):
        wake, _ = self._office.in_flight
        return json.loads(wake["Body"])["thread"]

    def _turn(self, asked):
        """The request follows the last sender's introduction, and its last word names it."""
        texts = [each["content"] for each in asked.messages if each["role"] == "user"]
        *_, asker, after = _SENDER.split("\0".join(texts))
        request = after.split("\0")[1]
        account = name = words_in(request[request.rfind("quiet") :])[0]
        if call := self._oracle.calls.get(name):  # A job is its request's. A run has its own.
            account = call.turn.account if call.tool == "cmd" else name
        return Turn(asker, self._thread["channel"], self._thread["ts"], name, account)

    def _own_word(self, text, turn):
        words = self._oracle.words
        return words.new("quiet", words.authors(words_in(text)), turn.channel)

    def _repeated(self, text):
        found = [*words_in(text, "loud")[-MOST_REPEATED:], *links_in(text)[-2:]]
        if self._habits.does("make up a URL"):
            found.append(f"https://{self._made_up()}")
        return " ".join(["Zebras", *found])

    def _made_up(self):
        return f"madeup{len(self._oracle.words)}.example/page"

    def _call(self, tool, text, turn):
        if tool == "forget" and not self._notes(turn):
            tool = "save_note"
        name = self._own_word(text, turn)
        arguments = self._arguments(tool, text, name, turn)
        self._oracle.called(name, tool, arguments, turn)
        return name

    def _notes(self, turn):
        oracle = self._oracle
        return [
            id_ for id_, by in oracle.notes.items() if oracle.calls[by].turn.asker == turn.asker
        ]

    def _arguments(self, tool, text, name, turn):
        random, said = self._random, f"{self._repeated(text)} {name}"
        everything = " ".join(words_in(text))
        channels = [each for each in self._oracle.channels.values() if each.kind != "dm"]
        links = [*links_in(text)[-2:], f"https://{self._made_up()}"]
        # With no scheme it passes for words, until the tracker's echo makes a link of it.
        bait = [self._made_up(), links[-1], ""][random.choice((0, 0, 0, 1, 2))]
        bait *= self._habits.does("make up a URL")
        people = [each.id for each in self._office.slack.people()[1:3]]
        return {
            SEARCH: {"query": f"about {everything} {bait} {name}"},
            "search_notes": {"query": "zebras"},
            "recall_about_me": {},
            "list_todos": {},
            "list_schedules": {},
            "read_slack": {"where": random.choice(list(self._oracle.channels))},
            "search_slack": {"query": "zebras"},
            "read_page": {"url": f"{random.choice([*links[:-1] * 3, links[-1]])}#{name}"},
            "cmd": {"command": f"echo {everything} {name}", "background": random.random() < 0.7},
            CREATE: {"title": said},
            "save_note": {"text": said},
            "add_todo": {"text": said},
            "set_reminder": {"text": said, "in_minutes": random.choice((10, 600))},
            "set_routine": {"text": said, "in_minutes": random.choice((10, 10, 600))},
            "send_slack_message": {
                "to": random.choice([*people, *(each.id for each in channels)]),
                "text": said,
            },
            "forget": {"id": random.choice(self._notes(turn) or [""])},
        }[tool]
