import io
import json
import re
from pathlib import Path

import pytest

from lucy.local.slack import LUCY, TEAM
from lucy.telemetry import logger
from world.model import use
from world.tracker import create

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("text", ["hello", "list the tickets"])
@pytest.mark.parametrize(("team", "status"), [(TEAM, 403), ("", 200)], ids=["set", "learned"])
def test_an_event_from_another_workspace_is_refused(office, team, status, text):
    office.configure(SLACK_TEAM_ID=team)
    message = office.slack.write(office.ann, office.channel, f"{LUCY.mention} {text}")
    event = json.dumps(office.slack.events(message)[0]).replace(TEAM, "T0OTHER")
    assert office.deliver(event) == status
    office.work()
    assert not office.model.asked + office.replies(message) + office.whispers()


def test_one_correlation_id_runs_from_triage_to_delivery_and_no_words_do(
    office, tracker, monkeypatch, capsys
):
    office.model.script = use(*create("Falconry"), "Falconry it is.")
    first = office.ask()
    written = io.StringIO()
    monkeypatch.setattr(logger.registered_handler, "stream", written)
    request = office.ask("file the Falconry ticket", first)
    lines = list(map(json.loads, written.getvalue().splitlines()))
    assert [line["message"] for line in lines] == ["Queued", "Queued", "Working", "Delivered"]
    assert "Falconry" not in str(lines) + capsys.readouterr().out
    permalink = f"{request['channel']}/p{request['ts'].replace('.', '')}"
    assert {line["correlation_id"] for line in lines} == {permalink}


def test_she_emits_the_metrics_that_the_dashboard_and_alarms_read(office, capsys):
    office.ask()
    emitted = {}
    for line in capsys.readouterr().out.splitlines():
        emitted |= json.loads(line) if "_aws" in line else {}
    assert (emitted["InputTokens"], emitted["Dollars"], emitted["Tasks"]) == ([1000], [0.001], [1])
    source = "".join(path.read_text() for path in ROOT.glob("layers/**/*.py"))
    watched = re.findall(
        r'"Lucy", "(\w+)"|Lucy\s+MetricName: (\w+)', (ROOT / "template.yaml").read_text()
    )
    assert len(watched) > 10
    for name in map("".join, watched):
        assert name in emitted or f'count("{name}")' in source


def test_she_can_be_renamed(office):
    office.configure(LUCY_NAME="Ada")
    office.ask()
    assert office.model.asked[0].text("system").startswith("You are Ada,")
    assert "Lucy" not in office.model.asked[0].text()
