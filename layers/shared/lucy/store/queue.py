"""The FIFO queue. It holds no one's words: only wakes for threads, and background commands."""

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from lucy.conversation import File, HomeVisit, Json, Message, Thread, fields_of
from lucy.store import migrations
from lucy.store.table import FORMAT

if TYPE_CHECKING:
    from types_boto3_sqs import SQSClient


@dataclass(frozen=True)
class Wake:
    thread: Thread
    ts: str
    """The message that it was sent for."""
    hop: int = 0
    """How often workers have passed it on. SQS drops a repeat of the same wake."""
    is_visiting: bool = False
    """Whether the message belongs to another thread, and came here to join a task."""
    only_clears_status: bool = False
    user: str = ""
    """For a request, whose share of the workers it counts against."""

    @property
    def group(self) -> str:
        """Clearing a status has a group of its own, so that its retries hold up no message."""
        return self.thread.key + "/status" * self.only_clears_status

    @classmethod
    def of(cls, message: Message, hop: int = 0) -> "Wake":
        user = message.user if message.kind == "request" else ""
        return cls(message.inbox, message.ts, hop, message.inbox != message.thread, user=user)

    @classmethod
    def parse(cls, wake: Json) -> "Wake":
        return cls(**fields_of(cls, wake | {"thread": Thread(**wake["thread"])}))


@dataclass(frozen=True)
class Job:
    """A background command."""

    report: Message
    """What goes to the inbox, once it has the result as its observation."""
    task: str
    command: str
    files: tuple[File, ...]

    @property
    def group(self) -> str:
        """Its own, so that it holds up neither its thread nor another job."""
        return f"{self.report.thread.key}/job/{self.report.ts}"

    @classmethod
    def parse(cls, job: Json) -> "Job":
        report = Message.parse(migrations.upgraded("Message", job["report"], job.get("format", 1)))
        files = tuple(File(**fields_of(File, file)) for file in job["files"])
        return cls(report, job["task"], job["command"], files)


@dataclass(frozen=True)
class Queue:
    client: "SQSClient"
    url: str

    def send(self, wake: Wake) -> None:
        self._send(asdict(wake), wake.group, f"{wake.ts}/{wake.hop}")

    def start(self, job: Job) -> None:
        self._send({"job": asdict(job) | {"format": FORMAT}}, job.group, "")

    def visit(self, visit: HomeVisit) -> None:
        self._send({"visit": asdict(visit)}, f"home/{visit.user}", visit.at)

    def _send(self, body: Json, group: str, name: str) -> None:
        self.client.send_message(
            QueueUrl=self.url,
            MessageBody=json.dumps(body),
            MessageGroupId=group,
            MessageDeduplicationId=f"{group}/{name}",
        )

    def hide(self, receipt: str, seconds: int) -> None:
        """Have a received wake come back this long from now, unless it is deleted first."""
        self.client.change_message_visibility(
            QueueUrl=self.url, ReceiptHandle=receipt, VisibilityTimeout=seconds
        )
