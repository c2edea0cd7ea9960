"""Skills that are files: how they are read, matched and loaded."""

import pytest

from lucy.pipeline.prompt import library
from lucy.pipeline.skills import Skill, detect_relevant_skills, read_library
from world.model import use

SKILL = (
    "---\nname: refunds\ndescription: Handle a refund request.\n---\n\nCheck the date.\nBe kind.\n"
)


def write_skill(root, content, name="refunds"):
    (root / name).mkdir()
    (root / name / "SKILL.md").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )


@pytest.fixture
def knowing(office, tmp_path):
    write_skill(tmp_path, SKILL)
    write_skill(tmp_path, "We make anvils.", "company")
    (tmp_path / "refunds/limits.md").write_text("Thirty days.")
    office.configure(LUCY_ALLOW_GUESTS="true")
    office.services.library = read_library(tmp_path)


def test_a_matching_skill_and_the_knowledge_load_once(office, knowing):
    root = office.ask("handle this refund")
    office.ask("and this refund too", root)
    system = office.model.asked[-1].instructions
    assert "- refunds: Handle a refund request." in system
    assert (system.count("Check the date."), system.count("We make anvils.")) == (1, 1)


def test_a_guest_gets_no_knowledge_even_in_a_members_thread(office, knowing):
    root = office.ask("handle this refund")
    office.ask("what about my refund?", root, by=office.slack.add_person("Val", is_guest=True))
    office.ask("handle this refund", office.slack.add_channel("partners", is_shared=True))
    for asked in office.model.asked[1:]:
        assert "anvils" not in asked.text()
        assert "Check the date" not in asked.text()


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({"name": "refunds"}, "Check the date."),
        ({"name": "refunds", "file": "limits.md"}, "Thirty days."),
        ({"name": "refunds", "file": "../company/SKILL.md"}, "no such file"),
        ({"name": "other"}, "There are: refunds"),
    ],
)
def test_a_tool_loads_any_other_skill(office, knowing, arguments, result):
    office.model.script = use("load_skill", arguments)
    office.ask()
    assert result in office.model.asked[-1].results[0]


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("can you summarise this thread?", ["thread-summary"]),
        ("draft an update on the outage for customers", ["incident-update"]),
        ("write the release notes for v2", ["release-notes"]),
        ("update my ticket", []),
        ("this thread is great", []),
    ],
)
def test_the_shipped_skills_match_what_they_are_for(message, names):
    assert not library().faults
    assert [s.name for s in detect_relevant_skills(message, library().skills.values())] == names


def test_at_most_three_skills_load_within_8000_characters():
    sizes = [5_000, 4_000, 1_000, 1_000, 100]
    skills = [Skill("refund", f"way {n}", "x" * size) for n, size in enumerate(sizes)]
    assert [len(s.body) for s in detect_relevant_skills("refund", skills)] == [5_000, 1_000, 1_000]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SKILL.replace("\n", "\r\n"),
        "\n" + SKILL.replace("---\n", "--- \n"),
        SKILL.replace("Handle a refund", ">\n  Handle a\n  refund"),
    ],
)
def test_a_skill_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    write_skill(tmp_path, saved)
    expected = Skill("refunds", "Handle a refund request.", "Check the date.\nBe kind.")
    assert read_library(tmp_path).skills == {"refunds": expected}


def test_with_no_front_matter_the_first_sentence_describes_it(tmp_path):
    write_skill(tmp_path, "# Refunds\n\nHow we refund.\n")
    assert read_library(tmp_path).skills["refunds"].description == "How we refund."


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (SKILL.encode("utf-16"), "not UTF-8"),
        (SKILL.replace("Handle a", "Use when: a"), "bad YAML on line 3"),
        ("---\nname: x\n\nBody", "no closing"),
        ("---\njust words\n---\nBody", "key: value"),
        ("---\nname: x\n---\n", "characters of instructions"),
    ],
)
def test_a_faulty_skill_is_named_with_its_cause_and_spares_the_others(tmp_path, saved, cause):
    write_skill(tmp_path, saved)
    write_skill(tmp_path, SKILL, "other")
    found = read_library(tmp_path)
    assert list(found.skills) == ["other"]
    assert found.faults[0].startswith("skills/refunds/SKILL.md")
    assert cause in found.faults[0]
