"""What a session's log can say. The names of these classes and fields are a stored format."""

from dataclasses import dataclass, field
from typing import Literal

from lucy.access import Access
from lucy.completion import Completion
from lucy.conversation import Json, Person, Request, Risk, Upload
from lucy.dialogue import Image
from lucy.provenance import Provenance, Quote
from lucy.question import Answer, Question

UNKNOWN = "Outcome unknown: the call started and no result came. It may have taken effect."
"""What the model is told of a write that has a `Started` and no `Finished`."""


@dataclass(frozen=True)
class Attachments:
    """What was read from some files."""

    text: str = ""
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Opened:
    """A request begins a task. All that the model is first shown for it is fixed here."""

    message: Request
    asker: Person
    intent: str = "tool_use"
    tier: str = "default"
    prompt: str = ""
    """The hash of the session's system prompt."""
    tools: str = ""
    """The hash of the session's list of tools."""
    modules: tuple[str, ...] = ()
    """The prompt modules that this task brings into the session."""
    instructions: str = ""
    """The text of the modules that the system prompt lacks. Only our own files go here."""
    known: tuple[str, ...] = ()
    knowledge: str = ""
    """Skills and company knowledge, by name and as text. They show only within `access`."""
    needs: tuple[str, ...] = ()
    may_have_parts: bool = False
    """Whether the model is asked to state the request's parts, for a checklist."""
    style: str = "default"
    tone: str = ""
    """How to deliver the reply."""
    is_spoken: bool = False
    at_work: bool = False
    depth: int = 0
    heard: tuple[Quote, ...] = ()
    """What was said before the request."""
    notes: tuple[Quote, ...] = ()
    context: str = ""
    """Any other data blocks that go before the request."""
    place: str = ""
    """The channel's name and topic, and who can read it."""
    is_public: bool = False
    standing_instructions: str = ""
    """What an admin has asked of her in the channel."""
    provenance: Provenance = Provenance()
    """That of the request and of all that is shown with it."""
    others_since: float = 0
    """If its only others' words are carried over from earlier in a DM, when those came in."""
    in_doubt: tuple[str, ...] = ()
    """The tools that were in doubt in the DM's last thread, where a retry may have been meant."""
    has_outsiders: bool = False
    """Whether the asker has less access than elsewhere, because of who else can read the place."""
    time: str = ""
    """The local time of the asker."""
    read_to: str = ""
    """The Slack thread has been read up to this `ts`."""
    access: Access = Access()
    """A later task whose access does not cover this sees only the request and its reply."""
    attachments: Attachments = Attachments()


@dataclass(frozen=True)
class Joined:
    """The asker added to the request while it was being worked on."""

    message: Request
    attachments: Attachments = Attachments()
    tone: str = ""
    provenance: Provenance = Provenance()


@dataclass(frozen=True)
class Shown:
    """The images that the last step asked to see."""

    attachments: Attachments


@dataclass(frozen=True)
class Unseen:
    """The model refused a request with images, so those before this are no longer sent."""


@dataclass(frozen=True)
class Started:
    """Written before a tool runs. With no `Finished` after it, the outcome is unknown."""

    call: str
    wording: str
    risk: Risk


CallOutcome = Literal["done", "erred", "unfinished", "unknown", "failed", "skipped", "repeated"]
"""A write that `erred` has a result that is marked as an error, and may have done part of its work.
So may one that is `unfinished`, since its question was declined or not answered.
After the last three it is certain that nothing was done."""


@dataclass(frozen=True)
class Finished:
    call: str
    outcome: CallOutcome
    text: str
    note: str = ""
    uploads: tuple[Upload, ...] = ()
    provenance: Provenance = Provenance()
    is_withheld: bool = False
    """Whether the result may not be stored, so that `text` only stands in for it."""
    digest: str = ""
    """For a monitor's read that can be repeated, the hash of its whole result."""


