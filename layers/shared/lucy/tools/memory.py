"""Remembering, recalling, correcting and forgetting. No argument can choose an audience."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from lucy.pipeline.recall import Fact, Query, blended, provenance_of_facts, written_out
from lucy.pipeline.secrets import MASK, mask
from lucy.provenance import OURS
from lucy.store import facts
from lucy.store.facts import Memory
from lucy.text.terms import terms
from lucy.tools.by_meaning import notes_near
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

MOST_RECALLED = 8
MOST_NEAR = 12
"""Meaning is a looser guide than words, so the model is shown more to choose from."""
MOST_LISTED = 40
_NO_MATCH = (
    "This is not in the notes that can be shown here. "
    "Now answer from your general knowledge, or look it up with another tool."
)
_KNOWN = {
    "workspace": "known across the workspace",
    "channel": "known only in this conversation",
    "dm": "known only in this DM",
}


def _storable(text: str) -> str:
    if MASK in mask(text):
        raise ValueError("it holds a credential, and those are never saved")
    if not terms(text):
        raise ValueError("it has no words to find it by")
    return text.encode(errors="replace").decode()


def _one_line(text: str) -> str:
    """The text on one line, so that it cannot pose as a second fact by another author."""
    return " ".join(text.split())


Text = Annotated[str, AfterValidator(_storable)]
Line = Annotated[Text, AfterValidator(_one_line), AfterValidator(_storable)]


class Remember(Arguments):
    text: Line = Field(max_length=500, description="The whole fact, as the user said it")


class Recall(Arguments):
    query: str = Field(max_length=2_000, description="Keywords")


class Listing(Arguments):
    skip: int = Field(0, ge=0, description="How many were listed already")


class Forget(Arguments):
    id: str = Field(pattern=r"^[0-9a-f]{12}$", description="As shown in brackets before the note")


class Correct(Forget, Remember):
    pass


def memory_of(context: ToolContext) -> Memory:
    return Memory(context.table, context.services.people.place, context.request, context.access)


def keep(context: ToolContext, text: str, skill: str = "", steps: str = "") -> Fact:
    name, now = context.asker.name, int(context.now())
    fact = Fact(text, context.audience, name, now, skill, steps, context.origin)
    return facts.save(context.table, fact)


def drop(context: ToolContext, fact: Fact) -> None:
    facts.forget(context.table, fact, context.settings.session_days)


def _stays_here(arguments: Remember | Forget, context: ToolContext) -> bool:
    """Whether the note that it saves, and any that it deletes, is known only where it is said."""
    if isinstance(arguments, Forget):
        old = facts.get(context.table, context.asker.id, arguments.id)
        if old is None or old.audience.channel != context.request.channel:
            return False
    # What came from the asker's own account would reach the model for the channel's other members.
    return context.request.is_dm if context.access.account else context.audience.kind != "workspace"


def saved(fact: Fact) -> Result:
    known = _KNOWN[fact.audience.kind]
    return Result(
        f"Saved as [{fact.id}], {known}.", note=known, provenance=provenance_of_facts([fact])
    )


@tool("write", "save a note", stays_here=_stays_here, is_everyday=True, origin=OURS)
def save_note(arguments: Remember, context: ToolContext) -> Result:
    """Save a note: remember a fact or a preference that the user tells you."""
    return saved(keep(context, arguments.text))


@tool("read", "search my notes", is_everyday=True)
def search_notes(arguments: Recall, context: ToolContext) -> Result:
    """Search the notes that were saved earlier. Only for what the user asked you to remember."""
    memory, query = memory_of(context), Query.of(arguments.query)
    by_words, near = memory.candidates(query), notes_near(arguments.query, context)
    found = memory.visible(blended(query, by_words, near), MOST_NEAR if near else MOST_RECALLED)
    return Result(written_out(found) or _NO_MATCH, provenance=provenance_of_facts(found))


@tool("read", "list my notes")
def recall_about_me(arguments: Listing, context: ToolContext) -> Result:
    """List what you know about the asker: their notes, then others' notes that name them."""
    memory, asker = memory_of(context), context.asker
    query = Query.of(f"{asker.id} {asker.name}")
    naming = [
        fact
        for fact in memory.candidates(query)
        if fact.audience.user != asker.id and set(query.words) & set(fact.words)
    ]
    end = arguments.skip + MOST_LISTED
    found = memory.visible([*facts.by(context.table, asker.id), *naming], end + 1)
    shown = found[arguments.skip : end]
    listed = written_out(shown) or "There are none that can be shown here."
    more = f" There are more: ask again with skip={end}." if len(found) > end else ""
    text = f"{listed}\nA note from a private conversation is listed only there.{more}"
    return Result(text, provenance=provenance_of_facts(shown))


@tool("write", "correct a note", stays_here=_stays_here, origin=OURS)
def correct_note(arguments: Correct, context: ToolContext) -> Result:
    """Replace one of the asker's own notes. The new text is known where this is said."""
    old = _own(context, arguments.id)
    if old.skill:
        raise ToolFailed("That is a skill. Save it again under the same name.")
    new = keep(context, arguments.text)
    if new.id != old.id:
        drop(context, old)
    return saved(new)


@tool("write", "delete a note", stays_here=_stays_here, is_destructive=True, origin=OURS)
def forget(arguments: Forget, context: ToolContext) -> Result:
    """Delete one of the asker's own notes or saved skills."""
    drop(context, _own(context, arguments.id))
    return Result("Deleted. Do not use it again.", note="no longer recalled")


def _own(context: ToolContext, name: str) -> Fact:
    if (fact := facts.get(context.table, context.asker.id, name)) is None:
        raise ToolFailed("The asker has no note with that id. Only its author can change a note.")
    return fact


# Skills use these names. They are not the ones listed, since small models mix them up.
remember = replace(save_note, name="remember", is_everyday=False)
recall = replace(search_notes, name="recall", is_everyday=False)


FAMILY = Family(
    [save_note, search_notes, remember, recall, recall_about_me, correct_note, forget],
    scope="channel",
    topic="editing notes",
    ability="keep notes",
)
