"""Counts round trips in sequence by what waits for what, so that no clock is involved.

Each thread has a depth. A call to AWS or Slack adds one. Work handed to another thread starts at
the giver's depth, and whoever waits for it goes on from the deeper of the two.
"""

import sys
import threading
from concurrent import futures

from botocore.client import BaseClient
from slack_sdk import WebClient


class Chain:
    def __init__(self, patch):
        self.calls = []
        """Each call's name, with the calls that had to end before it could start."""
        self._local = threading.local()
        self._count(patch, BaseClient, "_make_api_call")
        self._count(patch, WebClient, "api_call")
        self._follow_work(patch)
        self._follow_waits(patch)

    @property
    def behind(self):
        """The longest run of calls that this thread has waited for."""
        return getattr(self._local, "behind", ())

    def restart(self):
        self._local.behind = ()
        self.calls.clear()

    def _join(self, future):
        self._local.behind = max(self.behind, *getattr(future, "ends", ()), (), key=len)

    def _count(self, patch, owner, method):
        real = getattr(owner, method)

        def call(client, name, *args, **kwargs):
            self.calls.append((name, self.behind))
            self._local.behind = (*self.behind, name)
            return real(client, name, *args, **kwargs)

        patch.setattr(owner, method, call)

    def _follow_work(self, patch):
        real = futures.ThreadPoolExecutor.submit

        def submit(pool, work, /, *args, **kwargs):
            start, ends = self.behind, []

            def run():
                self._local.behind = start
                try:
                    return work(*args, **kwargs)
                finally:
                    ends.append(self.behind)

            future = real(pool, run)
            future.ends = ends
            return future

        patch.setattr(futures.ThreadPoolExecutor, "submit", submit)

    def _follow_waits(self, patch):
        def joining(real):
            def wait_for_one(future, timeout=None):
                try:
                    return real(future, timeout)
                finally:
                    self._join(future)

            return wait_for_one

        def wait(*args, **kwargs):
            outcome = futures.wait(*args, **kwargs)
            for future in outcome.done:
                self._join(future)
            return outcome

        for name in ("result", "exception"):
            patch.setattr(futures.Future, name, joining(getattr(futures.Future, name)))
        for name, module in list(sys.modules.items()):
            if name.startswith("lucy.") and vars(module).get("wait") is futures.wait:
                patch.setattr(module, "wait", wait)
