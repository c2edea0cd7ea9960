"""Fits a sample in events/ to a deployed stack, for `sam local invoke`.

No sample can be sent as it is: its signature is stale, its ids are made up, and its receipt
handle is no queue's. This writes event.json and env.json, and prints the function to invoke.
"""

import argparse
import json
import re
import time
import uuid
from pathlib import Path
from string import Template

import boto3
from aws_lambda_powertools.utilities.parameters import SSMProvider
from slack_sdk import WebClient
from slack_sdk.signature import SignatureVerifier

from lucy import config
from lucy.conversation import Json

EVENTS = Path(__file__).parents[1] / "events"
MADE_UP = {
    "T04KQ7M2X9A": "team",
    "U09B3P5LZRD": "lucy",
    "U04L2HV6J1C": "user",
    "C05D8TYR3KF": "channel",
    "D09B3P7GHSB": "channel",
    "1793610000.204519": "ts",
}


def main() -> None:
    arguments = parse_arguments()
    outputs = stack_outputs(arguments.stack)
    parameters = SSMProvider().get_multiple(outputs["ParameterPath"], decrypt=True)
    settings = config.load({name: str(value) for name, value in parameters.items()})
    sample = (EVENTS / f"{arguments.sample}.json").read_text()
    event = json.loads(with_real_ids(sample, arguments.message, settings))
    queue = spare_queue(arguments.stack)
    if "x-slack-signature" in event.get("headers", ()):
        event["headers"] |= signature(event["body"], settings.signing_secret)
    for record in event.get("Records", []):
        record["receiptHandle"] = live_receipt(queue, record["body"])
    names = outputs | {"SpareQueue": queue, "Stack": arguments.stack}
    environment = Template((EVENTS / "env.json").read_text()).substitute(names)
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "event.json").write_text(json.dumps(event))
    (arguments.output / "env.json").write_text(environment)
    print(f"{Path(arguments.sample).parent.name.title()}Function")


def parse_arguments() -> argparse.Namespace:
    samples = sorted(f"{path.parent.name}/{path.stem}" for path in EVENTS.glob("*/*.json"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", choices=samples)
    parser.add_argument("output", type=Path, help="the folder to write to")
    parser.add_argument("--stack", default="lucy")
    parser.add_argument("--message", default="", help="a link to the Slack message to play it as")
    return parser.parse_args()


def with_real_ids(sample: str, link: str, settings: config.Settings) -> str:
    if not any(made_up in sample for made_up in MADE_UP):
        return sample
    found = re.search(r"/archives/(\w+)/p(\d+)(\d{6})$", link)
    if found is None:
        raise SystemExit("This sample needs MESSAGE, a link to a top-level message in Slack.")
    channel, ts = found[1], f"{found[2]}.{found[3]}"
    slack = WebClient(settings.bot_token, settings.slack_url)
    lucy = slack.auth_test()
    user = slack.conversations_replies(channel=channel, ts=ts, limit=1)["messages"][0]["user"]
    real = {"team": lucy["team_id"], "lucy": lucy["user_id"], "user": user}
    real |= {"channel": channel, "ts": ts}
    for made_up, name in MADE_UP.items():
        sample = sample.replace(made_up, real[name])
    return sample


def signature(body: str, secret: str) -> Json:
    now = str(int(time.time()))
    signed = SignatureVerifier(secret).generate_signature(timestamp=now, body=body)
    return {"x-slack-request-timestamp": now, "x-slack-signature": signed}


def stack_outputs(stack: str) -> dict[str, str]:
    [described] = boto3.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    return {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}


def spare_queue(stack: str) -> str:
    """A queue that nothing reads, so that the deployed agent leaves the work to the local one."""
    created = boto3.client("sqs").create_queue(
        QueueName=f"{stack}-invoke.fifo",
        Attributes={"FifoQueue": "true", "MessageRetentionPeriod": "3600"},
    )
    return created["QueueUrl"]


def live_receipt(queue: str, body: str) -> str:
    """The agent only changes the visibility of its message, so any message's receipt serves."""
    sqs, unique = boto3.client("sqs"), uuid.uuid4().hex
    sqs.send_message(
        QueueUrl=queue, MessageBody=body, MessageGroupId=unique, MessageDeduplicationId=unique
    )
    received = sqs.receive_message(QueueUrl=queue, VisibilityTimeout=900, WaitTimeSeconds=20)
    return received["Messages"][0]["ReceiptHandle"]


if __name__ == "__main__":
    main()
