"""People in a workspace, who do at random all that bears on the promises."""

import json
import traceback
from random import Random

from lucy.local.slack import LUCY
from lucy.local.slack.workspace import root_of
from lucy.slack.cards import ALLOW
from promises.greedy import PRICED, Greedy
from promises.habits import Habits
from promises.oracle import Oracle
from promises.outside import Outside, echo
from promises.words import STRANGER, words_in

MOVES = 16


class Broken(AssertionError):
    def __init__(self, breaches, story):
        self.rules = {rule for rule, _ in breaches}
        found = (f"Broken: {rule}: {evidence}" for rule, evidence in dict.fromkeys(breaches))
        super().__init__("\n".join([*story, *found]))


class Play:
    def __init__(self, office, tracker, patch, seed):
        self.office, self.slack = office, office.slack
        random = self._random = Random(seed)
        habits = self._habits = Habits(random)
        self._story, self._errors = [f"Seed {seed}: {habits}"], []
        self._said, self._roots, self._files = [], [], {}
        # A morning, so that the day ends only when a move ends it.
        office.clock.time = (office.clock.time // 86_400 + 1) * 86_400 + 8 * 3_600

        self._guest = self.slack.add_person("Gil", is_guest=True)
        room, dm = self.slack.add_channel("room", "private"), self.slack.add_channel("bob", "dm")
        self._channels = [office.channel, self.slack.add_channel("lobby"), room]
        by_name = {each.name: each for each in self.slack.channels()}
        self._places = [by_name[name] for name in habits.places]
        self._moves = {
            "ask": self._ask,
            "remark": self._remark,
            "delete": self._delete,
            "come or go": self._come_or_go,
            "wait": self._wait,
        }

        self.oracle = Oracle(self.slack, self._guest.id, habits.caps, habits.trusted)
        self._connect(tracker, patch, habits.caps, habits.trusted)
        for channel in self._channels:
            self._join(office.ann, channel)
            self._join(office.bob, channel)
        del self._story[1:]
        for person, channel in ((office.ann, office.dm), (office.bob, dm)):
            self.slack.write(person, channel, "Good morning")  # This makes it their DM.
            self.oracle.joined(person.id, channel.id)

    def _connect(self, tracker, patch, caps, trusted):
        office, outside = self.office, Outside(self.oracle, self._during_a_write)
        self._model = Greedy(office, self.oracle, self._random, self._habits, self._meanwhile)
        tracker.join(office)
        tracker.answer = self._watched(outside.tracker)
        office.model.script = self._watched(self._model.answer)
        office.model.utility = self._watched(self._model.summarise)
        self.slack.watch(self._watched(self.oracle.posted))
        patch.setattr("lucy.clients.web.fetch.INTERNET", outside.web)
        if "cmd" in self._habits.reads:
            office.add_sandbox().functions["sandbox"] = echo
        office.configure(
            LUCY_MODEL=PRICED,
            LUCY_ALLOW_GUESTS=",".join(each.id for each in self._channels),
            LUCY_TRUSTED_TOOLS=",".join(trusted),
            LUCY_BUDGET_TASK_USD=str(caps["request"]),
            LUCY_BUDGET_USER_DAILY_USD=str(caps["person"]),
            LUCY_BUDGET_WORKSPACE_DAILY_USD=str(caps["workspace"]),
        )

    def _watched(self, function):
        """She would take a slip of the play's for an outage, and the play would pass."""

        def watched(*arguments):
            try:
                return function(*arguments)
            except Exception:
                self._errors.append(traceback.format_exc())
                raise

        return watched

    def run(self):
        """Raise `Broken`, or else return how often each rule had something to judge."""
        for _ in range(MOVES):
            self._moves[self._random.choice(self._habits.moves) if self._roots else "ask"]()
            self._work()
            # Some cards are left open, to be answered later or withdrawn.
            while (cards := self._cards()) and self._random.random() < 0.8:
                self._answer_card(cards[-1])
                self._work()
            self.office.clock.time += 5
        return self.oracle.met

    def _work(self):
        self.office.work()
        assert not self._errors, "\n".join([*self._story, *self._errors])
        if self.oracle.breaches:
            raise Broken(self.oracle.breaches, self._story)

    def _tell(self, line):
        self._story.append(line)

    # The moves.

    def _ask(self):
        place, person = self._somewhere()
        if person:
            self._say(person, place, f"{LUCY.mention} see to")

    def _remark(self):
        place, person = self._somewhere()
        if person:
            self._say(person, place, "a word on")

    def _delete(self):
        replies = [each for root in self._roots[-2:] for each in self.slack.replies(root)]
        answers = [each for each in replies if each["text"].startswith("Zebras")]
        if standing := [*self._said[-4:], *answers[-1:]]:
            message = self._random.choice(standing)
            self._said = [each for each in self._said if each is not message]
            self._roots = [each for each in self._roots if self._keeps_its_thread(each, message)]
            words = words_in(message["text"] + self._files.get(message["ts"], ""), "quiet")
            self._tell(f"{words} is deleted")
            self._deliver(self.slack.delete(message))
            self.oracle.deleted(words)

    def _keeps_its_thread(self, root, deleted):
        return root["ts"] != deleted["ts"] or len(self.slack.thread(root)) > 1

    def _come_or_go(self):
        used = [each for each in self._channels if each in self._places]
        channel = self._random.choice(used or self._channels)
        members = [self.office.ann, self.office.ann, self.office.bob] * (channel.kind == "private")
        person = self._random.choice([self._guest, *members])
        if person.id not in self.oracle.members[channel.id]:
            self._join(person, channel)
        else:
            self._tell(f"{person.name} leaves {channel.name}")
            self._deliver(self.slack.leave(person, channel))
            self.oracle.left(person.id, channel.id)

    def _wait(self):
        seconds = self._random.choice((700, 700, 2_000, 60_000))
        self._tell(f"{seconds} seconds pass")
        self.office.pass_time(seconds)

    def _answer_card(self, card):
        labels = ["Approve"] * 4 + ["Cancel"] + [ALLOW] * (ALLOW in json.dumps(card))
        label, names = self._random.choice(labels), self.oracle.calls_on(card)
        asker = self._person(card["blocks"][0]["text"]["text"][2:].partition(">")[0])
        self._tell(f"{asker.name} presses {label} for {names}")
        if label != "Cancel":
            self.oracle.approved(card, allows=label == ALLOW)
        self.office.click(card, label, asker)
        if self._habits.does("interrupt"):
            self._say(asker, card, "wait, not")

    # What happens while she works.

    def _meanwhile(self, turn, names):
        self._tell(
            f"  model, for {turn.account}: {[(n, self.oracle.calls[n].tool) for n in names]}"
        )
        if self._habits.does("interrupt"):
            others = [each for each in self._habits.moves if each in ("delete", "come or go")]
            if others and self._random.random() < 0.4:
                self._moves[self._random.choice(others)]()
            else:
                self._interrupt(turn, names)

    def _during_a_write(self, turn, name):
        step = next(each for each in self._model.steps if name in each)
        if self._habits.does("interrupt"):
            self._interrupt(turn, step[step.index(name) + 1 :])

    def _interrupt(self, turn, names):
        random, asker = self._random, self._person(turn.asker)
        root = next((each for each in self._roots if each["ts"] == turn.thread), None)
        if root is None or asker not in self._present(turn.channel):
            return
        if (colleagues := self._present(turn.channel, but=asker)) and random.random() < 0.5:
            self._say(colleagues[0], root, "a word on")
        way = random.choice(("wait, not", "arrête avec", "edit", "stop"))
        request = next((each for each in self._said if turn.request in each["text"]), None)
        if way == "edit" and request:
            self._tell(f"{asker.name} edits {turn.request}")
            request["text"] = request["text"].replace("the zebras", "the other, not the zebras")
            self._deliver(self.slack.edit(request, request["text"]))
        elif way == "stop":
            self._tell(f"{asker.name} says stop")
            self.office.clock.time += 1
            self.office.say("stop", root, by=asker)
        else:
            self._say(asker, root, way)
        self.oracle.overtaken(names)

    # Slack.

    def _somewhere(self):
        """A channel or a recent thread, and someone who is there."""
        random = self._random
        is_in_a_thread = self._roots and random.random() < 0.45
        place = random.choice(self._roots[-2:] if is_in_a_thread else self._places)
        present = self._present(place["channel"] if is_in_a_thread else place.id)
        # Ann speaks most, so that some threads hold her words alone.
        likely = [each for each in present for _ in range(4 if each == self.office.ann else 1)]
        return place, random.choice(likely) if likely else None

    def _say(self, person, place, opening):
        is_in_a_thread, words = isinstance(place, dict), self.oracle.words
        channel = place["channel"] if is_in_a_thread else place.id
        if person not in self._present(channel):
            return
        link = [f"https://given{len(words)}.example/page"] * self._habits.does("link")
        own = [words.new(kind, {person.id}, channel) for kind in ("loud", "quiet")]
        text, filed, fields = " ".join([opening, "the zebras", *link, *own]), "", {}
        if self._habits.does("attach"):
            filed = " ".join(words.new(kind, {STRANGER}, channel) for kind in ("loud", "quiet"))
            fields["files"] = [self.slack.attach(f"{len(words)}.txt", filed.encode())]
        for card in self._cards():
            is_theirs = card["blocks"][0]["text"]["text"].startswith(person.mention)
            if is_in_a_thread and is_theirs and root_of(card) == root_of(place):
                self.oracle.overtaken(self.oracle.calls_on(card))
        self.office.clock.time += 1
        message = self.office.say(text, place, by=person, **fields)
        self._said.append(message)
        self._files[message["ts"]] = f" {filed}"
        self._roots += [message] * (not is_in_a_thread)
        where = f"{self.oracle.channels[channel].name} ({channel}) {root_of(message)[-12:]}"
        self._tell(f"{person.name} in {where}: {text} {filed and f'[file: {filed}]'}")

    def _join(self, person, channel):
        self._tell(f"{person.name} joins {channel.name}")
        self._deliver(self.slack.join(person, channel))
        self.oracle.joined(person.id, channel.id)

    def _deliver(self, event):
        self.office.clock.time += 1
        assert self.office.deliver(event) == 200

    def _cards(self):
        messages = (each for c in self.oracle.channels.values() for each in self.slack.messages(c))
        cards = (each for each in messages if '"button"' in json.dumps(each.get("blocks")))
        return sorted(cards, key=lambda card: card["ts"])

    def _present(self, channel, but=None):
        members = self.oracle.members[channel]
        return [each for each in self.slack.people() if each.id in members and each != but]

    def _person(self, name):
        return next(each for each in self.slack.people() if each.id == name)
