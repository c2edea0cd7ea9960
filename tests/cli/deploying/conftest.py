from contextlib import ExitStack
from pathlib import Path

import pytest

from lucy import config
from operating import Operator
from world.model import use


@pytest.fixture
def operator(office, aws, capsys, tmp_path, monkeypatch):
    """In the checkout, with the office's secrets exported and only the fake `sam` to be found."""
    with ExitStack() as closing:
        operator = Operator(office, aws, capsys, tmp_path, closing)
        for name in (*config.NAMES, "UV", "AWS_PROFILE"):
            monkeypatch.delenv(name, raising=False)
        for name, value in operator.values.items():
            monkeypatch.setenv(name, value)
        office.model.script = office.model.utility = use("list_todos", {})
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.chdir(Path(__file__).parents[3])
        yield operator
