"""Creates the resources of `template.yaml` on moto, and says how each function is wired.

moto's CloudFormation would take seconds to import and skips the functions and the table's TTL,
so each resource is created through its own service.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import boto3

from lucy.conversation import Json
from lucy.local import template

STACK_NAME = "lucy"
_SECONDS = {"minute": 60, "hour": 3600, "day": 86_400}


@dataclass(frozen=True)
class Route:
    method: str
    path: str

    def parameters_in(self, method: str, path: str) -> dict[str, str] | None:
        """None for another route's request. `{name}` takes one segment, and `{name+}` the rest."""
        pattern = "/".join(map(_segment_pattern, self.path.split("/")))
        found = re.fullmatch(pattern, path) if self.method in (method, "ANY") else None
        return found.groupdict() if found else None


@dataclass(frozen=True)
class QueueSource:
    url: str
    arn: str
    batch_size: int


@dataclass(frozen=True)
class Function:
    name: str
    timeout: int
    memory: int
    environment: dict[str, str]
    routes: tuple[Route, ...]
    queues: tuple[QueueSource, ...]
    schedules: tuple[int, ...]
    """The seconds between runs, for each schedule."""


def create(
    session: boto3.Session, settings: Mapping[str, str], **parameters: str
) -> dict[str, Function]:
    """Create the resources, store the settings as parameters, and return the functions by name.

    The session must lead to moto.
    """
    deployment = _Deployment(session, parameters)
    for name, properties in deployment.declared("AWS::DynamoDB::Table"):
        deployment.create_table(name, properties)
    # A dead-letter queue has to exist before the queue that names it.
    queues = sorted(deployment.declared("AWS::SQS::Queue"), key=lambda q: "RedrivePolicy" in q[1])
    for name, properties in queues:
        deployment.create_queue(name, properties)
    store(session, settings)
    for name, _ in deployment.declared("AWS::KMS::Key"):
        deployment.create_key(name)
    for name, _ in deployment.declared("AWS::S3::Bucket"):
        deployment.create_bucket(name)
    for name, properties in deployment.declared("AWS::Scheduler::ScheduleGroup"):
        deployment.create_schedule_group(name, properties)
    declared = deployment.declared("AWS::Serverless::Function")
    # The sandbox has no workers: the local AWS server runs it under bubblewrap.
    functions = [deployment.function(each) for name, each in declared if name != "SandboxFunction"]
    return {function.name: function for function in functions}


def store(session: boto3.Session, settings: Mapping[str, str]) -> None:
    """Put settings where the functions look for them."""
    output = template.read()["Outputs"]["ParameterPath"]["Value"]
    path = template.resolve(output, {"AWS::StackName": STACK_NAME})
    ssm = session.client("ssm")
    for name, value in settings.items():
        ssm.put_parameter(Name=f"{path}/{name}", Value=value, Type="SecureString")


class _Deployment:
    def __init__(self, session: boto3.Session, parameters: Mapping[str, str]) -> None:
        self._session = session
        self._template = template.read()
        self._references: Json = {
            "AWS::StackName": STACK_NAME,
            "AWS::Region": session.region_name,
            "AWS::URLSuffix": "invalid",
        }
        for name, parameter in self._template["Parameters"].items():
            self._references[name] = parameters.get(name, parameter.get("Default"))
        self._references |= self._resolve(self._template["Conditions"])
        self._references |= {name: name for name, _ in self.declared("AWS::Serverless::HttpApi")}
        for name, _ in self.declared("AWS::IAM::Role"):
            self._references[f"{name}.Arn"] = f"arn:aws:iam::123456789012:role/{name}"
        for name, _ in self.declared("AWS::Serverless::Function"):
            self._references[name] = f"{STACK_NAME}-{name}"
        self._queue_urls: dict[str, str] = {}

    def declared(self, kind: str) -> list[tuple[str, Json]]:
        resources = self._template["Resources"].items()
        return [
            (name, each["Properties"])
            for name, each in resources
            if each["Type"] == kind and self._references.get(each.get("Condition"), True)
        ]

    def create_table(self, name: str, declared: Json) -> None:
        properties = self._resolve(declared)
        del properties["PointInTimeRecoverySpecification"]
        expiry = properties.pop("TimeToLiveSpecification")
        table = self._references[name] = f"{STACK_NAME}-{name}"
        dynamodb = self._session.client("dynamodb")
        dynamodb.create_table(TableName=table, **properties)
        dynamodb.update_time_to_live(TableName=table, TimeToLiveSpecification=expiry)

    def create_queue(self, name: str, declared: Json) -> None:
        properties = self._resolve(declared)
        queue_name = properties.pop("QueueName")
        attributes = {key: json.dumps(value) for key, value in properties.items()}
        sqs = self._session.client("sqs")
        url = sqs.create_queue(QueueName=queue_name, Attributes=attributes)["QueueUrl"]
        found = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])
        arn = found["Attributes"]["QueueArn"]
        self._references |= {name: url, f"{name}.Arn": arn}
        self._queue_urls[arn] = url

    def create_key(self, name: str) -> None:
        key = self._session.client("kms").create_key()
        self._references[f"{name}.Arn"] = key["KeyMetadata"]["Arn"]

    def create_bucket(self, name: str) -> None:
        bucket = self._references[name] = f"{STACK_NAME}-{name.lower()}"
        self._session.client("s3").create_bucket(Bucket=bucket)

    def create_schedule_group(self, name: str, declared: Json) -> None:
        group = self._references[name] = self._resolve(declared["Name"])
        self._session.client("scheduler").create_schedule_group(Name=group)

    def function(self, own: Json) -> Function:
        shared = self._template["Globals"]["Function"]
        properties = shared | own
        variables = self._resolve(_variables(shared) | _variables(own))
        return Function(
            name=own["CodeUri"].rpartition("/")[2],
            timeout=properties["Timeout"],
            memory=self._resolve(properties["MemorySize"]),
            environment={name: str(value) for name, value in variables.items()},
            routes=tuple(Route(each["Method"], each["Path"]) for each in _events(own, "HttpApi")),
            queues=tuple(
                QueueSource(self._queue_urls[each["Queue"]], each["Queue"], each["BatchSize"])
                for each in self._resolve(_events(own, "SQS"))
            ),
            schedules=tuple(_period(each["Schedule"]) for each in _events(own, "Schedule")),
        )

    def _resolve(self, value: Any) -> Any:
        return template.resolve(value, self._references)


def _segment_pattern(segment: str) -> str:
    if variable := re.fullmatch(r"\{(\w+)(\+?)\}", segment):
        return f"(?P<{variable[1]}>{'.+' if variable[2] else '[^/]+'})"
    return re.escape(segment)


def _variables(properties: Json) -> Json:
    return dict(properties.get("Environment", {}).get("Variables", {}))


def _events(properties: Json, kind: str) -> list[Json]:
    events = properties.get("Events", {}).values()
    return [event["Properties"] for event in events if event["Type"] == kind]


def _period(expression: str) -> int:
    rate = re.fullmatch(r"rate\((\d+) (minute|hour|day)s?\)", expression)
    if rate is None:
        raise ValueError(f"The local stack runs only rate() schedules, not {expression}")
    return int(rate[1]) * _SECONDS[rate[2]]
