"""From the model's Markdown to Slack's mrkdwn."""

from collections.abc import Collection

from lucy.pipeline.mrkdwn import escape, guard

NO_ANSWER = "I don't have an answer for that."


def process_output_sync(text: str | None, secrets: Collection[str] = ()) -> str:
    return guard(escape(text or "").strip(), secrets) or NO_ANSWER


async def process_output(text: str | None, secrets: Collection[str] = ()) -> str:
    return process_output_sync(text, secrets)
