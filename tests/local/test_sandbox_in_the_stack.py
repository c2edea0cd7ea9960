"""Work that needs the sandbox, through `lucy dev` and its real workers."""

import io
import json
from types import SimpleNamespace

import openpyxl
import pytest
from dev_stack import model_settings, running, slack_settings
from PIL import Image

from lucy.local import bubblewrap
from lucy.local.slack import SlackServer, Workspace
from world.laptop import eventually
from world.model import ScriptedModel, calls
from world.wire import Wire

SPEND = "Spend in March\n\nVendor;Amount\nAcme;1200,50\nMüller;80,25\n\nAcme;99,50\nMüller;19,00\n"
TOTALS = """python3 - <<'END'
import collections, csv, json
totals = collections.Counter()
for row in csv.DictReader(open("spend.csv.clean.csv")):
    totals[row["Vendor"]] += float(row["Amount"])
print(json.dumps(totals))
END"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    if not bubblewrap.works():
        pytest.skip("needs a working bubblewrap")
    workspace = Workspace()
    with SlackServer(workspace) as slack, ScriptedModel(Wire()) as model:
        settings = model_settings(model) | slack_settings(slack, workspace)
        with running(tmp_path_factory.mktemp("dev"), **settings) as dev:
            yield SimpleNamespace(dev=dev, slack=workspace, model=model)


def has_said(stack, message, words):
    return any(words in reply["text"] for reply in stack.slack.replies(message))


def test_an_uploaded_csv_becomes_a_chart_and_a_spreadsheet_with_the_right_totals(stack):
    def script(asked):
        if not asked.results:
            return calls(("cmd", {"command": TOTALS}))
        if len(asked.results) > 1:
            return "Acme is the largest."
        totals = json.loads(asked.results[0].splitlines()[-1])
        sheet = {"name": "spend.xlsx", "columns": ["Vendor", "Total"], "rows": [*totals.items()]}
        chart = {"name": "spend", "title": "Spend by vendor", "kind": "bar", "labels": [*totals]}
        chart["series"] = [{"values": [*totals.values()]}]
        return calls(("make_spreadsheet", sheet), ("make_chart", chart))

    stack.model.script = script
    upload = stack.slack.attach("spend.csv", SPEND.encode("utf-8-sig"))

    message = stack.dev.ask(
        stack.slack, "spend by vendor, as a chart and a spreadsheet", files=[upload]
    )
    eventually(lambda: has_said(stack, message, "Acme is the largest."))

    sent = [file for reply in stack.slack.replies(message) for file in reply.get("files", ())]
    files = {file["name"]: io.BytesIO(stack.slack.download(file["id"])) for file in sent}
    assert sorted(file["name"] for file in sent) == ["spend.png", "spend.xlsx"]
    assert Image.open(files["spend.png"]).format == "PNG"
    rows = list(openpyxl.load_workbook(files["spend.xlsx"]).active.values)
    assert rows == [("Vendor", "Total"), ("Acme", 1300), ("Müller", 99.25)]


def test_she_reports_the_result_of_a_background_command(stack):
    def script(asked):
        if "Exit status 0.\n42" in asked.text("user"):
            return "It came to 42."
        start = calls(("cmd", {"command": "sleep 2; echo $((6 * 7))", "background": True}))
        return "It is running." if asked.results else start

    stack.model.script = script

    message = stack.dev.ask(stack.slack, "crunch the numbers")

    assert eventually(lambda: has_said(stack, message, "It came to 42."))
