"""Logs and metrics. Neither may hold a message's text or a secret."""

import traceback

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

logger = Logger()

_UNITS = {"ReplySeconds": MetricUnit.Seconds, "Dollars": MetricUnit.NoUnit}


def correlate(channel: str = "", ts: str = "") -> None:
    """Tag the lines that follow with a request, spelled as in its permalink."""
    logger.set_correlation_id(f"{channel}/p{ts.replace('.', '')}" if channel else None)


def count(metric: str) -> None:
    measure(**{metric: 1})


def measure(**values: float) -> None:
    metrics = EphemeralMetrics(namespace="Lucy", service=logger.service)
    for name, value in values.items():
        metrics.add_metric(name, _UNITS.get(name, MetricUnit.Count), value)
    metrics.flush_metrics()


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
