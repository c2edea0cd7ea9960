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

_BEDROCK_FIRST_USE = (
    "\nBedrock asks for a form before an account's first use of Claude: open a Claude model in its "
    "console. Then run `lucy doctor`, whose first call subscribes the account. Her default models "
    "may run in any AWS region; docs/models.md says how to keep them to one geography."
)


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
    add("--bedrock", action=switch, help="whether her models are Bedrock's, which need no key")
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
    kept = answers.kept(stored, arguments)
    name = wanted.get("LUCY_NAME") or kept.get("LUCY_NAME") or Settings.name
    if "SLACK_BOT_TOKEN" not in stored:
        print("\nCreate the Slack app with this link, then choose Install to Workspace:")
        print(f"{slack_app.creation_link(name)}\n")

    values = answers.gather(kept, wanted, asks)
    settings = config.load(values)
    values["SLACK_TEAM_ID"] = _workspace(settings)
    uses_bedrock, before = settings.provider.api == "bedrock", aws.stack()
    had_bedrock = bool(before and before.may_use_bedrock)
    parameters = _template_parameters(arguments)
    if uses_bedrock != had_bedrock:
        parameters["Bedrock"] = str(uses_bedrock).lower()
    # A running stack must have the permission before it reads the setting that needs it.
    deploys_first = uses_bedrock and not had_bedrock and bool(before and before.is_working)
    if deploys_first:
        if sam:
            _deploy(aws, sam, parameters, values, asks=asks)
        if not ((now := aws.stack()) and now.may_use_bedrock):
            raise StackError("Bedrock needs a deploy that grants its permission. Nothing changed.")
    changes = aws.store(stored, values)
    print(*changes or ["Keeping the stored settings. --set NAME replaces one."], sep="\n")
    if sam and not deploys_first:
        _deploy(aws, sam, parameters, values, asks=asks)
    if uses_bedrock and not had_bedrock:
        print(_BEDROCK_FIRST_USE)
    _report(aws, settings, stored, changes, has_deployed=sam is not None)


def _deploy(
    aws: Account, sam: Sam, parameters: Mapping[str, str], values: Mapping[str, str], *, asks: bool
) -> None:
    print("\nBuilding and deploying. This takes several minutes.")
    secrets = [each for each in (*values, *config.NAMES) if answers.is_secret(each)]
    sam.deploy(aws.stack_name, aws.region, parameters, asks=asks, withheld=secrets)


def _report(
    aws: Account,
    settings: Settings,
    stored: Mapping[str, str],
    changes: list[str],
    *,
    has_deployed: bool,
) -> None:
    stack = aws.stack()
    if stack is None or not stack.is_working:
        state = f"is {stack.status}" if stack else "is not deployed"
        if has_deployed:  # SAM also succeeds when its change set is declined.
            raise StackError(f"The stack {state}. Run setup again and accept the change set.")
        print(f"The stack {state}. Run setup without --no-deploy to finish.")
    elif has_deployed or settings.name != stored.get("LUCY_NAME", Settings.name):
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
