"""The one way out to Slack: guarded, tagged, with unfurling off, and never twice."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lucy.conversation import (
    Json,
    Message,
    NewFile,
    Request,
    ScheduledRun,
    Thread,
    Upload,
    is_broadcast,
)
from lucy.pipeline.mrkdwn import defused, guard, split
from lucy.pipeline.secrets import mask_configured
from lucy.provenance import OTHERS, OURS, Origin
from lucy.slack import history
from lucy.slack.client import NotTaken, Refused, Slack, SlackFailed, Unsure
from lucy.slack.text import plain
from lucy.telemetry import log_failure

FILE_PAST_CHARACTERS = 40_000
ATTEMPTS = 3
SETTLE_SECONDS = 3
"""How long a post with no clear answer is given to show up before it is sent again."""

Status = Literal["processing", "suspended", "active"]
"""How Slack shows a thread: she is working, waits for approval, or has nothing to do."""

Fence = Callable[[str], bool]
"""Called with a post's key before it is sent. It raises if this worker may no longer post, and
returns whether an earlier worker may have sent it already."""


@dataclass
class FenceInMemory:
    """A fence for posts with no record in a log. A second attempt at one looks before it posts."""

    is_resumed: bool = False
    """Whether an earlier worker may have sent them."""
    tried: set[str] = field(default_factory=set)

    def __call__(self, key: str) -> bool:
        is_in_doubt = self.is_resumed or key in self.tried
        self.tried.add(key)
        return is_in_doubt


@dataclass(frozen=True)
class Post:
    thread: Thread
    key: str
    """Names the post across retries and crashes."""
    text: str
    after: str
    """The `ts` of the message that it answers, and so where a search for it starts."""
    kind: Literal["reply", "progress", "card"] = "reply"
    blocks: Sequence[Json] = ()
    outcome: str = "answered"
    is_last: bool = True
    is_broadcast: bool = False
    is_exact: bool = False
    """A card, or what one showed. It holds no secret of hers, and no guess may mask any of it."""
    origin: Origin = OTHERS
    """That of the input which it was written under, for any other thread that reads it."""
    others_since: float = 0
    in_doubt: tuple[str, ...] = ()


def ready_post(request: Request) -> Post:
    key = f"{request.ts}/canned"
    origin = request.provenance.origin if isinstance(request, ScheduledRun) else OURS
    post = Post(request.thread, key, request.reply, request.ts, origin=origin)
    return replace(post, is_broadcast=is_broadcast(request))


@dataclass(frozen=True)
class Delivery:
    slack: Slack
    secrets: Collection[str]

    def reply(self, post: Post, fence: Fence, receipt: str = "") -> list[str]:
        """Post a reply of any length, in order, each part once. Return the `ts` of each."""
        text = guard(post.text, self.secrets)
        if len(text) > FILE_PAST_CHARACTERS and self._upload_whole(post, text, fence):
            text = "That came out too long for Slack, so the whole answer is in the file."
        parts = split(f"{text}\n\n{receipt}" if receipt else text)
        posts = (
            replace(post, key=f"{post.key}/{number}", text=part, is_last=number == len(parts))
            for number, part in enumerate(parts, 1)
        )
        return [self.post_once(each, fence) for each in posts]

    def post_once(self, post: Post, fence: Fence) -> str:
        """Post unless that has been done, and return the post's `ts`."""
        return self._once(post.key, fence, lambda: self.send(post), lambda: self.find(post))

    def send(self, post: Post) -> str:
        """Post without looking first, for a caller that knows this to be the first attempt."""
        posted = self.slack.call_once(
            "chat.postMessage",
            thread_ts=post.thread.ts or None,
            reply_broadcast=post.is_broadcast or None,
            unfurl_links=False,
            unfurl_media=False,
            **self._content(post),
        )
        return str(posted["ts"])

    def edit(self, post: Post, ts: str) -> None:
        # An update's default is to parse the text as if a person had typed it.
        self.slack.call("chat.update", ts=ts, parse="none", **self._content(post))

    def delete(self, thread: Thread, ts: str) -> None:
        self.slack.call("chat.delete", channel=thread.channel, ts=ts)

    def find(self, post: Post) -> str | None:
        return self._find(post, lambda message: history.tag(message).get("key") == post.key)

    def has_replied(self, post: Post) -> bool:
        """Whether the last part of a reply is in the thread."""

        def is_last_part(message: Json) -> bool:
            tag = history.tag(message)
            return bool(tag.get("last")) and tag["key"].startswith(f"{post.key}/")

        return self._find(post, is_last_part) is not None

    def whisper(self, to: Message, text: str, *, is_exact: bool = False) -> bool:
        """Tell a sender something that only they see. Return whether Slack took it."""
        try:
            self.slack.call_once(
                "chat.postEphemeral",
                channel=to.channel,
                # Slack shows no private note in a thread that has no replies yet.
                thread_ts=None if to.is_top_level else to.thread_ts,
                user=to.user,
                text=self._guarded(text, is_exact=is_exact),
            )
        except SlackFailed as error:
            log_failure("Could not send a private note", error)
            return False
        return True

    def publish_home(self, user: str, blocks: list[Json], exact: Sequence[Json] = ()) -> None:
        """`exact` goes on top, and no guess masks any of it."""
        on_top = self._guarded(list(exact), is_exact=True)
        view = {"type": "home", "blocks": [*on_top, *self._guarded(blocks)]}
        self.slack.call("views.publish", user_id=user, view=view)

    def set_status(self, thread: Thread, status: Status, title: str = "") -> None:
        try:
            self.slack.call(
                "agents.sessions.setStatus",
                channel_id=thread.channel,
                thread_ts=thread.ts,
                status=status,
                title=mask_configured(title, self.secrets) or None,
            )
        except Refused as refusal:  # Not every workspace or channel has the status.
            log_failure("Slack refused the working status", refusal)

    def _content(self, post: Post) -> Json:
        tag = {"key": post.key, "kind": post.kind, "outcome": post.outcome, "last": post.is_last}
        tag |= {"origin": post.origin, "others_since": str(int(post.others_since))}
        tag |= {"in_doubt": " ".join(post.in_doubt)} if post.in_doubt else {}
        return {
            "channel": post.thread.channel,
            "text": self._guarded(post.text, is_exact=post.is_exact),
            "blocks": self._guarded(list(post.blocks), is_exact=post.is_exact) or None,
            "metadata": {"event_type": history.POST_EVENT, "event_payload": tag},
        }

    def _guarded(self, node: Any, *, is_exact: bool = False) -> Any:
        if isinstance(node, list):
            return [self._guarded(each, is_exact=is_exact) for each in node]
        if isinstance(node, dict):
            return {key: self._guarded(value, is_exact=is_exact) for key, value in node.items()}
        if not isinstance(node, str):
            return node
        return (
            defused(mask_configured(node, self.secrets)) if is_exact else guard(node, self.secrets)
        )

    def upload(
        self, post: Post, file: NewFile, fence: Fence, known: Collection[str] = ()
    ) -> Upload:
        """Put a file in the post's thread, unless Slack will not take it.

        A file carries no metadata. It is found as one of hers, of that name, with no `known` id.
        """

        def send() -> str:
            where = {"channel": post.thread.channel, "thread_ts": post.thread.ts or None}
            sent = self.slack.call_once(
                "files.upload_v2", file=file.content, filename=file.name, **where
            )
            return str(sent["files"][0]["id"])

        def find() -> str | None:
            lucy = self.slack.call("auth.test")["user_id"]
            posts = self._since(post)
            hers = (f for each in posts if each.get("user") == lucy for f in each.get("files", ()))
            same = (str(each["id"]) for each in hers if each.get("name") == file.name)
            return next((each for each in same if each not in known), None)

        try:
            return Upload(file.name, self._once(post.key, fence, send, find))
        except (Refused, NotTaken) as error:
            log_failure("Could not upload a file", error)
            return Upload(file.name, error=error.code)

    def _upload_whole(self, post: Post, text: str, fence: Fence) -> bool:
        whole = NewFile(f"answer-{post.after.replace('.', '')}.txt", plain(text).encode())
        # If that fails, many messages are better than no answer.
        return bool(self.upload(replace(post, key=f"{post.key}/file"), whole, fence).id)

    def _once(
        self, key: str, fence: Fence, send: Callable[[], str], find: Callable[[], str | None]
    ) -> str:
        for _ in range(ATTEMPTS):
            if fence(key) and (found := self._await(find)):
                return found
            try:
                return send()
            except Unsure as error:
                log_failure("Slack's answer to a post was lost", error)
        if found := self._await(find):
            return found
        raise NotTaken("no_answer")

    def _await(self, find: Callable[[], str | None]) -> str | None:
        if found := find():
            return found
        self.slack.clock.sleep(SETTLE_SECONDS)
        return find()

    def _find(self, post: Post, is_it: Callable[[Json], bool]) -> str | None:
        return next((str(message["ts"]) for message in self._since(post) if is_it(message)), None)

    def _since(self, post: Post) -> Iterator[Json]:
        read = history.replies if post.thread.ts else history.top_level
        return read(self.slack, post.thread, after=post.after)
