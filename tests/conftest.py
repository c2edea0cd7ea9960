import gc
import json
import os
from types import SimpleNamespace

import boto3
import pytest
from moto import mock_aws

from lucy.cli import place
from lucy.cli.main import command
from lucy.local import bubblewrap
from lucy.store.pages import Bucket
from world import shortcuts
from world.browser import set_up_accounts
from world.desk import Desk
from world.library import Library, write_toy_model
from world.notes import Notes
from world.office import Office
from world.tracker import Tracker

os.environ |= {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def pytest_configure():
    gc.set_threshold(50_000)  # By default the collector runs far more often than is of use.


def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # The spare one works while another waits for a process.


def pytest_collection_modifyitems(items):
    """Long tests first, or the run would end with one worker busy and the others idle."""
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    gc.freeze()  # What has been imported by now stays, so no collection need look at it.


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    with pytest.MonkeyPatch.context() as patch:
        shortcuts.spare_repeated_work(patch)
        yield


def _temporary_home(factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(factory.mktemp("config")))
        patch.setenv("LUCY_DATA_DIR", str(data := factory.mktemp("data")))
        patch.setattr(place, "FILE", str(data / ".deployment"))  # Never the checkout's own.
        yield


@pytest.fixture(scope="session", autouse=True)
def _home_of_shared_fixtures(tmp_path_factory):
    yield from _temporary_home(tmp_path_factory)


@pytest.fixture(autouse=True)
def _home_of_each_test(tmp_path_factory):
    yield from _temporary_home(tmp_path_factory)


@pytest.fixture(scope="session")
def aws():
    """One session for all tests, since botocore takes a while to load its data."""
    return boto3.Session("dummy", "dummy", region_name="us-east-1")


@pytest.fixture
def office(aws):
    with mock_aws():
        office = Office(aws)
        yield office
        office.close()


@pytest.fixture
def logged(caplog):
    """The lines that she has logged with a given message."""
    return lambda message: [each for each in caplog.records if each.msg == message]


@pytest.fixture
def needs_bubblewrap():
    if not bubblewrap.works():
        pytest.skip("needs a working bubblewrap")


@pytest.fixture
def sandbox(needs_bubblewrap, office):
    """The office's Lucy has the real sandbox."""
    return office.add_sandbox()


@pytest.fixture(scope="session")
def tracker_server():
    server = Tracker()
    yield server
    server.close()


@pytest.fixture
def tracker(office, tracker_server):
    """An MCP server that the office's Lucy is connected to."""
    tracker_server.join(office)
    return tracker_server


@pytest.fixture(scope="session")
def notes_server():
    server = Notes()
    yield server
    server.close()


@pytest.fixture
def notes(office, aws, notes_server):
    """An MCP server at which each person has an account of their own."""
    set_up_accounts(office, aws, notes_server)
    return notes_server


@pytest.fixture
def desk(office):
    """An MCP server that can be made to answer badly."""
    with Desk(office) as server:
        yield server


@pytest.fixture
def lucy(office, aws, capsys):
    """Runs an operator's command against the office, as a stack on AWS."""
    template = {
        "Resources": {"Topic": {"Type": "AWS::SNS::Topic"}},
        "Outputs": {
            "TableName": {"Value": office.table.name},
            "WorkspaceBucketName": {"Value": office.settings.workspace_bucket},
            "KnowledgeBucketName": {"Value": office.knowledge_bucket},
            "QueueArn": {"Value": office.scheduler.queue_arn},
            "SchedulerRoleArn": {"Value": office.scheduler.role_arn},
        },
    }
    aws.client("cloudformation").create_stack(StackName="lucy", TemplateBody=json.dumps(template))

    def run(name, *words):
        capsys.readouterr()
        status = command(
            [name, *map(str, words), *(() if "--stack" in words else ("--stack", "lucy"))]
        )
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """The folder of a model that knows a few synonyms, and needs no download."""
    return write_toy_model(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def library(office, lucy, aws, toy_model, tmp_path):
    """The stack that `lucy` acts on has the search function, and a model for it."""
    return Library(office, lucy, aws, toy_model, tmp_path)


@pytest.fixture
def bucket(office, lucy, aws):
    """The stack that `lucy` acts on has Spaces."""
    formation = aws.client("cloudformation")
    body = formation.get_template(StackName="lucy")["TemplateBody"]
    declared = {"Type": "AWS::S3::Bucket", "Properties": {"BucketName": "pages"}}
    body["Resources"]["SpacesBucket"] = declared
    formation.delete_stack(StackName="lucy")
    formation.create_stack(StackName="lucy", TemplateBody=json.dumps(body))
    office.configure(LUCY_SPACES_URL="https://spaces.example/spaces", LUCY_SPACES_BUCKET="pages")
    return Bucket(lambda: aws.client("s3"), "pages")
