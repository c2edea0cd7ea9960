"""Setup and doctor, for a stack with the search function."""

from lucy.cli.deploying import limits
from lucy.local.serving import json_response
from lucy.store import knowledge
from operating import failures


def test_setup_deploys_it_only_when_asked_and_says_what_comes_next(operator):
    assert "lucy knowledge" not in operator.run("setup", "--yes").out
    assert operator.cloud.parameters["Knowledge"] == "false"

    assert (
        "lucy knowledge sync FOLDER --stack lucy"
        in operator.run("setup", "--yes", "--knowledge").out
    )
    assert "lucy knowledge" not in operator.run("setup", "--yes").out
    assert operator.cloud.parameters["Knowledge"] == "true"


def test_an_agent_that_may_search_counts_twice_against_the_accounts_lambdas():
    sizes = (limits.Size.of({"Sandbox": "false", "Knowledge": each}) for each in ("false", "true"))
    assert [each.agents_within(10) for each in sizes] == [4, 2]


def test_doctor_runs_the_function_and_says_what_it_lacks(deployed, office):
    deployed.deploy(Knowledge="true")
    assert "lucy knowledge start" in failures(deployed)["Search"]

    knowledge.set_model(office.table, "toy")
    deployed.cloud.invoke = lambda _: json_response({"fault": "ImportError"})
    assert "ImportError" in failures(deployed)["Search"]

    deployed.cloud.invoke = lambda _: json_response({"nearest": [0], "vectors": [""], "hits": []})
    assert "ok    Search: It runs toy" in deployed.run("doctor").out
