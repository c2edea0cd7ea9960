"""The six-hour schedule to the refresh."""

from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from lucy.budget import Budget
from lucy.config import Settings
from lucy.flows.refresh import refresh
from lucy.handlers import wiring
from lucy.llm import Models
from lucy.slack.client import Slack
from lucy.slack.people import Directory
from lucy.store.workspace import Objects


@wiring.FromSettings
def _connect(settings: Settings) -> tuple[Budget, Directory]:
    models = Models(settings.provider, wiring.CLOCK, settings.secrets, wiring.aws)
    slack = Slack(settings.bot_token, settings.slack_url, wiring.CLOCK, patience=20)
    return Budget(settings, wiring.table(), models), Directory(slack)


def handler(_event: object, context: LambdaContext) -> None:
    budget, people = _connect()
    objects = Objects(partial(wiring.aws, "s3"), budget.settings.workspace_bucket)
    refresh(budget, people, wiring.queue(), objects, wiring.deadline(context) - 5)
