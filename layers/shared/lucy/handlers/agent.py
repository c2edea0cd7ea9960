"""The queue and its dead letters to a worker."""

import math
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.batch import SqsFifoPartialProcessor, process_partial_response
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from lucy.agent.outage import is_outage
from lucy.agent.shift import Shift
from lucy.clock import Clock
from lucy.config import Settings
from lucy.conversation import HomeVisit, Json, fields_of
from lucy.flows.admin.errands import run_errand
from lucy.flows.alarms import fire
from lucy.flows.background import fail_job, run_job
from lucy.flows.checkup import check_up
from lucy.flows.dead_letter import give_up
from lucy.flows.home import show_home
from lucy.flows.resting import clear_status_at_last
from lucy.flows.turn import hold_thread, take_turn
from lucy.handlers import wiring
from lucy.services import Services
from lucy.store.queue import Errand, Job, Queue, Wait, Wake
from lucy.store.schedules import Alarm, Scheduler
from lucy.telemetry import correlate, count, log_failure

Hide = Callable[[int], None]
ERRAND_SECONDS = 300
"""Enough for a large workspace's report. After a crash, the errand comes back this much later."""


class NotYet(Exception):
    """The message is waiting out an outage, and comes back when its pause is over."""


@wiring.FromSettings
def _services(settings: Settings) -> Services:
    names = ("LUCY_SCHEDULE_GROUP", "LUCY_QUEUE_ARN", "LUCY_SCHEDULER_ROLE_ARN")
    scheduler = Scheduler(partial(wiring.aws, "scheduler"), *(os.environ[name] for name in names))
    return Services(settings, wiring.table(), wiring.queue(), scheduler, wiring.aws)


def handler(event: Json, context: LambdaContext) -> Any:
    queues = wiring.queue(), wiring.queue("LUCY_DEAD_LETTER_QUEUE_URL")
    return serve(_services, queues, wiring.CLOCK, event, wiring.deadline(context))


def serve(
    connect: Callable[[], Services],
    queues: tuple[Queue, Queue],
    clock: Clock,
    event: Json,
    deadline: float,
) -> Any:
    queue, dead_letters = queues

    def handle(record: SQSRecord) -> None:
        is_dead = dead_letters.url.endswith("/" + record.event_source_arn.rpartition(":")[2])
        hide = partial((dead_letters if is_dead else queue).hide, record.receipt_handle)
        body, shift = record.json_body, Shift.until(deadline, clock.now())
        is_repeat = "wait" in body or record.attributes.approximate_receive_count != "1"
        wait = Wait(**body.pop("wait", {"since": clock.now()}))
        correlate()
        if wait.until > clock.now():
            hide(math.ceil(wait.until - clock.now()))
            raise NotYet
        lease_seconds = Settings.lease_seconds
        try:
            services = connect()
            lease_seconds = services.settings.lease_seconds
            _work(services, body, hide, shift, is_dead=is_dead, is_repeat=is_repeat)
        except Exception as error:
            log_failure("The wake goes back to its queue", error)
            count("Errors")
            # A click on the Home tab would be stale by the end of an outage.
            can_wait = is_outage(error) and not is_dead and "visit" not in body
            if can_wait and (longer := wait.longer(clock.now())):
                queue.put_off(body, str(record.attributes.message_group_id), longer)
                return
            hide(lease_seconds)
            raise

    processor = SqsFifoPartialProcessor()
    processor.raise_on_entire_batch_failure = False
    return process_partial_response(event, handle, processor)


def _work(
    services: Services, body: Json, hide: Hide, shift: Shift, *, is_dead: bool, is_repeat: bool
) -> None:
    if "job" in body:  # It takes no lease, so its message stays hidden for a whole invocation.
        if is_dead:
            fail_job(services, Job.parse(body["job"]))
        else:
            run_job(services, Job.parse(body["job"]), shift.deadline, is_repeat=is_repeat)
    elif "schedule" in body:  # Even as a dead letter: giving up would skip the run unnoticed.
        hide(services.settings.lease_seconds)
        fire(services, Alarm(**body))
    elif "checkup" in body:
        check_up(services, body["checkup"])
    elif "thread" in body and not (wake := Wake.parse(body)).only_clears_status:
        hold_thread(services, wake, hide, shift, give_up if is_dead else take_turn)
    elif not is_dead:
        _do_chore(services, body, hide, is_repeat=is_repeat)


def _do_chore(services: Services, body: Json, hide: Hide, *, is_repeat: bool) -> None:
    """Work for which nobody is owed an apology, and which is dropped as a dead letter."""
    if "errand" in body:
        hide(ERRAND_SECONDS)
        run_errand(services, Errand(**body["errand"]), is_repeat=is_repeat)
        return
    hide(services.settings.lease_seconds)
    if "visit" in body:
        show_home(services, HomeVisit(**fields_of(HomeVisit, body["visit"])))
    else:
        clear_status_at_last(services, Wake.parse(body))
