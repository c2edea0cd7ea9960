"""Cutting a document into passages."""

import random
import re
import time

import pytest

from lucy.documents.searching.passages import (
    HEADER_CHARACTERS,
    PASSAGE_CHARACTERS,
    WINDOW_CHARACTERS,
    Passage,
    cut_up,
)


def texts(markdown):
    return [each.text for each in cut_up(markdown)[1]]


def random_page(seed):
    """Blocks of every kind. No two words are the same, and each looks like `w17é`."""
    chance, numbers = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(f"w{next(numbers)}é" for _ in range(chance.randint(1, most)))

    def lines(form, most):
        return "\n".join(form.format(words(9), words(most)) for _ in range(chance.randint(1, 30)))

    kinds = (
        lambda: words(500),
        lambda: f"{'#' * chance.randint(1, 6)} {words(chance.choice((4, 60)))}",
        lambda: f"{words(4)}\n{chance.choice('=-') * 3}",
        lambda: f"[{words(3)}](https://example.com/a_(b)) and [{words(2)}]({words(1)} {words(3)})",
        lambda: f"```\n{lines('# {} [a]({})', 1)}\n```",
        lambda: lines("- {}\n  - {}", 20),
        lambda: lines("> {}\n{}", 20),
        lambda: lines("| {} | {} |", chance.choice((5, 300))),
        lambda: lines("<p>{}</p> {}.", 20),
        lambda: "---",
    )
    blocks = (chance.choice(kinds)() + "\n" * chance.randint(1, 3) for _ in range(15))
    return "".join(blocks)


@pytest.mark.parametrize("title", ["", "Given"])
def test_no_word_is_lost_changed_or_made_up_and_every_piece_fits(title):
    for seed in range(60):
        page = random_page(seed)
        named, passages = cut_up(page, title)
        kept = " ".join(f"{each.trail(named)} {each.text}" for each in passages)
        assert set(re.findall(r"w\d+é?", kept)) == set(re.findall(r"w\d+é", page)), seed
        for each in passages:
            assert len(each.text) <= PASSAGE_CHARACTERS + HEADER_CHARACTERS + 1, seed
            windows = [w.removeprefix(f"{each.trail(named)}\n") for w in each.windows(named)]
            assert max(map(len, windows)) <= WINDOW_CHARACTERS, seed
            assert " ".join(windows).split() == each.text.split(), seed


def test_prose_keeps_its_order_and_is_cut_between_sentences():
    prose = " ".join(f"Rule {n} holds for all." for n in range(300))
    assert " ".join(texts(prose)) == prose
    assert all(each.endswith("all.") for each in texts(prose))


@pytest.mark.parametrize("text", ["育児休業は十二週間です。" * 300, "x" * 5_000])
def test_text_without_spaces_is_cut_too(text):
    assert "".join(texts(text)) == text
    assert max(map(len, texts(text))) <= PASSAGE_CHARACTERS


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_passage_knows_the_headings_above_it(newline):
    page = "# Leave\nAll.\n## Parents\n### Pay\nFull.\n## Sick\n```\n# no heading\n```\n## Ask Ann"
    assert cut_up(page.replace("\n", newline)) == (
        "Leave",
        [
            Passage((), "All."),
            Passage(("Parents", "Pay"), "Full."),
            Passage(("Sick",), "```\n# no heading\n```"),
            Passage(("Ask Ann",), "Ask Ann"),
        ],
    )


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Paid leave\n---",
        '--- \n# A comment\ntags:\n- a\n\ntitle: "Paid leave"\nLast seen: 2024\n... ',
        "---\ntitle:\n  Paid\n  leave\nb: c\n---",
        "---\ntitle: >-\n  Paid leave\n---",
        "+++\ntitle = 'Paid leave'\n[params]\na = 1\n+++",
    ],
)
def test_front_matter_gives_the_title_and_is_not_searched(front):
    assert cut_up(f"{front}\nTwelve weeks.") == ("Paid leave", [Passage((), "Twelve weeks.")])


def test_prose_between_two_rules_is_not_taken_for_front_matter():
    assert "Ask Ann first." in texts("---\nNote: this is new\n\nAsk Ann first.\n\n---\nMore.")[0]


def test_the_first_of_several_lesser_headings_is_no_title():
    assert cut_up("## Scope\nAll.\n## Pay\nFull.")[0] == ""
    assert cut_up("## Leave\nAll.\n### Pay\nFull.")[0] == "Leave"


def test_the_opening_heading_stays_when_the_page_is_known_by_another_title():
    assert cut_up("# Leave\nAll.", "Wiki") == ("Wiki", [Passage(("Leave",), "All.")])


def test_addresses_are_kept_apart_with_the_passage_that_has_their_label():
    first = '[form](<https://a.example/x> "Form") [near](../b.md) <!-- draft -->'
    last = '<a class="b" href="https://b.example/?a=1&amp;b=2">desk</a>'
    one, two = cut_up(f"{first}\n\n{'word ' * 237}\n\n{last}")[1]
    assert (one.text[:9], one.links) == ("form near", (("form", "https://a.example/x"),))
    assert (two.text, two.links) == ("desk", (("desk", "https://b.example/?a=1&b=2"),))
    assert "draft" not in one.text


@pytest.mark.parametrize(
    "text", ["`[a](b)`", "table[row](3)", "- Run:\n  ```\n  [a](b) <!-- c -->\n  ```"]
)
def test_code_is_left_as_it_is(text):
    assert texts(text) == [text]


def test_a_picture_within_the_text_and_an_icon_make_no_passages():
    picture = f"![Floor plan](data:image/png;base64,{'iVBO' * 5_000}=)"
    assert cut_up(f"💡\n# Office\n{picture}") == ("Office", [Passage((), "Floor plan")])


@pytest.mark.parametrize("form", ["| {} | {} |", "{} | {}"])
def test_a_tables_header_leads_each_of_its_passages_and_nothing_after_it(form):
    header = form.format("City", "Rate")
    rows = [form.format(f"Town {n}", n if n % 9 else "").rstrip() for n in range(400)]
    rows[200] = form.format("Oslo", "dear " * 600)
    first, *others, last = texts("\n".join(["Rates:", header, *rows, "", "word " * 239]))
    assert first.startswith(f"Rates:\n{header}\n")
    assert len(others) > 5
    assert all(each.startswith(f"{header}\n") and each.count(header) == 1 for each in others)
    assert last.startswith("word")


def test_a_long_header_is_repeated_in_part_and_no_row_takes_its_place():
    header = " | ".join(f"Column {n:<9}" for n in range(50))
    for each in texts("\n".join([header, *(f"Town {n} | {n}" for n in range(400))]))[1:]:
        assert re.fullmatch(r"Column 0 \| .* Column 2\d \|", each.split("\n")[0])


@pytest.mark.parametrize(
    "unit",
    [
        "> ```\nb\n",
        "|a" * 100 + "\n" + "|-" * 100 + "\n" + "b\n" * 300 + "\n",
        "[a]((",
        "<!--",
        '<a href="x" ',
        "data:",
        "a: b\n",
        " ",
    ],
    ids=lambda unit: repr(unit[:12]),
)
def test_awkward_markdown_takes_no_longer_than_its_length_calls_for(unit):
    started = time.thread_time()
    cut_up("---\n" + unit * (40_000 // len(unit)))
    assert time.thread_time() - started < 3  # A tenth of a second is usual, and a fault takes 20.
