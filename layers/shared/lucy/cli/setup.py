"""`lucy setup`: from a checkout to a live workspace, and any change of settings afterwards."""

import argparse
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError, NoRegionError

from lucy import config
from lucy.cli.deploying import account, answers, slack_app
from lucy.cli.deploying.account import CREDENTIALS_ADVICE, Account
from lucy.cli.deploying.sam import Sam
from lucy.config import ConfigError, Settings
from lucy.local.errors import StackError


def configure(parser: argparse.ArgumentParser) -> None:
    account.add_options(parser)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--yes", action="store_true", help="ask nothing: secrets come from the environment")
    add("--no-deploy", action="store_true", help="only store settings")
    add("--name", help="what she is called, in Slack and by herself")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="store or replace a setting; NAME alone reads the environment or asks, "
        "and is the only form for a secret",
    )
    add("--unset", action="append", default=[], metavar="NAME", help="remove a setting")
    add("--mcp-config", type=Path, metavar="FILE", help="store MCP servers and their variables")
    add("--sandbox", action=switch, help="whether she has a shell; at first she has")
    add("--spaces", action=switch, help="whether she may publish pages; at first she may not")
    add("--alarm-email", type=_address, metavar="ADDRESS", help='where alarms go; "" for nowhere')


def run(arguments: argparse.Namespace) -> int:
    wanted = answers.chosen(arguments)
    if arguments.no_deploy and _template_parameters(arguments):
        raise ConfigError("--sandbox, --spaces and --alarm-email need a deploy.")
    sam = None if arguments.no_deploy else Sam.find()
    try:
        _set_up(_sign_in(arguments), arguments, wanted, sam)
    except (BotoCoreError, ClientError) as error:
        raise StackError(f"AWS failed. {error}") from None
    return 0


def _sign_in(arguments: argparse.Namespace) -> Account:
    try:
        aws = Account(arguments.stack, arguments.region)
        print(f"Setting up the stack {aws.stack_name} in {aws.identity()}, {aws.region}.")
    except NoRegionError:
        raise StackError("No AWS region is set. Add --region, or run `aws configure`.") from None
    except (BotoCoreError, ClientError) as error:
        why = str(error).rstrip(".")
        raise StackError(f"Cannot sign in to AWS. {why}. {CREDENTIALS_ADVICE}") from None
    return aws


def _set_up(
    aws: Account, arguments: argparse.Namespace, wanted: Mapping[str, str | None], sam: Sam | None
) -> None:
    asks = not arguments.yes and sys.stdin.isatty()
    if sam and not (asks or arguments.yes):
        raise ConfigError("There is no terminal to confirm the deploy on. Add --yes.")
    stored = aws.settings()
    if set(arguments.unset) - {*stored, *config.NAMES}:
        raise ConfigError("--unset names something that is neither a setting nor stored.")
    kept = {name: value for name, value in stored.items() if name not in arguments.unset}
    name = wanted.get("LUCY_NAME") or kept.get("LUCY_NAME") or Settings.name
    if "SLACK_BOT_TOKEN" not in stored:
        print("\nCreate the Slack app with this link, then choose Install to Workspace:")
        print(f"{slack_app.creation_link(name)}\n")

    values = answers.gather(kept, wanted, asks)
    settings = config.load(values)
    values["SLACK_TEAM_ID"] = _workspace(settings)
    changes = aws.store(stored, values)
    print(*changes or ["Keeping the stored settings. --set NAME replaces one."], sep="\n")

    if sam:
        print("\nBuilding and deploying. This takes several minutes.")
        secrets = [each for each in (*values, *config.NAMES) if answers.is_secret(each)]
        parameters = _template_parameters(arguments)
        sam.deploy(aws.stack_name, aws.region, parameters, asks=asks, withheld=secrets)
    stack = aws.stack()
    if stack is None or not stack.is_working:
        state = f"is {stack.status}" if stack else "is not deployed"
        if sam:  # SAM also succeeds when its change set is declined.
            raise StackError(f"The stack {state}. Run setup again and accept the change set.")
        print(f"The stack {state}. Run setup without --no-deploy to finish.")
    elif sam or values.get("LUCY_NAME") != stored.get("LUCY_NAME"):
        _hand_over(settings.name, stack.outputs["RequestUrl"])
    elif changes:
        print("She will use the new settings within five minutes.")


def _workspace(settings: Settings) -> str:
    team = slack_app.installation(settings).team
    if settings.team not in ("", team):
        raise ConfigError(
            f"SLACK_BOT_TOKEN belongs to the workspace {team}, and this stack to {settings.team}. "
            "To move her, add --unset SLACK_TEAM_ID."
        )
    return team


def _hand_over(name: str, url: str) -> None:
    print(f"\nOpen the app at {slack_app.APPS}, and replace its App Manifest with this:\n")
    print(json.dumps(slack_app.manifest(name, url), indent=2, ensure_ascii=False))
    print("\nSave it. Verify the URL and reinstall the app if Slack asks you to.")
    print(f"Then send {name} a DM. If she does not answer, run `lucy doctor` or `make doctor`.")


def _template_parameters(arguments: argparse.Namespace) -> dict[str, str]:
    switches = {"Sandbox": arguments.sandbox, "Spaces": arguments.spaces}
    given = {name: str(is_on).lower() for name, is_on in switches.items() if is_on is not None}
    return given if arguments.alarm_email is None else given | {"AlarmEmail": arguments.alarm_email}


def _address(text: str) -> str:
    if text and not re.fullmatch(r'[^\s@"]+@[^\s@"]+\.\w+', text):
        raise argparse.ArgumentTypeError("not an email address")
    return text