@dataclass(frozen=True)
class Asked:
    """Calls wait for approval. A held card that still stands is asked again, by the same name."""

    card: str
    calls: tuple[str, ...]
    wordings: tuple[str, ...]
    shown: tuple[Json, ...]
    deadline: float
    reasons: tuple[str, ...] = ()
    """Why the card is needed."""
    offers: str = ""
    """The tool that the asker may allow for the rest of the thread, if any."""
    names: dict[str, str] = field(default_factory=dict)
    """What the ids in the calls stand for."""
    approvers: tuple[str, ...] = ()
    """The people of whom one must approve, if the asker may not."""
    is_referred: bool = False
    """Whether the asker has agreed, so that the card is with the approvers."""
    reply: tuple[str, ...] = ()
    """For a card that stands again, the messages of her reply to what held it."""
    question: Question | None = None
    """What a server needs of the asker. Such a card approves nothing, and so has no calls."""

    @property
    def is_live(self) -> bool:
        """Whether a call waits for it on an open stream, which ends with its worker."""
        return self.question is not None and self.question.way == "live"


Verdict = Literal[
    "approved",
    "agreed",
    "held",
    "cancelled",
    "expired",
    "withdrawn",
    "outdated",
    "answered",
    "unanswered",
]
"""`agreed` sends the calls on to their approvers. A card is `held` until the model has read what
the asker wrote, and `outdated` if it could not be shown in time, so that its calls get a new one.
A question is `answered`. One on an open stream may stay `unanswered`, and its task goes on.
"""


@dataclass(frozen=True)
class Decided:
    card: str
    verdict: Verdict
    allows: str = ""
    by: str = ""
    """Who clicked."""
    answer: Answer | None = None


@dataclass(frozen=True)
class Erased:
    """These messages and notes, which the thread has shown the model, have since been deleted."""

    sources: tuple[str, ...]


@dataclass(frozen=True)
class Steered:
    """The supervisor looked. With no `trouble`, it let the work go on."""

    tier: str
    trouble: str = ""
    is_circling: bool = False


@dataclass(frozen=True)
class Reminded:
    """An answer was held back, because these parts of the checklist were still open."""

    parts: str
    links: tuple[str, ...] = ()
    """Or because nothing had supplied these links of it."""


@dataclass(frozen=True)
class Compacted:
    """A boundary: the model sees the summary in place of what came before `shown_from`."""

    shown_from: int
    read_from: int
    """The first entry to read. A task across the boundary is needed whole, for its receipt."""
    clip: int | None = None
    """The most characters shown of each result and context that precedes this record."""
    summary: str = ""
    access: Access = Access()
    modules: tuple[str, ...] = ()
    instructions: str = ""
    """The instructions of every task so far."""
    in_doubt: dict[str, int] = field(default_factory=dict)
    """What `tools_in_doubt` gave, since that outlasts the entries that it is read from."""
    provenance: Provenance = Provenance()
    allowed: tuple[tuple[str, str], ...] = ()
    """Each person and the tool that they have allowed."""


Outcome = Literal[
    "answered", "quiet", "failed", "refused", "stopped", "expired", "abandoned", "deleted"
]
"""`quiet` is a monitor's run with nothing to say. A `deleted` request gets no reply either.

`refused` is a failure that the request itself caused, so the model is not shown it again.
"""


@dataclass(frozen=True)
class Ended:
    """The task's work is over and its reply, as mrkdwn, is settled. Only delivery is left."""

    outcome: Outcome
    reply: str
    resets_at: int = 0
    """If a daily cap ended it, when that has room again."""


@dataclass(frozen=True)
class Posting:
    """Written before each post. A worker that finds it looks in Slack before posting again."""

    key: str


@dataclass(frozen=True)
class Posted:
    """Where a post is that will be edited or deleted, and whether that has been done."""

    key: str
    ts: str
    is_settled: bool = False


@dataclass(frozen=True)
class Closed:
    refusal: str = ""
    """Slack's error, if it would not take the reply."""
    sources: tuple[str, ...] = ()
    """The reply's messages."""
    was_moved: bool = False
    """Whether the reply went to the asker's DM, since the place's readers had changed."""


Record = (
    Opened
    | Joined
    | Shown
    | Unseen
    | Completion
    | Started
    | Finished
    | Asked
    | Decided
    | Erased
    | Steered
    | Reminded
    | Compacted
    | Ended
    | Posting
    | Posted
    | Closed
)


@dataclass(frozen=True)
class Entry:
    seq: int
    at: float
    task: str
    """The `ts` of the request that it belongs to."""
    record: Record
