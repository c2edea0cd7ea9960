"""An operator at the office: the account, the app's scopes, and a `sam` that builds nothing."""

import json
import re
import sys
from types import SimpleNamespace

from cloud import Cloud, Refusal
from werkzeug.wrappers import Response

from lucy.cli.deploying import slack_app
from lucy.cli.main import command
from lucy.handlers import triage
from lucy.local.gateway import http_event
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack import SlackServer
from world.office import MODEL_KEY

FAKE_SAM = """#!{python}
import json, os, sys, urllib.parse, urllib.request
with open({log!r}, "a") as log:
    print(json.dumps([sys.argv[1:], sorted(os.environ)]), file=log)
if sys.argv[1] == os.environ.get("SAM_FAILS"):
    sys.exit(1)
if sys.argv[1] == "deploy" and "SAM_DECLINED" not in os.environ:
    sys.exit(urllib.request.urlopen({deployer!r}, b"").read().decode() or None)
"""


APP, CONFIG_TOKEN = "A0LUCY", "xoxe.xoxp-1-config-token"


class SlackWithApps(SlackServer):
    """Adds what only an operator asks: which app a bot is, and that app's manifest."""

    def _answer_method(self, method, request):
        if method == "bots.info":
            is_hers = request.values["bot"] == self._workspace.call("auth.test", {})["bot_id"]
            return json_response({"ok": is_hers, "bot": {"app_id": APP}})
        if method != "apps.manifest.export":
            return super()._answer_method(method, request)
        if request.headers["authorization"] != f"Bearer {CONFIG_TOKEN}":
            return json_response({"ok": False, "error": "not_allowed_token_type"})
        return json_response({"ok": request.values["app_id"] == APP, "manifest": self.saved})


class Operator:
    def __init__(self, office, aws, capsys, folder, closing):
        self._office, self._aws, self._capsys = office, aws, capsys
        self.stored_at_deploys = []
        self.ssm = aws.client("ssm")
        self.slack = closing.enter_context(SlackWithApps(office.slack))
        self.slack.scopes = sorted(slack_app.scopes())
        self.gateway = closing.enter_context(LoopbackServer(self._to_triage))
        self.url = f"{self.gateway.url}/slack/events"
        self.dead_letters = aws.client("sqs").get_queue_url(QueueName="lucy-dead-letters.fifo")
        self.slack.saved = slack_app.manifest("Lucy", self.url)
        self.cloud = Cloud(
            office.clock,
            {
                "RequestUrl": self.url,
                "TableName": office.table.name,
                "QueueArn": office.scheduler.queue_arn,
                "DeadLetterQueueUrl": self.dead_letters["QueueUrl"],
                "TriageLogGroup": "lucy-TriageLogs",
                "AgentLogGroup": "lucy-AgentLogs",
            },
        )
        self.cloud_url = closing.enter_context(LoopbackServer(self.cloud.answer)).url
        self.agent = office.work_once
        """What runs while the command waits."""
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
        deployer = closing.enter_context(LoopbackServer(self._sam_deploy))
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
        assert CONFIG_TOKEN not in out + err
        return SimpleNamespace(status=status, out=out, err=err)

    def deploy(self, **parameters):
        self.cloud.deploy("lucy", parameters)

    def _sam_deploy(self, _request):
        words = self.sam_runs()[-1][0]
        given = dict(word.replace('"', "").split("=") for word in words if "=" in word)
        self.stored_at_deploys.append(self.stored())
        try:
            self.cloud.deploy(words[words.index("--stack-name") + 1], given)
        except Refusal as refusal:
            return Response(str(refusal))
        return Response()

    def now(self):
        return self._office.clock.now()

    def sleep(self, seconds):
        """The command's clock. A wait for what will not come passes in a few steps."""
        self._office.clock.time += seconds if self.agent() else max(seconds, 10)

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
        answer = triage.serve(lambda: self._office.intake, http_event(request))
        return Response(answer["body"], answer["statusCode"])


def failures(operator):
    """The finding and remedy of each of the doctor's checks that fails, by its subject."""
    ran = operator.run("doctor")
    found = dict(re.findall(r"^FAIL  (.+?): (.*\n {6}.+)", ran.out, re.MULTILINE))
    assert ran.status == (1 if found else 0)
    return found


def manifest_in(ran):
    """The final manifest, which setup prints after a deploy."""
    return json.loads(re.search(r"^\{$.*^\}$", ran.out, re.MULTILINE | re.DOTALL)[0])
