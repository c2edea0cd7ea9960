"""A stand-in for Slack, for the local stack and the tests."""

from lucy.local.slack.events import SignedRequest
from lucy.local.slack.records import LUCY, TEAM, Call, Change, Channel, Message, Person
from lucy.local.slack.server import SlackServer
from lucy.local.slack.workspace import Workspace

__all__ = [
    "LUCY",
    "TEAM",
    "Call",
    "Change",
    "Channel",
    "Message",
    "Person",
    "SignedRequest",
    "SlackServer",
    "Workspace",
]
