"""The receipt: every attempt of a task to change something, and how each ended."""

import json
import re
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress

from lucy.completion import Call
from lucy.conversation import Json
from lucy.pipeline.actions import render
from lucy.pipeline.mrkdwn import escape, inert
from lucy.session.records import Asked, Finished, Started
from lucy.session.tasks import Task
from lucy.slack.text import quoted

MOST_NAMED = 5
_LINES = {
    "done": "{Did}",
    "failed": "Failed to {do}",
    "erred": "Failed to {do}, or did only part of it",
    "unfinished": "Broken off at a declined or unanswered question: an attempt to {do}",
    "unknown": "Outcome unknown, so please check: I tried to {do}",
    "skipped": "Not carried out: an attempt to {do}",
    "repeated": "Skipped as a repeat: an attempt to {do}",
}
_TITLES = ("title", "summary", "subject", "text")
_KEYS = ("key", "identifier", "number", "id")
_LINKS = ("html_url", "web_url", "permalink", "link", "url")
_KEY = re.compile(r"\b[A-Z][A-Z0-9]+-\d+\b|(?<![\w&/])#\d+\b")
_LINK = re.compile(r"https?://[^\s<>|\"'`()\[\]]*[\w/=]")


def receipt(task: Task, *, is_bare: bool = False, only: Container[str] | None = None) -> str:
    """A line for each kind of change and its outcome. A bare one does not name their objects.

    `only` limits it to those calls.
    """
    results, approved = task.results, task.approved
    started = {each.call: each.wording for each in task.all(Started) if each.risk != "read"}
    asked = {
        c: w for each in task.all(Asked) for c, w in zip(each.calls, each.wordings, strict=True)
    }
    done = {
        c.fingerprint
        for c in task.calls.values()
        if c.id in results and results[c.id].outcome == "done"
    }
    last = {call.fingerprint: call for call in task.calls.values()}
    groups: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for call in (each for each in task.calls.values() if only is None or each.id in only):
        if wording := started.get(call.id) or asked.get(call.id) or call.change:
            result = results.get(call.id)
            outcome = _outcome(result, has_started=call.id in started)
            was_held_up = call.fingerprint in done or (
                call.id in asked and last[call.fingerprint] != call
            )
            if outcome == "skipped" and was_held_up:
                continue
            by = approved[call.id].by if call.id in approved and call.id in started else ""
            groups[outcome, wording, by].append("" if is_bare else _name(call, result))
    lines = [
        render(_LINES[outcome], wording, len(names))
        + _listed(names)
        + (f", approved by <@{by}>" if by else "")
        for (outcome, wording, by), names in groups.items()
    ]
    lines += _failed_uploads(task) if only is None else []
    return "\n".join(f"> {line}" for line in lines)


def subject(call: Call) -> str:
    """What a call is about: its title, its only argument, or else its arguments by name."""
    given = {k: v for k, v in (call.parsed() or {}).items() if isinstance(v, str | int | float)}
    if title := next((given[name] for name in _TITLES if given.get(name)), ""):
        return quoted(str(title), 50)
    if len(given) == 1:
        return quoted(str(*given.values()), 50)
    return quoted(", ".join(f"{name}: {value}" for name, value in given.items()), 80)


def _outcome(result: Finished | None, *, has_started: bool) -> str:
    if has_started:
        return result.outcome if result else "unknown"
    return "repeated" if result and result.outcome == "repeated" else "skipped"


def _failed_uploads(task: Task) -> list[str]:
    names = [quoted(each.name, 80) for each in task.uploads if not each.id]
    return [render(_LINES["failed"], "upload a file", len(names)) + _listed(names)] if names else []


def _listed(names: list[str]) -> str:
    shown = "; ".join(filter(None, names[:MOST_NAMED]))
    return f" ({shown}{'; …' if len(names) > MOST_NAMED else ''})" if shown else ""


def _name(call: Call, result: Finished | None) -> str:
    if result and result.note:
        return inert(result.note)
    if call.is_private:
        return ""
    made = _made(result.text, call.arguments) if result and result.outcome == "done" else []
    return ", ".join(filter(None, (subject(call), *made)))


def _made(result: str, arguments: str) -> list[str]:
    """The key and the link that a result gives its object. Of several, none is picked."""
    fields = _fields(result)
    text = "" if fields else result
    links = [fields[name] for name in _LINKS if _LINK.fullmatch(str(fields.get(name)))][:1]
    keys = [str(fields[name]) for name in _KEYS if isinstance(fields.get(name), str | int)][:1]
    links = _only_new(links or _LINK.findall(text), arguments)
    keys = _only_new(keys or _KEY.findall(_LINK.sub("", text)), arguments)
    return [*(quoted(key, 50) for key in keys), *(f"<{escape(link)}>" for link in links)]


def _only_new(found: list[str], arguments: str) -> list[str]:
    new = {each for each in found if each not in arguments and len(each) <= 300}
    return list(new) if len(new) == 1 else []


def _fields(result: str) -> Json:
    """The object in a result that is JSON. A server may wrap it, as in {"issue": {…}}."""
    with suppress(ValueError, RecursionError, AttributeError):
        outer = json.loads(result)
        inner = [value for value in outer.values() if isinstance(value, dict)]
        return dict(inner[0] if len(inner) == 1 and not outer.keys() & {*_KEYS, *_LINKS} else outer)
    return {}
