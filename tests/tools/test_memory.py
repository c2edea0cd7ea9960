import json
import random
import re

import pytest

from lucy.access import Audience
from lucy.pipeline.recall import POSTINGS, WORKSPACE, Fact, Query
from lucy.store import facts
from world.life import is_refused, result_of
from world.model import use
from world.wire import aws_outage

FACT = "The zebra releases go out on Thursdays"
SKILL = {
    "name": "zebra-report",
    "description": "The weekly zebra report",
    "steps": "Count stripes.",
}


def tell(office, text=FACT, place=None, by=None):
    return re.search(r"\[(\w+)\]", result_of(office, "remember", place, by, text=text))[1]


def recall(office, query="zebra", place=None, by=None):
    return result_of(office, "recall", place, by, query=query)


def shown(office, text, place=None, by=None):
    office.model.script = lambda _: "Noted."
    office.ask(text, place, by=by)
    return office.model.asked[-1].text()


def remembered(office):
    return [item for item in office.stored() if item["pk"]["S"].startswith(("facts#", "term#"))]


def plant(office, text, age=0):
    audience = Audience("workspace", office.channel.id, office.ann.id)
    fact = Fact(text, audience, "Ann", int(office.clock.now() - age), origin=office.ann.id)
    facts.save(office.table, fact)
    return fact


def search(office, query):
    return [fact.text for fact in facts.Search([WORKSPACE], Query.of(query)).run(office.table)]


def test_a_public_fact_is_recalled_elsewhere_with_who_and_where(office):
    office.model.script = use("remember", {"text": FACT})
    root = office.ask()
    assert office.replies(root)[-1].endswith("> Saved a note (known across the workspace)")
    found = recall(office, place=office.dm, by=office.bob)
    assert f"{office.ann.mention} in <#{office.channel.id}>" in found
    assert FACT in found


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("We deployed the invoices service", "deploying invoice"),
        ("Le café ferme tôt", "cafe"),
        ("東京の会議は木曜日です", "会議はいつ"),
        ("ประชุมวันพฤหัสบดี", "ประชุมเมื่อไหร่"),
        ("Релизы выходят по четвергам", "релизов"),
        ("<@U0CAROL> owns billing", "<@U0CAROL|carol>"),
        ("Billing is mine", "what did Ann say?"),
    ],
)
def test_a_fact_is_found_by_other_forms_of_its_words(office, text, query):
    plant(office, text)
    assert search(office, query) == [text]


def test_rare_words_count_most_and_then_the_newer_fact(office):
    for age, text in enumerate(["lunch at one", "lunch at noon", "lunch is free", "yak shaving"]):
        plant(office, text, age * 86_400)
    assert search(office, "yak lunch")[:3] == ["yak shaving", "lunch at one", "lunch at noon"]


def test_an_old_fact_of_common_words_outlasts_a_full_index(office):
    plant(office, "release train", age=1_000)
    for number in range(POSTINGS):
        plant(office, f"release {number} train")
    assert search(office, "release train")[0] == "release train"
    assert len(office.table.get(facts.term_key(WORKSPACE, "train"))["postings"]) == POSTINGS


def test_keys_that_dynamodb_left_unread_are_asked_for_again(office, monkeypatch):
    plant(office, FACT)
    whole = office.table.client.batch_get_item

    def in_part(**request):
        [(name, wanted)] = request["RequestItems"].items()
        found = whole(RequestItems={name: wanted | {"Keys": wanted["Keys"][:1]}})
        rest = wanted["Keys"][1:]
        return found | {"UnprocessedKeys": {name: {"Keys": rest}} if rest else {}}

    monkeypatch.setattr(office.table.client, "batch_get_item", in_part)
    assert search(office, "okapi zebra") == [FACT]


def test_a_good_match_is_offered_once_as_data_and_a_weak_one_never(office):
    plant(office, FACT)
    assert FACT not in shown(office, "write a poem about a zebra in spring")
    root = office.ask("when are the zebra releases?")
    office.ask("so when are the zebra releases, again?", root)
    assert office.model.asked[-1].text("user").count(FACT) == 1
    assert FACT not in office.model.asked[-1].instructions


def test_a_failed_offer_does_not_fail_the_request(office, monkeypatch):
    plant(office, FACT)
    monkeypatch.setattr("lucy.store.facts.Search.run", lambda *_: aws_outage())
    assert office.replies(office.ask("when are the zebra releases?")) == ["Noted."]
    assert FACT not in office.model.asked[-1].text()


def test_a_channel_that_turns_private_takes_its_facts_with_it(office):
    tell(office)
    office.slack.convert(office.channel, "private")
    assert FACT not in recall(office, place=office.dm)
    assert FACT in recall(office)


@pytest.mark.parametrize("asked", ["when are the zebra releases?", "look it up"])
def test_a_channel_that_turns_private_takes_its_facts_out_of_other_threads(office, asked):
    plant(office, FACT)
    if asked == "look it up":
        office.model.script = use("recall", {"query": "zebra"})
    root = office.ask(asked, office.slack.add_channel("other"))
    assert FACT in shown(office, "tell me more", root)
    office.slack.convert(office.channel, "private")
    assert FACT not in shown(office, "and the zebra releases now?", root)
    assert FACT not in shown(office, "are you sure of it?", root)


