"""Telling an outage, which is waited out, from a fault of her own, which no wait would mend."""

from aws_lambda_powertools.utilities.parameters import GetParameterError
from botocore import exceptions as aws

from lucy.slack.client import Throttled, Unsure


def is_outage(error: BaseException | None) -> bool:
    """Whether Slack or AWS is down, or too busy to take a call."""
    if isinstance(error, GetParameterError):
        return is_outage(error.__context__)
    if isinstance(error, aws.ClientError):
        about = error.response.get("ResponseMetadata", {})
        # The SDK makes all of its attempts only for an error that may pass, such as throttling.
        return about.get("HTTPStatusCode", 0) >= 500 or "MaxAttemptsReached" in about
    return isinstance(error, Unsure | Throttled | aws.ConnectionError | aws.HTTPClientError)
