"""What the model's steps amount to as an answer."""

from lucy.completion import Completion
from lucy.pipeline.output.hidden import strip_hidden, writes_a_call
from lucy.session.records import Asked, Joined
from lucy.session.tasks import Task

PARAGRAPH_CHARACTERS = 200
FAR_LONGER = 3


def answer_of(task: Task) -> str:
    """The answer as Markdown, or nothing if the last step is no answer.

    Some models write it beside a call, and then close with a few words or none. Such text counts
    if it is a real paragraph, far longer than the close, and its step's calls all succeeded.
    """
    last = task.last(Completion)
    if last is None or last.calls or writes_a_call(last.text):
        return ""
    close = _visible(last.text)
    least = max(PARAGRAPH_CHARACTERS, FAR_LONGER * len(close))
    done = {call for call, result in task.results.items() if result.outcome == "done"}
    replied = (e.seq for e in task.entries if isinstance(e.record, Asked) and e.record.reply)
    earlier = [
        step.text
        for step in steps_since(task, max([task.latest(Joined).seq, *replied]))
        if step.calls and all(call.id in done for call in step.calls)
        if len(_visible(beside(step))) >= least
    ]
    return "\n\n".join([*earlier[-1:], last.text] if close else earlier[-1:])


def beside(step: Completion) -> str:
    """What the model wrote for people beside its calls, if anything."""
    return step.text if _visible(step.text) and not writes_a_call(step.text) else ""


def is_slip(step: Completion) -> bool:
    """Whether a step has neither calls nor an answer. A call written as text is neither."""
    return not step.calls and (writes_a_call(step.text) or not _visible(step.text))


def steps_since(task: Task, seq: int) -> list[Completion]:
    return [e.record for e in task.entries if e.seq > seq and isinstance(e.record, Completion)]


def _visible(text: str) -> str:
    return strip_hidden(text)[0].strip()
