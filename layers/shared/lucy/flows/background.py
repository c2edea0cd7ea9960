"""A background command: run it, and put its result in its thread's inbox."""

from dataclasses import replace

from lucy.clients.sandbox import Ran, SandboxFailed, Unreachable
from lucy.conversation import NewFile, Upload
from lucy.services import Services
from lucy.session import log
from lucy.session.records import Ended
from lucy.session.tasks import Tasks
from lucy.slack.delivery import FenceInMemory, Post
from lucy.store import inbox
from lucy.store.queue import Job, Wake
from lucy.tools.cmd import execute

GAVE_UP = "Failed: the sandbox could not be reached after several tries, so there is no result."
SHOWN_CHARACTERS = 300


def run_job(services: Services, job: Job, deadline: float, *, is_repeat: bool) -> None:
    """Run a job and report it. It is safe to repeat, since a command can touch nothing outside."""
    if _is_wanted(services, job):
        try:
            ran = execute(services, job.report.thread, job.command, job.files, deadline)
        except Unreachable:
            raise
        except SandboxFailed as error:
            ran = Ran(f"Failed: {error}")
        if _is_wanted(services, job):
            uploads = tuple(_upload(services, job, file, is_repeat) for file in ran.files)
            _report(services, job, "\n".join([*map(str, uploads), ran.report]), uploads)
    services.queue.send(Wake.of(job.report))


def fail_job(services: Services, job: Job) -> None:
    if _is_wanted(services, job):
        _report(services, job, GAVE_UP)
    services.queue.send(Wake.of(job.report))


def _is_wanted(services: Services, job: Job) -> bool:
    """Whether the job has no result yet, and its task was not stopped."""
    thread = job.report.thread
    if services.table.get(inbox.key_of(thread, job.report.ts)):
        return False
    task = Tasks(log.read(services.table, thread)[0]).get(job.task)
    return not (task and any(ended.outcome == "stopped" for ended in task.all(Ended)))


def _upload(services: Services, job: Job, file: NewFile, is_in_doubt: bool) -> Upload:
    post = Post(job.report.thread, f"{job.report.ts}/file/{file.name}", "", after=job.report.ts)
    known = Tasks(log.read(services.table, post.thread)[0]).uploaded
    return services.delivery.upload(post, file, FenceInMemory(is_in_doubt), known)


def _report(services: Services, job: Job, result: str, uploads: tuple[Upload, ...] = ()) -> None:
    output = f"$ {job.command[:SHOWN_CHARACTERS]}\n{result}"
    # A control character takes six bytes as JSON, and enough of them would not fit an item.
    output = output.translate(dict.fromkeys({*range(32)} - {9, 10, 13}, "?"))
    inbox.put(services.table, replace(job.report, output=output, uploads=uploads))
