"""An operator at the office: the account, the app's scopes, and a `sam` that builds nothing."""

import json
import sys
from types import SimpleNamespace

from werkzeug.wrappers import Response

from lucy.cli.deploying import slack_app
from lucy.cli.main import command
from lucy.handlers import triage
from lucy.local.serving import LoopbackServer
from lucy.local.slack import SlackServer
from world.office import MODEL_KEY

FAKE_SAM = """#!{python}
import json, os, sys, urllib.parse, urllib.request
with open({log!r}, "a") as log:
    print(json.dumps([sys.argv[1:], sorted(os.environ)]), file=log)
if sys.argv[1] == os.environ.get("SAM_FAILS"):
    sys.exit(1)
if sys.argv[1] == "deploy" and "SAM_DECLINED" not in os.environ:
    urllib.request.urlopen({deployer!r}, b"")
"""


class Operator:
    def __init__(self, office, aws, capsys, folder, closing):
        self._office, self._aws, self._capsys = office, aws, capsys
        self.stored_at_deploys = []
        self.ssm = aws.client("ssm")
        self.slack = closing.enter_context(SlackServer(office.slack))
        self.slack.scopes = sorted(slack_app.scopes())
        self.gateway = closing.enter_context(LoopbackServer(self._to_triage))
        self.url = f"{self.gateway.url}/slack/events"
        self.dead_letters = aws.client("sqs").get_queue_url(QueueName="lucy-dead-letters.fifo")
        self.secrets = {
            "SLACK_SIGNING_SECRET": office.slack.signing_secret,
            "SLACK_BOT_TOKEN": office.slack.token,
            "OPENAI_API_KEY": MODEL_KEY,
        }
        self.values = self.secrets | {
            "SLACK_API_URL": self.slack.api_url,
            "OPENAI_BASE_URL": office.model.url,
            "LUCY_MODEL": "test/main",
        }
        deployer = closing.enter_context(LoopbackServer(lambda _: Response(self.deploy())))
        self._log = folder / "sam.log"
        self._log.touch()
        sam = folder / "sam"
        sam.write_text(
            FAKE_SAM.format(python=sys.executable, log=str(self._log), deployer=deployer.url)
        )
        sam.chmod(0o755)

    def run(self, *words):
        self._capsys.readouterr()
        status = command([*map(str, words)])
        out, err = self._capsys.readouterr()
        assert not [secret for secret in self.secrets.values() if secret in out + err]
        return SimpleNamespace(status=status, out=out, err=err)

    def deploy(self):
        cloudformation = self._aws.client("cloudformation")
        outputs = {
            "RequestUrl": self.url,
            "TableName": self._office.table.name,
            "DeadLetterQueueUrl": self.dead_letters["QueueUrl"],
        }
        template = {
            "Parameters": {"Bedrock": {"Type": "String", "Default": "false"}},
            "Resources": {"Topic": {"Type": "AWS::SNS::Topic"}},
            "Outputs": {name: {"Value": value} for name, value in outputs.items()},
        }
        words = self.sam_runs()[-1][0] if self.sam_runs() else []
        given = [
            {"ParameterKey": "Bedrock", "ParameterValue": value}
            for value in ("true", "false")
            if f'Bedrock="{value}"' in words
        ]
        stack = {"StackName": "lucy", "TemplateBody": json.dumps(template), "Parameters": given}
        self.stored_at_deploys.append(self.stored())
        if not cloudformation.describe_stacks()["Stacks"]:
            cloudformation.create_stack(**stack)
        elif given:
            cloudformation.update_stack(**stack)

    def store(self, **values):
        for name, value in values.items():
            self.ssm.put_parameter(
                Name=f"/lucy/{name}", Value=value, Type="SecureString", Overwrite=True
            )

    def parameters(self):
        pages = self.ssm.get_paginator("get_parameters_by_path").paginate(
            Path="/lucy", WithDecryption=True
        )
        return {p["Name"].removeprefix("/lucy/"): p for page in pages for p in page["Parameters"]}

    def stored(self):
        return {name: each["Value"] for name, each in self.parameters().items()}

    def sam_runs(self):
        """The arguments and the variables' names of each run."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def _to_triage(self, request):
        event = {
            "requestContext": {"http": {"method": request.method}},
            "headers": {name.lower(): value for name, value in request.headers},
            "body": request.get_data(as_text=True),
        }
        answer = triage.serve(lambda: self._office.intake, event)
        return Response(answer["body"], answer["statusCode"])
