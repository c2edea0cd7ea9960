"""The stack that an operator's command acts on: one on AWS, or the local one."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from lucy.clock import Clock
from lucy.local import home
from lucy.local.errors import StackError
from lucy.local.isolation import REGION
from lucy.store.table import Table


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stack", help="a stack on AWS; without it, the local one")
    parser.add_argument("--region", help="that stack's region, if not your profile's")


@contextmanager
def table(arguments: argparse.Namespace) -> Iterator[Table]:
    try:
        yield _deployed(arguments.stack, arguments.region) if arguments.stack else _local()
    except (BotoCoreError, ClientError) as error:
        raise StackError(f"Cannot use the {arguments.stack or 'local'} stack. {error}") from error


def _deployed(stack: str, region: str | None) -> Table:
    session = boto3.Session(region_name=region)
    [found] = session.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", [])}
    if "TableName" not in outputs:
        raise StackError(f"The stack {stack} is not a finished deployment of Lucy.")
    return Table(session.client("dynamodb"), outputs["TableName"], Clock())


def _local() -> Table:
    address = home.running()
    if address is None:
        raise StackError("No local stack is running. Start `lucy dev`, or name one with --stack.")
    session = boto3.Session(address.access_key, "local", region_name=REGION)
    direct = Config(proxies={}, retries={"total_max_attempts": 1})
    client = session.client("dynamodb", endpoint_url=address.aws_url, config=direct)
    return Table(client, address.table, Clock())
