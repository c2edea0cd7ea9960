"""`lucy doctor`: checks a deployment, and says how to mend what fails."""

import argparse
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError, NoRegionError

from lucy.cli import place
from lucy.cli.deploying import account_checks, checks, model_check
from lucy.cli.deploying.account import CREDENTIALS_ADVICE, Account, Stack
from lucy.cli.deploying.checks import Unwell
from lucy.cli.deploying.journey import Journey
from lucy.cli.deploying.slack_app import APPS, CONFIG_TOKEN, events
from lucy.config import Settings
from lucy.telemetry import logger


class Report:
    def __init__(self) -> None:
        self.failures = self.skips = 0

    def passed(self, subject: str, finding: str) -> None:
        print(f"ok    {subject}: {finding}", flush=True)

    def skipped(self, subject: str, why: str) -> None:
        self.skips += 1
        print(f"skip  {subject}: {why}", flush=True)

    @contextmanager
    def trying(
        self, subject: str, aws_remedy: str = "Check that your AWS role may make that call."
    ) -> Iterator[None]:
        """Reports a failure and carries on, so that one run shows all that is wrong."""
        try:
            yield
        except Unwell as error:
            self._failed(subject, error.finding, error.remedy)
        except NoRegionError:
            self._failed(subject, "No region is set.", "Add --region, or run `aws configure`.")
        except (BotoCoreError, ClientError) as error:
            self._failed(subject, str(error), aws_remedy)

    def check(self, subject: str, check: Callable[[], str]) -> bool:
        with self.trying(subject):
            self.passed(subject, check())
            return True
        return False

    def _failed(self, subject: str, finding: str, remedy: str) -> None:
        self.failures += 1
        print(f"FAIL  {subject}: {finding}\n      {remedy}", flush=True)


def configure(parser: argparse.ArgumentParser) -> None:
    place.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    report, level = Report(), logger.log_level
    logger.setLevel(logging.CRITICAL)  # The clients' JSON logs would land among the findings.
    try:
        _examine(report, arguments)
    finally:
        logger.setLevel(level)
    well = "All that was checked is well." if report.skips else "All is well."
    print(f"\nFailed: {report.failures}." if report.failures else f"\n{well}")
    if report.failures and place.chosen(arguments) != place.remembered():
        print("Give each `lucy` command above the same --stack and --region as this one.")
    return 1 if report.failures else 0


def _examine(report: Report, arguments: argparse.Namespace) -> None:
    with report.trying("AWS", CREDENTIALS_ADVICE):
        aws = Account(place.chosen(arguments))
        report.passed("AWS", f"Signed in to {aws.identity()}, {aws.region}.")
    if report.failures:
        report.skipped("The rest", "It needs AWS.")
        return
    stack = settings = None
    with report.trying(subject := f"Stack {aws.stack_name}"):
        stack = aws.stack()
        report.passed(subject, checks.stack(aws, stack))
    with report.trying("Settings"):
        settings = checks.settings(aws.settings())
        report.passed("Settings", "The secrets are there and every setting is valid.")
    if settings:
        _examine_services(report, settings, aws)
        _examine_servers(report, settings, stack)
        if stack and settings.provider.api == "bedrock":
            report.check("Bedrock", partial(checks.bedrock, stack))
    else:
        report.skipped("Slack, models, MCP servers and a message", "They need the settings.")
    report.check("Skills", checks.skills)
    if stack is None or not stack.is_working:
        report.skipped("The limits, a message and dead letters", "They need the stack.")
        return
    _examine_limits(report, aws, stack)
    if stack.has_search:
        report.check("Search", partial(checks.search, aws, stack))
    if settings:
        _examine_slack_app(report, settings, stack)
        _follow_a_message(report, settings, aws, stack)
    report.check("Dead-letter queue", partial(checks.dead_letter_queue, aws, stack))
    report.check("Kept dead letters", partial(checks.kept_dead_letters, aws, stack))


def _examine_services(report: Report, settings: Settings, aws: Account) -> None:
    provider = settings.provider
    report.check("Slack", partial(checks.slack, settings))
    try_model = partial(model_check.try_model, settings, model_check.first_step(settings))
    names = [*provider.models.values(), *provider.fallbacks.values()]
    for name in dict.fromkeys(names):  # Each model once, in order.
        report.check(f"Model {name}", partial(try_model, name, aws.session))


def _examine_servers(report: Report, settings: Settings, stack: Stack | None) -> None:
    accounts_url = stack.sign_in_url.removesuffix("/slack") if stack else ""
    for server in settings.servers:
        check = partial(account_checks.server, accounts_url) if server.oauth else checks.server
        report.check(f"MCP server {server.name}", partial(check, server))
    if any(server.oauth for server in settings.servers):
        report.check("Sign in with Slack", partial(account_checks.slack_client, settings))
        if stack and stack.is_working:
            report.check("Accounts", partial(account_checks.stack, stack))


def _examine_limits(report: Report, aws: Account, stack: Stack) -> None:
    with report.trying("Limits"):
        if (concurrency := aws.concurrency()) is None:
            report.skipped("Limits", "Your role may not call lambda:GetAccountSettings.")
        else:
            report.passed("Limits", checks.room(stack, concurrency))


def _examine_slack_app(report: Report, settings: Settings, stack: Stack) -> None:
    if token := os.environ.get(CONFIG_TOKEN, "").strip():
        report.check("Slack app", partial(checks.slack_app_settings, settings, stack, token))
    else:
        report.skipped(
            "Slack app",
            f"It needs the events {', '.join(sorted(events()))}.\n      To have those and its URLs "
            f"checked, put an app configuration token from {APPS} in {CONFIG_TOKEN}.",
        )


def _follow_a_message(report: Report, settings: Settings, aws: Account, stack: Stack) -> None:
    journey = Journey(aws, stack, settings)
    way: dict[str, Callable[[], str]] = {
        "Request URL": partial(checks.request_url, aws, stack, settings),
        "Triage": journey.triage,
        "Queue": journey.queue,
        "Agent": journey.agent,
    }
    if not all(report.check(subject, step) for subject, step in way.items()):
        report.skipped("The rest of the message's way", "It did not get so far.")
        return
    report.check("Agent to Slack", partial(journey.beyond, "slack"))
    report.check("Agent to the model", partial(journey.beyond, "model"))
    report.check("Agent to the sandbox", partial(journey.beyond, "sandbox"))
