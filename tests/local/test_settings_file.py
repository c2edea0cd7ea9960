"""The local stack's settings file."""

import re

import pytest

from lucy import config
from lucy.local import settings_file


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lucy").mkdir()
    return tmp_path / "lucy" / "config.toml"


def settings(path, **environ):
    return config.collect(
        settings_file.beneath({"XDG_CONFIG_HOME": str(path.parents[1])} | environ)
    )


def test_it_is_written_once_and_the_environment_wins(path):
    assert settings(path) == {}
    assert '# LUCY_NAME = "Lucy"' in path.read_text()
    own = (
        b'\xef\xbb\xbfLUCY_NAME = "Ada"\r\nLUCY_WEB = false\r\nLUCY_ALLOW_GUESTS = ["C1", "C2"]\r\n'
    )
    path.write_bytes(own)

    found = settings(path, LUCY_NAME="Bo", LUCY_WEB="")

    assert found == {"LUCY_NAME": "Bo", "LUCY_WEB": "false", "LUCY_ALLOW_GUESTS": "C1,C2"}
    assert path.read_bytes() == own


def test_uncommenting_every_line_changes_nothing(path):
    path.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", settings_file.template()))
    keys = {"SLACK_SIGNING_SECRET": "a", "SLACK_BOT_TOKEN": "b", "OPENROUTER_API_KEY": "c"}

    assert settings(path)["LUCY_SPACES"] == "false"
    assert config.load(settings(path, **keys)) == config.load(keys)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'OPENROUTER_API_KEY = "hunter2"', "OPENROUTER_API_KEY is a credential"),
        (b'slack_bot_token = "hunter2"', "slack_bot_token is a credential"),
        (b"LUCY_MCP_CONFIG = '{\"hunter2\": 1}'", "must be the path of a file"),
        (b"LUCY_NAME = hunter2", "Invalid value"),
        (b'LUCY_NAME = "hunter2', "Unterminated string"),
        (b'LUCY_NAME = "Ren\xe9e"', "not UTF-8"),
        (b"LUCY_LEASE_SECONDS = 0", "must be a whole number"),
        (b"LUCY_LEASE_SECOND = 5", "The nearest is LUCY_LEASE_SECONDS"),
        (b"[lucy]", "is a table"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause_but_no_value(path, line, cause):
    path.write_bytes(b"# A comment.\n\n" + line)

    with pytest.raises(config.ConfigError, match=cause) as raised:
        settings(path)

    assert str(raised.value).startswith(f"{path}, line 3: ")
    assert "hunter2" not in str(raised.value)


def test_a_config_directory_that_cannot_be_made_does_not_stop_her(tmp_path):
    (tmp_path / "file").touch()
    assert settings(tmp_path / "file" / "lucy" / "config.toml", LUCY_NAME="Bo") == {
        "LUCY_NAME": "Bo"
    }


def test_an_accent_saved_apart_from_its_letter_is_joined_to_it(path):
    path.write_text('LUCY_NAME = "Rene\u0301e"', encoding="utf-8")
    assert settings(path) == {"LUCY_NAME": "Ren\u00e9e"}
