"""Reading one setting. The text of a reader's `ValueError` is written to follow its name."""

import ipaddress
import math
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

EVERYWHERE = "*"
_CHANNEL = r"[CGD][A-Z0-9]+"


class ConfigError(Exception):
    """A setting is missing, invalid or in conflict. The message names it and never its value."""

    @property
    def code(self) -> str:
        """The text for a log: the whole message, since it holds no value."""
        return str(self)


def as_token(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("must be plain ASCII with no spaces")
    return text


def as_url(text: str) -> str:
    """A URL that is safe to send a key to: https, or http on a local or private address."""
    try:
        url = urlsplit(text)
        host, _ = url.hostname or "", url.port
        is_safe = (url.scheme == "https" and host) or (url.scheme == "http" and _is_nearby(host))
    except ValueError:
        is_safe = False
    if not is_safe:
        raise ValueError("must be an https:// URL, or http:// on a local or private address")
    return text


def _is_nearby(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_private


def as_number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            whole = "whole " if kind is int else ""
            raise ValueError(f"must be a {whole}number from {least} to {most}")
        return value

    return read


as_dollars = as_number(float, 0, 1_000_000)


def as_places(text: str) -> frozenset[str]:
    if text.lower() in ("true", "false"):
        return frozenset({EVERYWHERE} if text.lower() == "true" else ())
    return _listed(text, _CHANNEL, "true, false or a list of channel ids such as C0123ABCD")


def as_channels(text: str) -> frozenset[str]:
    return _listed(text, _CHANNEL, "a list of channel ids such as C0123ABCD")


def as_tools(text: str) -> frozenset[str]:
    return _listed(text, r"\S+__\S+", "a list of names such as tracker__add_comment")


def _listed(text: str, shape: str, wanted: str) -> frozenset[str]:
    names = frozenset(text.replace(",", " ").split())
    if not all(re.fullmatch(shape, name) for name in names):
        raise ValueError(f"must be {wanted}")
    return names


def as_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w .'-]{0,34}", text):
        raise ValueError("must be at most 35 letters, digits and spaces")
    return text


def as_switch(text: str) -> bool:
    if text.lower() not in ("true", "false", "on", "off", "1", "0", "yes", "no"):
        raise ValueError("must be true or false")
    return text.lower() in ("true", "on", "1", "yes")


def as_people(text: str) -> frozenset[str]:
    return _listed(text, r"[UW][A-Z0-9]+", "a list of Slack user ids such as U0123ABCD")


def as_people_or_groups(text: str) -> frozenset[str]:
    wanted = "a list of the ids of people or user groups, such as U0123ABCD or S0123ABCD"
    return _listed(text, r"[UWS][A-Z0-9]+", wanted)


def as_pilot(text: str) -> frozenset[str]:
    wanted = "a list of the ids of people, user groups or channels, such as U0123ABCD or C0123ABCD"
    return _listed(text, r"[UWSCG][A-Z0-9]+", wanted)


def read_setting(values: Mapping[str, str], name: str, read: Callable[[str], Any]) -> Any:
    try:
        return read(values[name])
    except ValueError as error:
        raise ConfigError(f"{name} {error}.") from None


def require(values: Mapping[str, str], name: str, why: str = "") -> None:
    if name not in values:
        raise ConfigError(f"{name} is not set{why}.")
