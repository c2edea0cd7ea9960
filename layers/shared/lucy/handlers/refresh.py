"""The six-hour schedule to the refresh."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from lucy.agent.budget import Budget
from lucy.config import Settings
from lucy.flows.refresh import refresh
from lucy.handlers import wiring
from lucy.llm import Model


@wiring.from_settings
def _budget(settings: Settings) -> Budget:
    return Budget(settings, wiring.table(), Model(settings.provider, wiring.CLOCK))


def handler(_event: object, context: LambdaContext) -> None:
    refresh(_budget(), wiring.deadline(context) - 5)
