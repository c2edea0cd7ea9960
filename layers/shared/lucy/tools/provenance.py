"""Whether a URL was given to the model or composed by it. A composed one can carry data out."""

import json
import re
from collections.abc import Collection, Iterator

from lucy.completion import Call, Completion
from lucy.conversation import JobResult, Words
from lucy.pipeline.context import HER_REMARK
from lucy.session.records import Ended, Finished, Joined, Opened
from lucy.session.tasks import Task

# Brackets belong to a URL only in pairs, so that `[label](url)` ends where it should.
_URL = re.compile(r"""(?i)https?://(?:[^\s<>"`|\\()\[\]]|\([^\s()]*\)|\[[^\s\[\]]*\])+""")
_PUNCTUATION = ".,;:!?*_'’”"


def is_supplied(url: str, tasks: Collection[Task]) -> bool:
    supplied: set[str] = set()
    composed: set[str] = set()
    wanted = _as_sent(url)
    for is_the_models, text in _in_order(tasks):
        if is_the_models:
            composed |= _urls(text) - supplied
            # An echo may come back cut short, or in another case.
            if any(each.lower().startswith(wanted.lower()) for each in composed):
                return False
        else:
            supplied |= _urls(text)
            if wanted in supplied:
                return True
    return False


def _urls(text: str) -> set[str]:
    found = _URL.findall(text)
    return {_as_sent(form) for url in found for form in (url, url.rstrip(_PUNCTUATION))}


def _as_sent(url: str) -> str:
    """A URL in a form for comparing. Slack links a bare name as http, with no slash."""
    url = url.partition("#")[0].replace("&amp;", "&")
    rest = re.sub(r"(?i)^https?://", "", url)
    return rest if "/" in rest else f"{rest}/"


def _in_order(tasks: Collection[Task]) -> Iterator[tuple[bool, str]]:
    """The texts that count, each with whether the model wrote it."""
    calls = {name: call for task in tasks for name, call in task.calls.items()}
    uploads = _peoples_files(tasks)
    for entry in sorted((e for task in tasks for e in task.entries), key=lambda e: e.seq):
        match entry.record:
            case Opened(message=message) | Joined(message=message):
                if not isinstance(message, JobResult):
                    yield False, message.text
                if isinstance(message, Words):
                    yield False, message.attached
                if isinstance(entry.record, Opened):
                    context = entry.record.context
                    yield False, f"{HER_REMARK.sub('', context)}\n{entry.record.knowledge}"
            case Completion(text=text, calls=made):
                written = (json.dumps(call.parsed(), ensure_ascii=False) for call in made)
                yield True, "\n".join([text, *written])
            case Ended(reply=reply):
                yield True, reply
            case Finished(call=call, outcome="done", text=text):
                # What she printed herself stays hers, wherever it turns up later.
                yield _is_her_own(calls[call], uploads), text


def _is_her_own(call: Call, uploads: Collection[str]) -> bool:
    if call.name == "read_file":
        return not any(str(value) in uploads for value in (call.parsed() or {}).values())
    return call.name == "cmd"


def _peoples_files(tasks: Collection[Task]) -> set[str]:
    """The names of people's files, less any name under which she has sent one of her own."""
    names = {file.name for task in tasks for message in task.words for file in message.files}
    results = [finished.text for task in tasks for finished in task.all(Finished)]
    return {name for name in names if not any(f"[{name} is now in" in text for text in results)}
