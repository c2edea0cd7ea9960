import json
from typing import get_args

import pytest

from lucy.access import Access
from lucy.pipeline.intents import Intent
from lucy.pipeline.prompt import build_system_prompt, prompt_file
from lucy.pipeline.router import _ROUTES, ModelChoice
from lucy.pipeline.skills import Library


@pytest.mark.parametrize("intent", get_args(Intent))
def test_the_system_prompt_is_small(office, tracker, intent):
    choice = ModelChoice(intent, "model", *_ROUTES[intent], "")
    prompt = build_system_prompt(choice, "", office.settings, Library(), Access("workspace"), {})
    size = len("\n\n".join([*prompt.prefix.values(), *prompt.modules.values()]))
    assert size <= 3_500


def test_there_is_one_prefix_whoever_asks_wherever_and_whenever(office, tracker):
    tracker.join(office, people=[office.ann.id])
    shared = office.slack.add_channel("partners", is_shared=True)
    for by, place in [(office.ann, office.dm), (office.bob, None), (office.ann, shared)]:
        for text in ("thanks, you're the best", "write release notes", "fix this python script"):
            office.clock.time += 4000
            office.ask(text, place, by=by)
    assert len({json.dumps(asked.messages[0]) for asked in office.model.asked}) == 1


def test_a_module_is_appended_once_when_it_is_first_needed(office):
    root = office.ask("thanks, you're the best")
    for text in ("fix this python script", "now fix that python function"):
        office.ask(text, root)
    chat, *work = office.model.asked
    assert work[0].messages[: len(chat.messages)] == chat.messages
    counts = [each.instructions.count(prompt_file("modules/coding")) for each in (chat, *work)]
    assert counts == [0, 1, 1]


def test_a_block_appears_only_for_what_is_configured(office, tracker_server):
    office.ask()
    assert "Connected" not in office.model.asked[0].text()
    tracker_server.join(office)
    office.ask()
    assert "Connected" in office.model.asked[-1].text()


def test_the_prefix_is_marked_for_a_model_that_needs_the_mark(office):
    office.configure(LUCY_MODEL="claude-sonnet")
    office.ask()
    [block] = office.model.asked[0].messages[0]["content"]
    assert block["cache_control"] == {"type": "ephemeral"}
