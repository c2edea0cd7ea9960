"""The reply as audio too. It comes after the text, so a failure here never costs that."""

import re
from functools import partial

import httpx2

from lucy.agent.shift import Run
from lucy.clients import speech
from lucy.conversation import NewFile
from lucy.session.records import Ended
from lucy.slack.client import SlackFailed
from lucy.slack.text import plain
from lucy.telemetry import log_failure

MOST_CHARACTERS = 2_500
NO_AUDIO = "I couldn't make the recording, so this one is text only."


def say_aloud(run: Run) -> None:
    request, opened = run.task.request, run.task.opened
    try:
        audio = speech.speak(_speakable(run.task.all(Ended)[-1].reply), opened.style, run.settings)
        file = NewFile(f"reply-{request.ts.replace('.', '')}.mp3", audio)
        run.services.delivery.upload(
            run.posts.named("audio"), file, partial(run.session.fence, run.task)
        )
    except (httpx2.HTTPError, speech.NoVoice, SlackFailed) as error:
        log_failure("Could not send a reply as audio", error)
        run.services.delivery.whisper(request, NO_AUDIO)


def _speakable(mrkdwn: str) -> str:
    text = re.sub(r"```.*?```", "(The code is in the text.)", mrkdwn, flags=re.DOTALL)
    text = re.sub(r"<[^<>|]*\|([^<>]*)>", r"\1", text)
    text = plain(re.sub(r"<[^<>]*>|https?://\S+|[`•\u200b]|(?<!\w)[*_~]|[*_~](?!\w)", "", text))
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[:MOST_CHARACTERS].rpartition(' ')[0]}… The rest is in the text."
