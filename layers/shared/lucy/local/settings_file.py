"""The settings file of the local stack. The environment wins over it."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from lucy import config
from lucy.config import ConfigError
from lucy.config.provider import as_api, as_silence
from lucy.config.values import as_switch, as_token, as_url

_CREDENTIAL = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)$")
_FIELDS = {each.metadata["name"]: each for each in fields(config.Settings) if each.metadata}
_READERS: dict[str, Callable[[str], Any]] = {
    **{name: as_token for name in config.NAMES if name.startswith("LUCY_MODEL")},
    **{name: each.metadata["read"] for name, each in _FIELDS.items()},
    "LUCY_SPACES": as_switch,
    "LUCY_MODEL_API": as_api,
    "LUCY_SILENCE_SECONDS": as_silence,
    "OPENAI_BASE_URL": as_url,
}
NAMES = tuple(
    name
    for name in sorted({*config.NAMES, "LUCY_SPACES"})
    if not _CREDENTIAL.search(name) and name not in config.FROM_THE_STACK
)
_HEADING = """\
# Settings for `lucy chat` and `lucy dev`. Lucy wrote this file once and will not change it.
# To set one, remove its "# ". A variable of the same name in the environment wins.
# Keys, tokens and secrets are refused here: they come only from the environment.
# The values shown are the defaults, and docs/configuration.md explains each.
"""


def beneath(environ: Mapping[str, str]) -> dict[str, str]:
    """The environment, with the file's settings wherever it has none. Writes the file if new."""
    folder = Path(environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").expanduser()
    path = folder / "lucy" / "config.toml"
    with suppress(OSError):  # It is there already, or cannot be written and is not needed.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template())
    return read(path) | {name: value for name, value in environ.items() if value.strip()}


def template() -> str:
    lines, last_group = [_HEADING.rstrip()], ""
    for name in NAMES:
        if (group := name.partition("_")[0]) != last_group:
            lines.append("")
        unset = False if name == "LUCY_SPACES" else ""
        default = _FIELDS[name].default if name in _FIELDS else unset
        shown = default if isinstance(default, str | int | float) else ""
        lines.append(f"# {name} = {json.dumps(shown)}")
        last_group = group
    return "\n".join(lines) + "\n"


def read(path: Path) -> dict[str, str]:
    text, values = _text(path), {}
    try:
        parsed = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        found = re.search(r"line (\d+)", place)
        line = found[1] if found else len(text.splitlines())
        raise ConfigError(f'{path}, line {line}: {cause}. Write NAME = "value".') from None
    for name, value in parsed.items():
        try:
            if given := _setting(name, value, path.parent):
                values[name] = given
        except ValueError as error:
            found = re.search(rf"^[ \t\[\"']*{re.escape(name)}(?![\w-])", text, re.MULTILINE)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise ConfigError(f"{path}, line {line}: {name} {error}.") from None
    return values


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        with suppress(OSError):
            path.stat()
            raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
        return ""


def _setting(name: str, value: object, folder: Path) -> str:
    """The value as the environment would spell it."""
    if _CREDENTIAL.search(name.upper()):
        raise ValueError("is a credential. Remove it, and set it in the environment")
    if isinstance(value, dict):
        raise ValueError("is a table, and this file has none")
    if name not in NAMES:
        meant = get_close_matches(name.upper(), NAMES, 1)
        raise ValueError("is not a setting" + (f". The nearest is {meant[0]}" if meant else ""))
    parts = value if isinstance(value, list) else [value]
    text = ",".join(str(p).lower() if isinstance(p, bool) else str(p) for p in parts).strip()
    if not text:
        return ""
    if name == "LUCY_MCP_CONFIG":
        if text.startswith("{"):  # Its headers may hold a credential.
            raise ValueError("must be the path of a file")
        return str(folder / Path(text).expanduser())
    text = unicodedata.normalize("NFC", text)  # An accent may be saved apart from its letter.
    read_as = _READERS.get(name, str)(text)
    return str(read_as).lower() if name == "LUCY_SPACES" else text
