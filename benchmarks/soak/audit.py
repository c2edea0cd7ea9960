"""The five counts, from what is in Slack and in the tracker. It never reads her table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations

from benchmarks.soak.crowd import Sent, tag_of
from benchmarks.soak.model import MARKER, title_of
from lucy.local.slack import Message

LOST, DOUBLED, REPEATED = "messages lost", "replies doubled", "writes repeated"
MISPLACED, LEFT_ON = "replies in the wrong thread or order", "statuses left on"


@dataclass(frozen=True)
class Evidence:
    sent: dict[str, Sent]
    replies: list[Message]
    titles: list[str]
    task_of: dict[str, str]
    statuses: list[str]
    """Working statuses, progress messages and open cards that still show."""


@dataclass
class Audit:
    breaches: dict[str, list[str]]
    endings: Counter[str] = field(default_factory=Counter)


def audit(seen: Evidence) -> Audit:
    answers = _answers(seen)
    result = Audit(
        {
            LOST: [marker for marker in seen.sent if _is_lost(marker, answers[marker], seen)],
            DOUBLED: [marker for marker, posts in answers.items() if len(posts) > 1],
            REPEATED: [title for title, times in Counter(seen.titles).items() if times > 1],
            MISPLACED: _strays(seen, answers) + _out_of_order(seen, answers),
            LEFT_ON: seen.statuses,
        }
    )
    result.endings.update(tag_of(posts[0])["outcome"] for posts in answers.values() if posts)
    return result


def _answers(seen: Evidence) -> dict[str, list[Message]]:
    """The posts that settle each message: by its marker, or else by the post's own tag."""
    by_ts = {sent.message["ts"]: marker for marker, sent in seen.sent.items()}
    answers = defaultdict(list)
    for post in seen.replies:
        tag = tag_of(post)
        named = by_ts.get(tag["key"].partition("/")[0], "")
        markers = set(MARKER.findall(post["text"]))
        if tag["outcome"] != "answered":  # A failure also speaks for what had joined its task.
            markers = {named, *(each for each, task in seen.task_of.items() if task == named)}
        elif named and seen.sent[named].line.kind == "greeting":
            markers.add(named)
        for marker in markers or {""}:
            answers[marker].append(post)
    return answers


def _is_lost(marker: str, posts: list[Message], seen: Evidence) -> bool:
    """So is one that she gave up on, and a write that never ran unless she said so."""
    if not posts or tag_of(posts[0])["outcome"] == "abandoned":
        return True
    is_undone = seen.sent[marker].line.kind == "write" and title_of(marker) not in seen.titles
    is_told = tag_of(posts[0])["outcome"] != "answered" or any(
        title_of(marker) in line and ("Outcome unknown" in line or "Failed to" in line)
        for line in posts[0]["text"].splitlines()
    )
    return is_undone and not is_told


def _strays(seen: Evidence, answers: dict[str, list[Message]]) -> list[str]:
    def belongs(post: Message, sent: Sent) -> bool:
        # A line at the top of a DM may join a task in another of its threads.
        may_join = sent.message["channel"][0] == "D" and "thread_ts" not in sent.message
        is_in_place = post.get("thread_ts") == sent.root or (may_join and "thread_ts" in post)
        return is_in_place and post["channel"] == sent.message["channel"]

    return [
        marker or f"{post['ts']} answers nothing"
        for marker, posts in answers.items()
        for post in posts
        if marker not in seen.sent or not belongs(post, seen.sent[marker])
    ]


def _out_of_order(seen: Evidence, answers: dict[str, list[Message]]) -> list[str]:
    """She is held to the order of two messages only if Slack delivered them in that order."""
    threads = defaultdict(list)
    for marker, sent in seen.sent.items():
        if answers[marker] and answers[marker][0].get("thread_ts") == sent.root:
            threads[sent.root].append((sent, answers[marker][0]["ts"]))
    return [
        f"{later.line.marker} before {earlier.line.marker}"
        for thread in threads.values()
        for (earlier, its_reply), (later, other_reply) in permutations(thread, 2)
        if earlier.message["ts"] < later.message["ts"]
        and earlier.accepted < later.offered
        and its_reply > other_reply
    ]
