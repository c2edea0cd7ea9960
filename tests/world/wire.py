"""The one line that every call of Lucy's to the outside crosses, so that tests can cut it."""

import threading
from collections import defaultdict
from contextlib import contextmanager

from botocore.exceptions import EndpointConnectionError


class Killed(BaseException):
    """Unwinds a function that has died. Nothing that it tries on the way out gets through."""


class Wire:
    def __init__(self):
        self.crossed = []
        """The name of each call, such as `PutItem`, `chat.postMessage` or `model`."""
        self.is_dead = False
        self.down = (), nothing
        """The starts of the names that are out of service, and a test of whether they still are."""
        self._hooks = defaultdict(list)
        self._lock = threading.Lock()

    def before(self, name, action, times=1):
        """Run `action` just before the next calls of this name."""
        self._hooks["before", name] += [action] * times

    def after(self, name, action, times=1):
        self._hooks["after", name] += [action] * times

    def kill(self):
        self.is_dead = True

    @contextmanager
    def aside(self):
        """Let calls through unseen, for the part of a test that is not under test."""
        hooks, crossed = self._hooks, self.crossed
        self._hooks, self.crossed = defaultdict(list), []
        yield
        self._hooks, self.crossed = hooks, crossed

    def carry(self, name, call):
        """Serve an HTTP call. A dead caller's is dropped."""
        self._cross("before", name, ConnectionError)
        result = call()
        self._cross("after", name, ConnectionError)
        return result

    def tap(self, client):
        def listen(moment):
            return lambda model, **_: self._cross(moment, model.name, Killed)

        client.meta.events.register("before-call", listen("before"))
        client.meta.events.register("after-call", listen("after"))
        return client

    def _cross(self, moment, name, death):
        with self._lock:
            if moment == "before" and not self.is_dead:
                self.crossed.append(name)
            due = [] if self.is_dead else [self._hooks[moment, each] for each in (name, "*")]
            actions = [hooks.pop(0) for hooks in due if hooks]
        for action in actions:
            action()
        if self.is_dead:
            raise death
        if moment == "before" and name.startswith(self.down[0]) and self.down[1]():
            (aws_outage if death is Killed else drop)()


def nothing():
    pass


def drop():
    raise ConnectionError


def aws_outage():
    raise EndpointConnectionError(endpoint_url="http://127.0.0.1")
