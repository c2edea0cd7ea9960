"""The few blocks of Block Kit that her cards and her Home tab are made of."""

from lucy.conversation import Json


def section(text: str) -> Json:
    return {"type": "section", "text": _mrkdwn(text)}


def footnote(text: str) -> Json:
    return {"type": "context", "elements": [_mrkdwn(text)]}


def header(text: str) -> Json:
    return {"type": "header", "text": plain_text(text)}


def button(label: str, action: str, value: str) -> Json:
    return {"type": "button", "text": plain_text(label), "action_id": action, "value": value}


def plain_text(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _mrkdwn(text: str) -> Json:
    # Without `verbatim`, Slack makes a ping of a plain @everyone and a link of any URL.
    return {"type": "mrkdwn", "text": text, "verbatim": True}
