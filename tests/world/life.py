"""What people do with her that leaves something stored."""

import json
from urllib.parse import urlencode

from lucy.local.slack import TEAM, events
from world.model import use


def call(office, tool, place=None, by=None, text="see to it", **arguments):
    """Have her use a tool, with approval if she asks, and return the request."""
    office.model.script = use(tool, arguments.get("arguments", arguments))
    request = office.ask(text, place, by=by)
    if '"button"' in json.dumps(office.slack.replies(request)):
        office.click(office.card(request), "Approve", by)
        office.work()
    office.model.script = lambda _: "Noted."
    return request


def result_of(office, tool, place=None, by=None, **arguments):
    """Have her use a tool that needs no card, and return what the model is told."""
    office.model.script = use(tool, arguments)
    office.ask("see to it", place, by=by)
    return office.model.asked[-1].results[-1]


def is_refused(office, tool, place=None, by=None):
    """Whether a tool is closed to this person there, even to a model that knows its name."""
    call(office, tool, place, by)
    return "no tool named" in office.model.asked[-1].results[-1]


def slash(office, text):
    form = {"command": "/lucy", "team_id": TEAM, "text": text, "user_id": office.ann.id}
    assert office.deliver(urlencode(form)) == 200


def thumb(office, reply, by):
    item = {"type": "message", "channel": reply["channel"], "ts": reply["ts"]}
    event = {"type": "reaction_added", "user": by.id, "reaction": "-1", "item": item}
    more = {"item_user": reply["user"], "event_ts": "1900000000.000001"}
    assert office.deliver(events.envelope(event | more)) == 200


def dead_letter(office, text="the poisonous request", place=None):
    office.wire.before("model", office.wire.kill, 6)
    return office.ask(text, place)


def link(message):
    return f"https://a.slack.com/archives/{message['channel']}/p{message['ts'].replace('.', '')}"


def settle_in(office):
    """Ann leaves a fact, a to-do, a reminder and a style. Returns her first thread."""
    root = call(office, "remember", arguments={"text": "The zebra releases go out on Thursdays"})
    call(office, "add_todo", office.dm, arguments={"text": "feed the zebra"})
    call(office, "set_reminder", office.dm, arguments={"text": "zebra time", "in_minutes": 90})
    slash(office, "style terse")
    thumb(office, office.slack.replies(root)[0], office.ann)
    return root
