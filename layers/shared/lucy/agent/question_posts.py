"""A server's question in Slack. A form goes in the thread, and a link only to the asker."""

from dataclasses import dataclass

from lucy.conversation import Json, Request
from lucy.pipeline.mrkdwn import escape, inert
from lucy.question import Question
from lucy.services import Services
from lucy.session.records import Asked, Decided
from lucy.slack import history, questions
from lucy.slack.blocks import section
from lucy.slack.cards import Card
from lucy.store import links
from lucy.store.links import Link

IN_YOUR_DM = "The link is in your DM with me."


@dataclass(frozen=True)
class Shown:
    """What is posted for a question."""

    text: str
    here: list[Json]
    privately: list[Json]
    """For the asker's DM, if that is another place."""


def prepare(services: Services, request: Request, asked: Asked, question: Question) -> Shown:
    """Store the link, if there is one, and return the posts."""
    app, card = inert(question.server), Card(request, asked.card, (), asked.deadline)
    form = questions.form(question)
    if question.way == "connect":
        link = _link(request, asked, question)
        links.save(services.table, link, asked.deadline)
        url = f"{services.settings.accounts_url}/connect/{link.user}/{link.name}"
        private = [section(f"<{escape(url)}|Connect {app}>. The link works only for you.")]
        text = f"I need {_wanted(question, app)}, and I'll go on once you've connected it."
        labels: tuple[str, ...] = ("Cancel",)
    else:
        private = questions.pages(question)
        text = (
            f"The {app} app has a question." if form else f"The {app} app asks you to open a page."
        )
        labels = ("Send" if form else "Done", "Cancel" if question.was_refused else "Decline")
    is_apart = bool(private) and not request.is_dm
    opening = f"<@{request.user}> {text} {IN_YOUR_DM * is_apart}".rstrip()
    body = [*([] if is_apart else private), *form]
    thread = f"<{history.permalink(request.thread, request.thread_ts)}|your thread>"
    about = section(f"For {thread} in <#{request.channel}>: {text}")
    return Shown(text, card.with_a_question(opening, body, *labels), [about, *private] * is_apart)


def _wanted(question: Question, app: str) -> str:
    is_for_more = (question.challenge or {}).get("error") == "insufficient_scope"
    return f"more access to your {app} account" if is_for_more else f"your own {app} account"


def close(
    services: Services, request: Request, asked: Asked, question: Question, decided: Decided | None
) -> str:
    """Take back the link, if there is one, and return what the card now says."""
    app = inert(question.server)
    if question.way == "connect":
        links.delete(services.table, _link(request, asked, question))
    if decided is None or decided.answer is None:
        if question.way == "connect":
            return f"I'm no longer waiting for {app} to be connected."
        return f"The {app} app got no answer here."
    if question.way == "connect":
        return f"<@{request.user}> connected {app}."
    verb = "answered" if decided.answer.action == "accept" else "declined"
    return f"<@{request.user}> {verb} a question from {app}."


def _link(request: Request, asked: Asked, question: Question) -> Link:
    return Link(request.user, question.server, question.challenge, request.thread, asked.card)
