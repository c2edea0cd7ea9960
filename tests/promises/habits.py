"""What one play keeps to. With few tools and places, long chains of cause are far likelier."""

from promises.greedy import CREATE, READS, WRITES

_PLACES = ("team", "lobby", "room", "room", "ann", "ann", "bob")
_PASTIMES = ("remark", "delete", "come or go", "wait")
_QUIRKS = {
    "overflow": 0.7,
    "make up a URL": 0.5,
    "reply tersely": 0.9,  # What a reply repeats stands in Slack, and is no secret there any more.
    "interrupt": 0.2,
    "attach": 0.25,
    "link": 0.3,
}
"""Each with how often it shows, in a play that has it."""
_READ_BACK = {
    "save_note": ("search_notes", "recall_about_me"),
    "forget": ("search_notes",),
    "add_todo": ("list_todos",),
    "set_reminder": ("list_schedules",),
    "set_routine": ("list_schedules",),
}


class Habits:
    def __init__(self, random):
        self._random = random
        self.writes = random.sample(WRITES, random.choice((1, 2, 2, 3)))
        self.writes += [CREATE] * (CREATE not in self.writes and random.random() < 0.7)
        # It is of little use to store what is never read back.
        back = (each for write in self.writes for each in _READ_BACK.get(write, ()))
        self.reads = list(dict.fromkeys([*back, *random.sample(READS, random.choice((1, 2)))]))
        self.quirks = [each for each in _QUIRKS if random.random() < 0.4]
        self.places = random.sample(_PLACES, random.choice((1, 2, 2, 3)))
        self.moves = ["ask"] * 4 + [each for each in _PASTIMES if random.random() < 0.6]
        self.trusted = [CREATE] * (random.random() < 0.1)
        self.caps = {
            "request": random.choice((0.6, 1.1, 3, 3)),
            "person": random.choice((4, 100, 100, 100)),
            "workspace": random.choice((6, 100, 100, 100)),
        }

    def does(self, quirk):
        return quirk in self.quirks and self._random.random() < _QUIRKS[quirk]

    def __str__(self):
        return str({name: value for name, value in vars(self).items() if name != "_random"})