def test_a_channel_of_unknown_kind_is_private(office):
    office.refusals["conversations.info"] = [{"error": "missing_scope"}] * 5
    tell(office)
    office.refusals.clear()
    assert FACT not in recall(office, place=office.dm)
    assert FACT in recall(office)


def test_a_guest_has_no_memory(office):
    plant(office, FACT)
    office.configure(LUCY_ALLOW_GUESTS=office.channel.id)
    guest = office.slack.add_person("Gus", is_guest=True)
    assert FACT not in shown(office, "when are the zebra releases?", by=guest)
    for tool in ("remember", "search_notes", "recall", "load_skill"):
        assert is_refused(office, tool, by=guest)
        assert tool not in office.model.asked[-1].tools


def test_she_lists_what_she_knows_of_the_asker_that_may_be_shown_here(office):
    tell(office, "I like tea")
    tell(office, "I am leaving", office.dm)
    tell(office, f"{office.ann.mention} owns billing", by=office.bob)
    tell(office, "I like coffee", by=office.bob)
    for place, expected in ((None, {"tea", "billing"}), (office.dm, {"tea", "billing", "leaving"})):
        listed = result_of(office, "recall_about_me", place)
        assert set(re.findall("tea|billing|leaving|coffee", listed)) == expected


def test_only_the_author_can_forget_and_nothing_is_left(office):
    name = tell(office)
    office.clock.time += 60
    assert tell(office) == name
    assert "Only its author" in result_of(office, "forget", by=office.bob, id=name)
    assert FACT in recall(office)
    result_of(office, "forget", id=name)
    assert remembered(office) == []


def test_a_correction_takes_the_audience_of_where_it_is_said(office):
    correction = {"id": tell(office), "text": "The zebra releases go out on Mondays"}
    assert "Only its author" in result_of(office, "correct_note", by=office.bob, **correction)
    result_of(office, "correct_note", office.dm, **correction)
    assert "zebra" not in recall(office)
    assert re.findall(r"\w+days", recall(office, place=office.dm)) == ["Mondays"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("the token is ghp_" + "a1B2c3D4e" * 4, "credential"),
        ("the password is [redacted]", "credential"),
        ("long " * 101, "500"),
        (" ... ", "no words"),
    ],
)
def test_what_cannot_be_saved_is_refused_with_a_reason(office, text, reason):
    assert reason in result_of(office, "remember", text=text)
    assert remembered(office) == []


def save_skill(office, place=None, **changes):
    office.model.script = use("save_skill", SKILL | changes)
    root = office.ask("save that as a skill", place)
    assert (SKILL | changes)["steps"] not in json.dumps(remembered(office))
    office.click(office.card(root), "Approve")
    office.work()


def test_a_skill_is_saved_after_approval_and_read_as_data(office):
    save_skill(office)
    save_skill(office, steps="Count hooves.")
    assert shown(office, "do the zebra report").count("skill zebra-report") == 1
    assert "hooves" in result_of(office, "load_skill", by=office.bob, name="zebra-report")
    assert "zebra" not in office.model.asked[-1].instructions


def test_a_skill_keeps_to_its_audience(office):
    save_skill(office, office.dm)
    assert "no such skill" in result_of(office, "load_skill", name="zebra-report")
    assert "stripes" in result_of(office, "load_skill", office.dm, name="zebra-report")


@pytest.mark.parametrize("seed", range(3))
def test_nothing_reaches_the_model_outside_its_audience(office, seed):
    chance, slack, people = random.Random(seed), office.slack, [office.ann, office.bob]
    rooms = [slack.add_channel("a", kind) for kind in ("public", "public", "private", "group_dm")]
    rooms.append(slack.add_channel("b", is_shared=True))
    dms = {person: slack.add_channel(person.name, "dm") for person in people}
    told, threads = {}, {}

    def is_public(room):
        return room.kind == "public" and not room.is_shared

    def may_hear(said_in, room):
        if said_in.id == room.id:
            return said_in.is_shared or not room.is_shared
        still_public = {each.id for each in rooms if is_public(each)}
        return is_public(said_in) and said_in.id in still_public and not room.is_shared

    for number, room in enumerate([*rooms, *dms.values()]):
        author = next((p for p in people if dms[p] == room), chance.choice(people))
        tell(office, f"zebra code{number}", room, author)
        told[f"code{number}"] = room
    for step in range(16):
        if step in (6, 11):
            at, is_shared = chance.randrange(3), chance.random() < 0.3
            rooms[at] = slack.convert(rooms[at], "private", is_shared=is_shared)
        person = chance.choice(people)
        room = chance.choice([*rooms, dms[person]])
        name, arguments = chance.choice([("recall", {"query": "zebra"}), ("recall_about_me", {})])
        office.model.script = use(name, arguments)
        threads[room.id] = office.ask(
            "what about the zebra?", threads.get(room.id, room), by=person
        )
        heard = set(re.findall(r"code\d", json.dumps(office.model.asked[-1].messages)))
        allowed = {code for code, said_in in told.items() if may_hear(said_in, room)}
        assert heard <= allowed
        assert heard == allowed or name != "recall"
