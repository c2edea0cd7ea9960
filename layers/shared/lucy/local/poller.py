"""Lambda's event source mapping: carries messages from a function's queues to its workers."""

import logging
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError

from lucy.conversation import Json
from lucy.local.isolation import REGION
from lucy.local.pool import Pool
from lucy.local.resources import QueueSource
from lucy.local.worker import InvocationFailed

if TYPE_CHECKING:
    from types_boto3_sqs import SQSClient

RECHECK_SECONDS = 0.5
"""How often to poll while messages remain: nothing announces that a hidden one is visible again."""

logger = logging.getLogger(__name__)


class Poller:
    """Feeds queues to a pool. It sleeps while they are empty, so call `wake` for each message."""

    def __init__(self, sqs: "SQSClient", queues: Sequence[QueueSource], pool: Pool) -> None:
        self._sqs = sqs
        self._queues = queues
        self._pool = pool
        self._changed = threading.Condition()
        self._running = 0
        self._is_woken = False
        self._is_closed = False
        self.is_busy = False
        """Whether any message is waiting, hidden or being worked on."""
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        with self._changed:
            self._is_woken = self.is_busy = True
            self._changed.notify()

    def close(self) -> None:
        self._is_closed = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while not self._is_closed:
            try:
                has_more = self._poll()
            except (BotoCoreError, ClientError) as error:
                logger.warning("Could not poll a queue: %s", error)
                has_more = True
            with self._changed:
                self.is_busy = has_more or self._is_woken
                self._changed.wait_for(
                    lambda: self._is_woken, RECHECK_SECONDS if has_more else None
                )
                self._is_woken = False

    def _poll(self) -> bool:
        """Start all the work that there is room for, and say whether any message remains."""
        for queue in self._queues:
            while self._running < self._pool.size and (records := self._receive(queue)):
                with self._changed:
                    self._running += 1
                threading.Thread(target=self._process, args=(queue, records), daemon=True).start()
        # Twice: moto counts the visible, then the hidden, and misses one that reappears in between.
        return self._running > 0 or any(map(self._holds_messages, [*self._queues] * 2))

    def _receive(self, queue: QueueSource) -> list[Json]:
        received = self._sqs.receive_message(
            QueueUrl=queue.url,
            MaxNumberOfMessages=queue.batch_size,
            MessageSystemAttributeNames=["All"],
        )
        return [sqs_record(message, queue) for message in received.get("Messages", [])]

    def _holds_messages(self, queue: QueueSource) -> bool:
        counts = self._sqs.get_queue_attributes(
            QueueUrl=queue.url,
            AttributeNames=["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"],
        )
        return any(map(int, counts["Attributes"].values()))

    def _process(self, queue: QueueSource, records: list[Json]) -> None:
        """Delete what succeeded. The rest comes back when its visibility timeout ends."""
        try:
            result = self._pool.invoke({"Records": records}) or {}
            failed = {each["itemIdentifier"] for each in result.get("batchItemFailures") or []}
            for record in records:
                if record["messageId"] not in failed:
                    receipt = record["receiptHandle"]
                    self._sqs.delete_message(QueueUrl=queue.url, ReceiptHandle=receipt)
        except InvocationFailed:
            pass  # The pool has logged it.
        except (BotoCoreError, ClientError) as error:
            logger.warning("Could not delete a message: %s", error)
        finally:
            with self._changed:
                self._running -= 1
            self.wake()


def sqs_record(message: Mapping[str, Any], queue: QueueSource) -> Json:
    """A received message as Lambda presents it to a function."""
    return {
        "messageId": message["MessageId"],
        "receiptHandle": message["ReceiptHandle"],
        "body": message["Body"],
        "md5OfBody": message["MD5OfBody"],
        "attributes": message["Attributes"],
        "messageAttributes": {},
        "eventSource": "aws:sqs",
        "eventSourceARN": queue.arn,
        "awsRegion": REGION,
    }
