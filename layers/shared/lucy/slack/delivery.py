"""The one way out to Slack: guarded, tagged, with unfurling off, and never twice."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lucy.conversation import Json, Message, NewFile, Request, Thread, is_broadcast
from lucy.pipeline.mrkdwn import guard, split
from lucy.slack import history
from lucy.slack.client import Refused, Slack, SlackFailed, Unsure
from lucy.slack.text import files_of, plain
from lucy.telemetry import log_failure

FILE_PAST_CHARACTERS = 40_000
ATTEMPTS = 3
SETTLE_SECONDS = 3
"""How long a post with no clear answer is given to show up before it is sent again."""

Fence = Callable[[str], bool]
"""Called with a post's key before it is sent. It raises if this worker may no longer post, and
returns whether an earlier worker may have sent it already."""


@dataclass
class FenceInMemory:
    """A fence for a post with no record in a log. A second attempt looks before it posts."""

    was_tried: bool = False

    def __call__(self, _key: str) -> bool:
        is_in_doubt, self.was_tried = self.was_tried, True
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


def ready_post(request: Request) -> Post:
    key = f"{request.ts}/canned"
    return Post(request.thread, key, request.reply, request.ts, is_broadcast=is_broadcast(request))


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

    def whisper(self, to: Message, text: str) -> None:
        """Tell a sender something that only they see. It is a courtesy, so it may fail."""
        try:
            self.slack.call_once(
                "chat.postEphemeral",
                channel=to.channel,
                # Slack shows no private note in a thread that has no replies yet.
                thread_ts=None if to.is_top_level else to.thread_ts,
                user=to.user,
                text=guard(text, self.secrets),
            )
        except SlackFailed as error:
            log_failure("Could not send a private note", error)

    def publish_home(self, user: str, blocks: list[Json]) -> None:
        view = {"type": "home", "blocks": self._guarded(blocks)}
        self.slack.call("views.publish", user_id=user, view=view)

    def show_working(self, thread: Thread, is_working: bool) -> None:
        try:
            self.slack.call(
                "agents.sessions.setStatus",
                channel_id=thread.channel,
                thread_ts=thread.ts,
                status="processing" if is_working else "active",
            )
        except Refused as refusal:  # Not every workspace or channel has the status.
            log_failure("Slack refused the working status", refusal)

    def _content(self, post: Post) -> Json:
        tag = {"key": post.key, "kind": post.kind, "outcome": post.outcome, "last": post.is_last}
        return {
            "channel": post.thread.channel,
            "text": guard(post.text, self.secrets),
            "blocks": self._guarded(list(post.blocks)) or None,
            "metadata": {"event_type": history.POST_EVENT, "event_payload": tag},
        }

    def _guarded(self, node: Any) -> Any:
        if isinstance(node, list):
            return list(map(self._guarded, node))
        if isinstance(node, dict):
            return {key: self._guarded(value) for key, value in node.items()}
        return guard(node, self.secrets) if isinstance(node, str) else node

    def upload(self, post: Post, file: NewFile, fence: Fence) -> None:
        """Put a file in the post's thread. It carries no metadata, so it is known by its name."""

        def send() -> str:
            where = {"channel": post.thread.channel, "thread_ts": post.thread.ts}
            self.slack.call_once("files.upload_v2", file=file.content, filename=file.name, **where)
            return file.name

        def has_it(message: Json) -> bool:
            return any(each.name == file.name for each in files_of(message))

        self._once(post.key, fence, send, lambda: self._find(post, has_it))

    def try_upload(self, post: Post, file: NewFile, fence: Fence) -> str:
        """Upload a tool's file, and return a line that tells the model how that went."""
        try:
            self.upload(post, file, fence)
        except SlackFailed as error:
            return f"[{file.name} could not be uploaded: {error.code}]"
        return f"[{file.name} is now in the thread]"

    def _upload_whole(self, post: Post, text: str, fence: Fence) -> bool:
        whole = NewFile(f"answer-{post.after.replace('.', '')}.txt", plain(text).encode())
        try:
            self.upload(replace(post, key=f"{post.key}/file"), whole, fence)
        except SlackFailed as error:  # Many messages are better than no answer.
            log_failure("Could not upload a long answer", error)
            return False
        return True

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
        raise Unsure("no_answer")

    def _await(self, find: Callable[[], str | None]) -> str | None:
        if found := find():
            return found
        self.slack.clock.sleep(SETTLE_SECONDS)
        return find()

    def _find(self, post: Post, is_it: Callable[[Json], bool]) -> str | None:
        read = history.replies if post.thread.ts else history.top_level
        messages = read(self.slack, post.thread, after=post.after)
        return next((str(message["ts"]) for message in messages if is_it(message)), None)
