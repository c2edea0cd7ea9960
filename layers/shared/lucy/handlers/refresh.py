"""The six-hour schedule to the refresh."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from lucy.config import Settings
from lucy.flows.refresh import refresh_pools
from lucy.handlers import wiring
from lucy.llm import Model


@wiring.from_settings
def _connect(settings: Settings) -> tuple[Settings, Model]:
    return settings, Model(settings.provider, wiring.CLOCK)


def handler(_event: object, context: LambdaContext) -> None:
    settings, model = _connect()
    refresh_pools(settings, wiring.table(), model, wiring.deadline(context) - 5)
