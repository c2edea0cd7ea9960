"""A task's posts that change later: its progress message and its approval cards."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from lucy.services import Services
from lucy.session.records import Posted, Posting
from lucy.session.session import Session
from lucy.session.tasks import Task
from lucy.slack.client import Refused
from lucy.slack.delivery import Delivery, Post


@dataclass(frozen=True)
class Posts:
    services: Services
    session: Session
    task: Task

    def named(self, name: str) -> Post:
        return Post(self.session.thread, f"{self.task.id}/{name}", "", after=self.task.id)

    def make(self, post: Post, delivery: Delivery) -> Posted:
        return Posted(post.key, delivery.post_once(post, partial(self.session.fence, self.task)))

    def known(self, key: str) -> Posted | None:
        return next((each for each in reversed(self.task.all(Posted)) if each.key == key), None)

    def unsettled(self, kind: str) -> list[Post]:
        """Those that may be in Slack and have not had their last edit or deletion."""
        tried = dict.fromkeys(posting.key for posting in self.task.all(Posting))
        settled = {posted.key for posted in self.task.all(Posted) if posted.is_settled}
        keys = [key for key in tried if key.startswith(f"{self.task.id}/{kind}/")]
        return [replace(self.named(""), key=key) for key in keys if key not in settled]

    def settle(self, post: Post, change: Callable[[str], None]) -> None:
        """Make a post's last change, given its `ts`. It may be made twice, so it needs no fence."""
        self.session.lease.check()
        known, ts = self.known(post.key), ""
        with suppress(Refused):  # Someone has deleted it, say.
            ts = known.ts if known else self.services.delivery.find(post) or ""
            if ts:
                change(ts)
        self.session.append(self.task, Posted(post.key, ts, is_settled=True))
