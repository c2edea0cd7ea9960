"""The real clients that every function shares, built once per container."""

import os
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

import boto3
from aws_lambda_powertools.utilities.parameters import SSMProvider
from aws_lambda_powertools.utilities.typing import LambdaContext
from botocore.config import Config

from lucy import config
from lucy.clock import Clock
from lucy.store.queue import Queue
from lucy.store.table import Table

T = TypeVar("T")

CLOCK = Clock()
_MAKING_A_CLIENT = threading.Lock()
SETTINGS_SECONDS = 300
"""How soon a changed setting or a rotated secret takes effect."""


@cache
def aws(service: Any) -> Any:
    with _MAKING_A_CLIENT:  # Tools ask from threads, and boto3's session is not safe to share.
        return boto3.client(service, config=client_config(service))


def client_config(service: str) -> Config:
    if service == "lambda":  # The sandbox is silent while it works, and a retry would start over.
        from lucy.clients.sandbox import ANSWER_SECONDS  # Triage must not pay for pydantic.

        return Config(
            connect_timeout=5,
            read_timeout=ANSWER_SECONDS,
            tcp_keepalive=True,
            retries={"total_max_attempts": 1},
        )
    if service == "bedrock-runtime":
        from lucy.llm.bedrock import CONFIG

        return CONFIG
    # The others answer in milliseconds. The defaults would wait a minute on a dead socket.
    # AWS checks each request itself, so checking it here as well only costs time.
    return Config(
        connect_timeout=2, read_timeout=5, retries={"mode": "standard"}, parameter_validation=False
    )


def table() -> Table:
    return Table(aws("dynamodb"), os.environ["LUCY_TABLE"], CLOCK)


def queue(variable: str = "LUCY_QUEUE_URL") -> Queue:
    return Queue(aws("sqs"), os.environ[variable])


def deadline(context: LambdaContext) -> float:
    return CLOCK.now() + context.get_remaining_time_in_millis() / 1000


def from_settings(build: Callable[[config.Settings], T]) -> Callable[[], T]:
    """Keep what `build` makes, caches and connections included, until a parameter changes."""
    built: dict[str, Any] = {}

    @wraps(build)
    def current() -> T:
        path = os.environ["LUCY_PARAMETER_PATH"]
        values: Any = _parameters().get_multiple(path, decrypt=True, max_age=SETTINGS_SECONDS)
        deployed = {name: os.environ.get(name, "") for name in config.FROM_THE_STACK}
        if built.get("from") != values:
            built.update({"value": build(config.load(values | deployed)), "from": values})
        value: T = built["value"]
        return value

    return current


@cache
def _parameters() -> SSMProvider:
    return SSMProvider(boto3_client=aws("ssm"))
