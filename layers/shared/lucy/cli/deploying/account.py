"""One stack in the operator's AWS account, and the parameters that hold its settings."""

import argparse
import re
from collections.abc import Mapping
from dataclasses import dataclass

import boto3
from botocore.exceptions import ClientError

from lucy.config import ConfigError

STANDARD_BYTES = 4_096
ADVANCED_BYTES = 8_192
CREDENTIALS_ADVICE = "Run `aws configure` or `aws sso login`, or set AWS_PROFILE."
_WORKING = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "IMPORT_COMPLETE")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stack", default="lucy", type=_stack_name, help="default: lucy")
    parser.add_argument("--region", help="the stack's region, if not your profile's")


def _stack_name(text: str) -> str:
    # These limits are those of the schedule group and the parameters' path, which use the name.
    if not re.fullmatch(r"(?!aws|ssm)[a-z][a-z0-9-]{0,59}", text, re.IGNORECASE):
        raise argparse.ArgumentTypeError(
            "use up to 60 letters, digits and hyphens, starting with a letter but not aws or ssm"
        )
    return text


@dataclass(frozen=True)
class Stack:
    status: str
    outputs: Mapping[str, str]
    may_use_bedrock: bool = False

    @property
    def is_working(self) -> bool:
        return self.status in _WORKING and "RequestUrl" in self.outputs


class Account:
    def __init__(self, stack: str, region: str | None) -> None:
        self.stack_name, self.session = stack, boto3.Session(region_name=region)
        self._ssm = self.session.client("ssm")
        self.region = self.session.region_name

    def identity(self) -> str:
        return f"account {self.session.client('sts').get_caller_identity()['Account']}"

    def stack(self) -> Stack | None:
        try:
            found = self.session.client("cloudformation").describe_stacks(StackName=self.stack_name)
        except ClientError as error:
            if "does not exist" in str(error):  # CloudFormation has no code for it.
                return None
            raise
        [stack] = found["Stacks"]
        outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", [])}
        given = {p["ParameterKey"]: p["ParameterValue"] for p in stack.get("Parameters", [])}
        return Stack(stack["StackStatus"], outputs, given.get("Bedrock") == "true")

    def settings(self) -> dict[str, str]:
        pages = self._ssm.get_paginator("get_parameters_by_path").paginate(
            Path=f"/{self.stack_name}", WithDecryption=True
        )
        found = (each for page in pages for each in page["Parameters"])
        return {each["Name"].rpartition("/")[2]: each["Value"] for each in found}

    def store(self, before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
        """Store the settings that changed, remove those that went, and return a line on each."""
        changed = {name: value for name, value in after.items() if before.get(name) != value}
        for name, value in changed.items():
            if (size := len(value.encode())) > ADVANCED_BYTES:
                raise ConfigError(
                    f"{name} is {size:,} bytes and a parameter holds {ADVANCED_BYTES:,}. "
                    "Move long URLs and headers into ${VARIABLES}."
                )
        lines = []
        # The functions may read at any moment, so the servers come after their variables.
        for name in sorted(changed, key=lambda name: (name == "LUCY_MCP_CONFIG", name)):
            # The standard tier would be refused for a parameter that has once been advanced.
            self._ssm.put_parameter(
                Name=f"/{self.stack_name}/{name}",
                Value=changed[name],
                Type="SecureString",
                Tier="Intelligent-Tiering",
                Overwrite=True,
            )
            is_large = len(changed[name].encode()) > STANDARD_BYTES
            tier = " as an advanced parameter ($0.05 a month)" if is_large else ""
            lines.append(f"Stored {name}{tier}.")
        for name in sorted(before.keys() - after.keys(), key=lambda n: n != "LUCY_MCP_CONFIG"):
            self._ssm.delete_parameter(Name=f"/{self.stack_name}/{name}")
            lines.append(f"Removed {name}.")
        return lines
