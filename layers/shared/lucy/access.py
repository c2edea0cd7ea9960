"""Who may talk to her, what a request may draw on, who may be shown what, and what needs a card.

Code decides all four from who spoke and where. The model has no say in them.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args

from lucy.config import EVERYWHERE, Settings
from lucy.conversation import Json, Message, Person, Place, Risk, Scope
from lucy.provenance import OURS, Origin

if TYPE_CHECKING:
    from lucy.knowledge import Readers  # Triage never searches.

Standing = Literal["member", "guest", "outsider"]


@dataclass(frozen=True)
class Access:
    """What a request may draw on. If that narrows while its task is open, the task ends."""

    scope: Scope = "thread"
    servers: tuple[str, ...] = ()
    """The MCP servers that it may use."""
    cited: tuple[str, ...] = ()
    """The other public channels whose facts the thread has been shown in this era."""
    era: int = 0
    """Goes up when one of those turns private, which hides all that earlier tasks were shown."""
    account: str = ""
    """The person whose own accounts it has drawn on. No other person's request covers that."""
    collections: tuple[str, ...] = ()
    """The names of the collections of documents that it may search."""

    @classmethod
    def parse(cls, stored: Json) -> "Access":
        lists = {name: tuple(stored.get(name, ())) for name in ("servers", "cited", "collections")}
        era, account = int(stored.get("era", 0)), stored.get("account", "")
        return cls(stored.get("scope", "thread"), era=era, account=account, **lists)

    def includes(self, scope: Scope) -> bool:
        order = get_args(Scope)
        return order.index(self.scope) >= order.index(scope)

    def covers(self, other: "Access") -> bool:
        """Whether a task with this access may see the context and results of one with `other`."""
        return (
            self.includes(other.scope)
            and set(self.servers) >= set(other.servers)
            and set(self.cited) >= set(other.cited)
            and set(self.collections) >= set(other.collections)
            and other.account in ("", self.account)
            and (self.era == other.era or not other.includes("workspace"))
        )


@dataclass(frozen=True)
class Audience:
    """Where something was said, or is about to be."""

    kind: Literal["workspace", "channel", "dm"]
    """`workspace` is a channel that was public at the time."""
    channel: str
    user: str
    """Who was speaking."""
    is_inside: bool = True
    """Whether only members could read it. If not, nothing is brought in from elsewhere."""


def standing(message: Message, person: Person, settings: Settings) -> Standing:
    if message.organisation and person.organisation == message.organisation:
        is_foreign = False
    else:
        ours = ("", message.team, message.organisation)
        is_foreign = message.sender_team not in ours or person.team not in ours
    if is_foreign or person.is_stranger:
        return "outsider"
    return (
        "guest"
        if person.is_guest and message.channel not in settings.trusted_channels
        else "member"
    )


def is_admitted(message: Message, person: Person, settings: Settings) -> bool:
    allowed: dict[Standing, Collection[str]] = {
        "member": {EVERYWHERE},
        "guest": settings.guests_in,
        "outsider": settings.outsiders_in,
    }
    places = allowed[standing(message, person, settings)]
    return not person.has_left and (EVERYWHERE in places or message.channel in places)


def access_of(
    message: Message, person: Person, settings: Settings, *, has_outsiders: bool
) -> Access:
    """`has_outsiders` is whether any guest or outsider can read the place, even a silent one."""
    who = standing(message, person, settings)
    if who == "guest":
        return Access("thread")
    if has_outsiders or message.is_shared or who == "outsider":
        return Access("channel")
    servers = (each for each in settings.servers if each.serves(person.id, message.channel))
    return Access("workspace", tuple(each.name for each in servers))


def audience_of(message: Message, access: Access, place_of: Callable[[str], Place]) -> Audience:
    """Who can read the reply to a message, and so whatever its task stores."""
    place = "private" if message.is_dm else place_of(message.channel)
    is_inside = access.includes("workspace") and place != "shared"
    if message.is_dm:
        return Audience("dm", message.channel, message.user, is_inside)
    if is_inside and place == "public":
        return Audience("workspace", message.channel, message.user, is_inside)
    return Audience("channel", message.channel, message.user, is_inside)


def is_visible(said_in: Audience, here: Audience, place_of: Callable[[str], Place]) -> bool:
    """Whether words may be shown `here`. `place_of` asks Slack, so it is called last."""
    if said_in.kind == "dm":
        return here.kind == "dm" and (here.channel, here.user) == (said_in.channel, said_in.user)
    if said_in.channel == here.channel:
        # What members told her before outsiders joined was not said to the outsiders.
        return here.is_inside or not said_in.is_inside
    return said_in.kind == "workspace" and here.is_inside and place_of(said_in.channel) == "public"


def may_search(
    readers: "Readers | None",
    request: Message,
    access: Access,
    is_among: Callable[[str, Collection[str]], bool],
) -> bool:
    """People who are named search only in their DM, as others would read an answer elsewhere."""
    if not access.includes("workspace"):
        return False
    if readers is None or request.channel in readers.channels:
        return True
    return request.is_dm and is_among(request.user, readers.people)


def may_approve(approver: Person, call_of: Message, settings: Settings) -> bool:
    """Whether someone whom the operator has named may be shown a call, and decide on it."""
    is_member = standing(replace(call_of, sender_team=""), approver, settings) == "member"
    is_at_work = is_member and not (approver.has_left or approver.is_bot or approver.is_guest)
    return is_at_work and approver.id != call_of.user


def is_others(origin: Origin, asker: str) -> bool:
    return origin not in (OURS, asker)


Reason = Literal["in doubt", "approvers", "permit", "risky", "made-up URL", "others' words"]


@dataclass(frozen=True)
class Act:
    """All that decides whether a call needs a card."""

    risk: Risk
    is_in_doubt: bool
    """Whether an earlier call of the tool may or may not have taken effect."""
    opens_a_made_up_url: bool
    follows_others_words: bool
    stays_here: bool
    """Whether only those who can read the conversation can see what it changes."""
    is_trusted: bool
    """Whether the operator, or the asker in this thread, has allowed its tool."""
    has_approvers: bool = False
    gives_a_permit: bool = False
    """Whether it sets up a routine that may write without asking."""
    has_a_permit: bool = False


def why_ask(act: Act) -> Reason | None:
    if act.risk == "read" and not act.has_approvers:
        return "made-up URL" if act.opens_a_made_up_url else None
    if act.is_in_doubt:
        return "in doubt"
    if act.has_approvers or act.gives_a_permit:
        return "approvers" if act.has_approvers else "permit"
    if act.has_a_permit:
        return None
    if act.risk == "approve":
        return "risky"
    # They may be what put the idea in the model's head.
    is_free = act.stays_here or act.is_trusted
    return "others' words" if act.follows_others_words and not is_free else None
