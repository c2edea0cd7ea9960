"""Logs and metrics. Neither may hold a message's text or a secret."""

import json
import logging
import os
import traceback
from collections.abc import Iterator
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

logger = Logger()

LOGGABLE = "Loggable"
"""Where an AWS error's response holds its message without what that quotes."""
MOST_CAUSES = 8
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
    """Log where an error arose, and from what. Messages are left out: they may quote people."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    caused_by = [type(each).__name__ for each in _causes(error)] or None
    logger.error(
        what, error=type(error).__name__, caused_by=caused_by, trace=trace, extra=facts_of(error)
    )


def facts_of(error: BaseException) -> dict[str, object]:
    """An error's code. If AWS is behind it, however it was wrapped, AWS's own code and words."""
    for each in (error, *_causes(error)):
        if isinstance(answer := getattr(each, "response", None), dict) and "Error" in answer:
            code, operation = answer["Error"].get("Code"), getattr(each, "operation_name", None)
            return {"code": code, "operation": operation, "cause": answer.get(LOGGABLE)}
    return {"code": getattr(error, "code", None)}


def _causes(error: BaseException) -> Iterator[BaseException]:
    for _ in range(MOST_CAUSES):
        if (cause := error.__cause__ or error.__context__) is None:
            return
        yield (error := cause)


def _without_a_librarys_words(*fields: Any, **more: Any) -> logging.LogRecord:
    """A library quotes what it could not parse, so only where it complained is kept."""
    record = logging.LogRecord(*fields, **more)
    if record.name != logger.name:
        kind = record.exc_info and record.exc_info[0]
        where = {"library": record.name, "location": f"{record.funcName}:{record.lineno}"}
        record.msg = json.dumps(where | {"error": kind.__name__ if kind else None})
        record.args = record.exc_info = record.stack_info = None
    return record


if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:  # Not in a command, whose output is no log.
    logging.setLogRecordFactory(_without_a_librarys_words)
    logging.captureWarnings(True)
