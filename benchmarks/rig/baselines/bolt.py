"""Bolt as its guide to Lambda has it: acknowledge, and leave the work to a lazy listener."""

import os
from typing import Any

import boto3
from slack_bolt import App
from slack_bolt.adapter.aws_lambda import SlackRequestHandler
from slack_bolt.authorization import AuthorizeResult

found = boto3.client("ssm").get_parameters_by_path(
    Path=os.environ["LUCY_PARAMETER_PATH"], WithDecryption=True
)
secrets = {each["Name"].rpartition("/")[2]: each["Value"] for each in found["Parameters"]}


def authorize(team_id: str) -> Any:
    """Static, which spares Bolt its call to `auth.test`."""
    token = secrets["SLACK_BOT_TOKEN"]
    return AuthorizeResult(enterprise_id=None, team_id=team_id, bot_token=token, bot_user_id="U0")


app = App(
    signing_secret=secrets["SLACK_SIGNING_SECRET"],
    authorize=authorize,
    process_before_response=True,
)
app.event("app_mention")(ack=lambda ack: ack(), lazy=[lambda say: say("Noted.")])
handler = SlackRequestHandler(app).handle
