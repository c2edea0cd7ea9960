from contextlib import ExitStack
from pathlib import Path
from shutil import which

import pytest

from lucy import config
from lucy.cli.deploying import account
from operating import Operator
from world.model import UTILITY, use


@pytest.fixture
def operator(office, aws, capsys, tmp_path, monkeypatch):
    """In the checkout, with the office's secrets exported and no `sam` but the fake one."""
    with ExitStack() as closing:
        operator = Operator(office, aws, capsys, tmp_path, closing)
        for name in (*config.NAMES, "UV", "AWS_PROFILE", "SLACK_CONFIG_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        for name, value in operator.values.items():
            monkeypatch.setenv(name, value)
        for service in ("CLOUDFORMATION", "LAMBDA"):
            monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", operator.cloud_url)
        monkeypatch.setattr(account, "CLOCK", operator)
        office.model.script = office.model.utility = use("list_todos", {})
        if bwrap := which("bwrap"):
            (tmp_path / "bwrap").symlink_to(bwrap)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.chdir(Path(__file__).parents[3])
        yield operator


@pytest.fixture
def deployed(operator):
    operator.store(**operator.values, LUCY_MODEL_UTILITY=UTILITY)
    operator.deploy()
    return operator
