"""The work on one task, from wherever its log stands until its reply is settled."""

from dataclasses import replace

from lucy.agent.services import Services
from lucy.agent.session import Session
from lucy.agent.transcript import transcript
from lucy.completion import Completion
from lucy.llm import ModelFailed, Request
from lucy.pipeline.output import process_output_sync
from lucy.pipeline.secrets import mask
from lucy.store.records import Ended
from lucy.store.tasks import Task
from lucy.telemetry import count

CUT_SHORT = "_I hit my length limit here, so this is incomplete._"


def run(services: Services, session: Session, task: Task, deadline: float) -> Ended:
    settings = services.settings
    completion = task.last(Completion)
    if completion is None:
        messages = transcript(services.prompts.load(task.opened.prompt), session.tasks.values())
        request = Request(task.opened.tier, messages, settings.max_output_tokens)
        try:
            completion = services.model.complete(request, deadline)
        except ModelFailed as failure:
            count("ModelFailures")
            return Ended("failed", services.line(failure.fault.pool))
        completion = replace(completion, text=mask(completion.text, settings.secrets))
        session.append(task, completion)
    reply = process_output_sync(completion.text, settings.secrets)
    return Ended("answered", f"{reply}\n\n{CUT_SHORT}" if completion.is_cut_short else reply)
