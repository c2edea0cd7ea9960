"""The least that an answer takes: one call to the model and, if asked, one post."""

from functools import cache
from typing import Any

import openai


@cache
def _model(url: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=url, api_key="scripted")


@cache
def _slack(token: str, url: str) -> Any:
    from slack_sdk import WebClient  # The cold baseline is openai alone.

    return WebClient(token, url)


def handler(event: dict[str, str], _context: object) -> None:
    answer = _model(event["model"]).chat.completions.create(
        model="bench/main", messages=[{"role": "user", "content": event["text"]}]
    )
    if "channel" in event:
        text = answer.choices[0].message.content
        _slack(event["token"], event["slack"]).chat_postMessage(channel=event["channel"], text=text)
