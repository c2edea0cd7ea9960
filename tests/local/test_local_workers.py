"""Worker processes, and the queue and schedule that feed them."""

import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import boto3
import pytest
from moto import mock_aws

from lucy.local import resources
from lucy.local.errors import StackError
from lucy.local.poller import Poller
from lucy.local.pool import Pool
from lucy.local.scheduler import Schedule
from lucy.local.worker import InvocationFailed, Program
from world.laptop import PATIENCE, eventually, is_running

HERE = Path(__file__).parent


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def start(log):
    with ExitStack() as cleanup:

        def start(module="puppet", timeout=PATIENCE, warm=1):
            program = Program("puppet", module, timeout, environment={"PYTHONPATH": str(HERE)})
            pool = Pool(program, cleanup.enter_context(log.open("a")), warm=warm, size=1)
            cleanup.callback(pool.close)
            pool.wait_until_warm()
            return pool

        yield start


def test_a_worker_outlives_its_handlers_error(start, log):
    pool = start()
    before = pool.invoke({})
    with pytest.raises(InvocationFailed, match="ValueError: no good"):
        pool.invoke("raise")

    assert pool.invoke({})["pid"] == before["pid"]
    assert 0 < before["remaining"] <= PATIENCE * 1000
    assert "a line for the log" in log.read_text()


def test_a_worker_that_dies_is_replaced(start):
    pool = start()
    [first] = pool.pids
    with pytest.raises(InvocationFailed):
        pool.invoke("die")
    assert pool.invoke({})["pid"] != first


def test_a_worker_is_killed_at_its_timeout(start):
    pool = start(timeout=0.2)
    [first] = pool.pids
    with pytest.raises(InvocationFailed):
        pool.invoke("hang")
    eventually(lambda: not is_running(first))


def test_a_handler_that_cannot_be_imported_stops_start_up(start):
    with pytest.raises(StackError, match="No module named 'missing'"):
        start("missing")


def test_a_busy_worker_ends_when_its_parent_is_killed():
    parent = f"""
import sys
from lucy.local.worker import Program, Worker
program = Program("puppet", "puppet", 900, environment={{"PYTHONPATH": "{HERE}"}})
worker = Worker(program, sys.stdout)
worker.wait_until_ready()
print(worker.pid, flush=True)
worker.invoke("hang")
"""
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        worker = int(process.stdout.readline())
        assert process.stdout.readline() == b"a line for the log\n"
        process.kill()
    eventually(lambda: not is_running(worker))


def test_a_schedule_starts_a_cold_function_again_and_again(start, log):
    pool = start(warm=0)
    assert pool.pids == []
    with closing(Schedule(0.01, pool)):
        eventually(lambda: log.read_text().count("a line for the log") >= 2)


@mock_aws
def test_a_failing_message_is_retried_then_handed_over_as_a_dead_letter(start, log, monkeypatch):
    monkeypatch.setattr("lucy.local.poller.RECHECK_SECONDS", 0.01)
    session = boto3.Session("dummy", "dummy", region_name="us-east-1")
    sqs = session.client("sqs")
    work, dead_letters = queues = resources.create(session, {})["agent"].queues
    sqs.set_queue_attributes(QueueUrl=work.url, Attributes={"VisibilityTimeout": "1"})
    policy = f'{{"deadLetterTargetArn": "{dead_letters.arn}", "maxReceiveCount": 2}}'
    sqs.set_queue_attributes(QueueUrl=work.url, Attributes={"RedrivePolicy": policy})

    with closing(Poller(sqs, queues, start())) as poller:
        # The puppet succeeds on the receipt whose number is the body.
        sqs.send_message(
            QueueUrl=work.url, MessageBody="3", MessageGroupId="g", MessageDeduplicationId="d"
        )
        poller.wake()
        eventually(lambda: not poller.is_busy)

    sources = [line.split()[1] for line in log.read_text().splitlines() if "received" in line]
    assert sources == [work.arn, work.arn, dead_letters.arn]
