"""The real model from its hub, through the real handlers. The cases are model-labelled."""

import json
import random
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import pytest

from lucy.access import Audience
from lucy.pipeline.recall import POSTINGS, Fact
from lucy.store import facts
from world.life import call

pytestmark = pytest.mark.demo
CASES = Path(__file__).with_name("cases")


@pytest.fixture
def library(library, lucy):
    started = lucy("knowledge", "start", "--model", "sentence-transformers/all-mpnet-base-v2")
    assert started.status == 0, started.err
    return library


def result_of(office, tool, query):
    call(office, tool, query=query)
    return office.model.asked[-1].results[-1]


def save_at_once(office, texts):
    """What saving each would store. One by one, that would take moto a quarter of an hour."""
    said_in, index = Audience("workspace", office.channel.id, office.bob.id), defaultdict(list)
    for age, text in enumerate(texts):
        fact = Fact(text, said_in, "Bob", int(office.clock.now()) - 3600 * age)
        office.table.put(facts.FACTS.key(said_in.user, fact.id), asdict(fact))
        facts.list_for_meaning(office.table, fact)
        for key in facts.index_keys(fact):
            index[key].append(fact.posting)
    for key, postings in index.items():
        office.table.put(key, {"postings": set(postings[:POSTINGS])})
    office.written.clear()


def test_a_page_and_a_note_are_found_in_other_words_and_a_gap_is_marked(office, library):
    pages = {"a.md": "# Travel\n\nWe refund baggage fees.", "b.md": "# Food\n\nLunch is free."}
    library.sync("handbook", pages)
    call(office, "remember", arguments={"text": "our billing contact is Mirela"})

    found = result_of(office, "search_knowledge", "can I expense a second checked suitcase?")
    assert found.index("baggage") < found.index("Lunch")
    assert result_of(office, "search_knowledge", "dental plan").startswith("No good match")
    assert "Mirela" in result_of(office, "recall", "who handles invoices?")


def test_recall_finds_four_in_five_of_the_notes_asked_for_in_other_words(office, library):
    notes = (CASES / "notes.txt").read_text().splitlines()
    random.Random(1).shuffle(notes)
    save_at_once(office, notes)
    cases = list(map(json.loads, (CASES / "notes_held_out.jsonl").read_text().splitlines()))

    found = sum(each["note"] in result_of(office, "recall", each["query"]) for each in cases)

    print(f"Found {found} of {len(cases)}, among {len(notes):,} notes.")
    assert (len(notes), len(cases)) == (1_000, 50)
    assert found >= 40
