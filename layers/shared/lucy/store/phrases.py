"""Each tool's phrase, where it came from, and how often the tool is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

Source = Literal["rules", "unread", "model", "admin"]
PHRASES = Kind(
    "phrases",
    "How she words each tool, and its use count",
    nobody,
    "Until replaced",
    "Anyone, in her replies",
)


@dataclass(frozen=True)
class Phrase:
    tool: str
    wording: str
    source: Source
    uses: int = 0


def every(table: Table) -> list[Phrase]:
    return [
        Phrase(item["sk"], item["wording"], item["source"], int(item.get("uses", 0)))
        for item in PHRASES.items(table, page=1000)
    ]


def count(table: Table, used: Phrase) -> None:
    """Add to a tool's uses. A phrase that it already has is kept."""
    table.update(
        PHRASES.key(name=used.tool),
        "SET #wording = if_not_exists(#wording, :wording), "
        "#source = if_not_exists(#source, :source) ADD #uses :uses",
        wording=used.wording,
        source=used.source,
        uses=used.uses,
    )


def reword(table: Table, tool: str, wording: str, source: Source) -> None:
    """Set a tool's phrase. A model may set only one that the rules could not read."""
    key, change = PHRASES.key(name=tool), "SET #wording = :wording, #source = :source"
    values = {"wording": wording, "source": source}
    if source == "model":
        table.update(key, change, "#source = :unread", unread="unread", **values)
    else:
        table.update(key, change, **values)


def chosen(table: Table) -> Mapping[str, str]:
    """By tool, the phrases that differ from the rules'."""
    return {each.tool: each.wording for each in every(table) if each.source in ("model", "admin")}
