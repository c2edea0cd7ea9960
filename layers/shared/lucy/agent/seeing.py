"""Images that the model asked to see, and a model that cannot."""

from dataclasses import replace

from lucy.agent.shift import Run
from lucy.completion import Completion
from lucy.session.records import Shown, Unseen
from lucy.tools.files import IMAGE_FOLLOWS, read_attachments, read_file, thread_files

COULD_NOT_SEE = "_I couldn't see the images here, because my model refused them._"


def show_wanted_images(run: Run) -> None:
    """Most endpoints take only text as a tool's result, so images follow in a message."""
    step, results = run.task.latest(Completion, Shown).record, run.task.results
    names = dict.fromkeys(
        (call.parsed() or {})["name"]
        for call in (step.calls if isinstance(step, Completion) else ())
        if call.name == read_file.name
        and call.id in results
        and results[call.id].text == IMAGE_FOLLOWS
    )
    if names:
        files = thread_files(run.services.slack, run.session.thread, run.session.tasks)
        run.record(Shown(read_attachments([files[n] for n in names if n in files], run.settings)))


def owning_up(run: Run, completion: Completion) -> Completion:
    """An answer given without the images says so, whatever the model wrote."""
    if completion.calls or not completion.text.strip() or not run.task.last(Unseen):
        return completion
    text = completion.text.replace(COULD_NOT_SEE, "").rstrip()
    return replace(completion, text=f"{text}\n\n{COULD_NOT_SEE}")
