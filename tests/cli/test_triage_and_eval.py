"""`lucy triage` and `lucy eval`, and the files of cases that they read."""

import json
import subprocess
import sys

import pytest

from lucy.cli.cases import read_examples
from lucy.cli.main import command
from lucy.config import NAMES
from lucy.pipeline.examples import Example
from world.model import UTILITY, Fault, in_turn

UNCLEAR = {"text": "the Henderson thing, same as ever", "expect": {"needs": [["store", "task"]]}}


@pytest.fixture
def cases(tmp_path):
    def write(*rows):
        """As Notepad saves it."""
        path = tmp_path / "cases.jsonl"
        path.write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig"))
        return path

    return write


@pytest.fixture
def model(office, monkeypatch):
    for name in NAMES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", office.model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "any-word")
    monkeypatch.setenv("LUCY_MODEL", UTILITY)
    return office.model


@pytest.mark.parametrize(
    ("text", "is_running", "gate"),
    [
        ("<@U123> hi", False, "fast"),
        ("hi <@U0LUCY>", False, "fast"),
        ("<@U0LUCY> ping <@U123>", False, "agent"),
        ("ping <@U123>", False, "agent"),
        ("help :fire:", False, "agent"),
        ("hi 🚨", False, "agent"),
        ("ping: good morning team", False, "agent"),
        ("stop <@U9|lucy>", True, "cancel"),
        ("any update?", True, "status"),
        ("stop", False, "agent"),
    ],
)
def test_triage_prints_the_gate(cases, capsys, text, is_running, gate):
    assert command(["triage", str(cases({"text": text, "task_running": is_running}))]) == 0
    assert json.loads(capsys.readouterr().out)["gate"] == gate


def test_triage_reads_a_pipe_and_loads_no_sdk():
    script = (
        "import sys; from lucy.cli.main import command; command(['triage']);"
        "assert not {'boto3', 'openai', 'pydantic'} & set(sys.modules)"
    )
    out = subprocess.check_output([sys.executable, "-c", script], input=b'{"text": "hi"}\n')
    assert json.loads(out).keys() >= {"gate", "intent", "tier", "needs", "confidence", "unsure"}


def test_explain_gives_reasons(capsys):
    command(["triage", "--explain", "write a python script"])
    assert "code: asks for code" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["hi"], '"text"'),
        ({"text": "hi", "thread_depth": "2"}, "whole number"),
        ({"text": "hi", "task_running": "no"}, "true or false"),
        ({"text": "hi", "expect": {"intent": "cod"}}, '"cod" is not'),
        ({"text": "hi", "expect": {"needs": [[]]}}, "empty"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(cases, capsys, row, cause):
    assert command(["triage", str(cases({"text": "hi"}, row))]) == 1
    error = capsys.readouterr().err
    assert "cases.jsonl, line 3" in error
    assert cause in error


def test_examples_take_the_first_acceptable_value_and_never_the_gate(cases):
    path = cases(
        {"text": "a", "expect": {"intent": ["code", "data"], "needs": [["task"], ["store"]]}},
        {"text": "b", "expect": {"gate": "fast"}},
    )
    assert read_examples(path) == [Example("a", "code", ("task",))]


def test_eval_scores_without_and_with_examples(cases, capsys):
    path = str(cases(UNCLEAR))
    command(["eval", path])
    assert capsys.readouterr().out == "needs: 0 of 1 (0.0%)\nunsure: 1 of 1 (100.0%)\n"
    command(["eval", path, "--examples", path])
    assert capsys.readouterr().out == "needs: 1 of 1 (100.0%)\nunsure: 0 of 1 (0.0%)\n"


def test_eval_asks_the_model_only_when_unsure(cases, capsys, model):
    model.utility = in_turn('{"needs": ["store", "task"]}')
    command(["eval", str(cases(UNCLEAR, {"text": "hi", "expect": {"gate": "fast"}})), "--model"])
    assert "needs: 1 of 1" in capsys.readouterr().out
    assert len(model.asked_utility) == 1


def test_eval_stops_when_the_key_is_refused(cases, capsys, model):
    model.utility = in_turn(Fault(401))
    assert command(["eval", str(cases(UNCLEAR)), "--model"]) == 1
    assert "no_access" in capsys.readouterr().err
