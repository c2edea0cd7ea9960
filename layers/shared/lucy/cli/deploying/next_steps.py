"""Setup's last words: what is left for the operator to do."""

import json
from collections.abc import Sequence
from contextlib import suppress

from botocore.exceptions import ClientError

from lucy.cli.deploying import limits, slack_app
from lucy.cli.deploying.account import Account, Stack
from lucy.cli.deploying.slack_app import Installation


def after_a_deploy(aws: Account, before: Stack | None, name: str, app: Installation) -> None:
    """`before` is the stack that was running until now, if one was."""
    stack = aws.stack()
    assert stack
    if before and before.updated == stack.updated:
        print("\nThe stack is as it was: nothing had changed, or the change set was declined.")
    _hand_over(name, stack)
    notes = _new_in_slack(before, app) if before else _tables_left(aws, stack)
    if before and stack.sign_in_url not in ("", before.sign_in_url):
        notes.append("Nobody can connect an account until you save the manifest's redirect URL.")
    if stack.has_search and not (before and before.has_search):
        notes.append(
            f"Give her documents with `lucy knowledge sync FOLDER --stack {aws.stack_name}`. To "
            f"find only notes by meaning, run `lucy knowledge start --stack {aws.stack_name}`."
        )
    for note in (*notes, *limits.advice(limits.Size.of(stack.parameters), aws.concurrency())):
        print(f"\n{note}")


def after_storing(aws: Account, new_name: str, changes: list[str]) -> None:
    stack = aws.stack()
    if stack is None or not stack.is_working:
        state = stack.status if stack else "not deployed"
        print(f"The stack is {state}. Run setup without --no-deploy to finish.")
    elif new_name:
        _hand_over(new_name, stack)
    elif changes:
        print("She will use the new settings within five minutes.")


def on_accounts(stack: Stack | None, servers: Sequence[str]) -> None:
    """Say so if the stack does not suit `servers`, which are those with `oauth`."""
    if stack and stack.is_working and servers and not stack.sign_in_url:
        print(f"\nNobody can connect to {', '.join(servers)} until you run setup with a deploy.")
    elif stack and stack.sign_in_url and not servers:
        print(
            "\nNo server has `oauth` now. The accounts' key is kept, at a dollar a month. "
            "`lucy setup --no-accounts` deletes it, and so every connection."
        )


def _hand_over(name: str, stack: Stack) -> None:
    manifest = slack_app.manifest(name, stack.outputs["RequestUrl"], stack.sign_in_url)
    print(f"\nOpen the app at {slack_app.APPS}, and replace its App Manifest with this:\n")
    print(json.dumps(manifest, indent=2, ensure_ascii=False))
    print("\nSave it. Verify the URL and reinstall the app if Slack asks you to.")
    print(f"Then send {name} a DM. If she does not answer, run `lucy doctor` or `make doctor`.")


def _new_in_slack(before: Stack, app: Installation) -> list[str]:
    notes = []
    if scopes := sorted(slack_app.scopes() - app.scopes):
        notes.append(f"She needs scopes that the app lacks, so reinstall it: {', '.join(scopes)}.")
    if events := sorted(slack_app.events() - set(before.outputs.get("SlackEvents", "").split())):
        notes.append(f"She needs these Slack events, so do save the manifest: {', '.join(events)}.")
    return notes


def _tables_left(aws: Account, stack: Stack) -> list[str]:
    with suppress(ClientError):  # A role may deploy and yet not list tables.
        return [
            f"The new stack is empty, and an earlier one left {table}. To carry on from it, run "
            f"`lucy import --table {table} --stack {aws.stack_name}` before she is used. "
            "If you have restored a backup, name that table instead."
            for table in aws.tables_left(stack)
        ]
    return []
