"""A handler that does what its event says."""

import os
import threading


def handler(event, context):
    print("a line for the log")
    match event:
        case "raise":
            raise ValueError("no good")
        case "die":
            os._exit(1)
        case "hang":
            threading.Event().wait()
        case {"Records": [record]}:
            is_early = int(record["attributes"]["ApproximateReceiveCount"]) < int(record["body"])
            print("received", record["eventSourceARN"])
            return {"batchItemFailures": [{"itemIdentifier": record["messageId"]}] * is_early}
    return {"pid": os.getpid(), "remaining": context.get_remaining_time_in_millis()}
