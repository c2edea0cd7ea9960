"""Logs and metrics. Neither may hold a message's text or a secret."""

import traceback

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import MetricUnit, single_metric

logger = Logger(service="lucy")


def count(metric: str) -> None:
    with single_metric(metric, MetricUnit.Count, 1, namespace="Lucy"):
        pass


def log_failure(what: str, error: BaseException) -> None:
    """Log where an error arose. Its message is left out, since it may quote what was said."""
    aws_error = getattr(error, "response", None)
    code = aws_error.get("Error", {}).get("Code") if isinstance(aws_error, dict) else None
    logger.error(
        what,
        error=type(error).__name__,
        code=code or getattr(error, "code", None),
        trace="".join(traceback.format_tb(error.__traceback__)),
    )
