"""How far a message from `lucy doctor` has come. The doctor reads it while the agent writes."""

from dataclasses import dataclass
from typing import Literal

from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

CHECKUPS = Kind("checkup", "How far a message from `lucy doctor` has come", nobody, 3_600)

Step = Literal["agent", "slack", "model", "sandbox"]


@dataclass(frozen=True)
class Finding:
    is_well: bool
    text: str


def begin(table: Table, name: str) -> None:
    item = {"expires": CHECKUPS.expiry(table)}
    table.put(CHECKUPS.key(name=name), item, "attribute_not_exists(#pk)")


def note(table: Table, name: str, step: Step, finding: Finding) -> bool:
    """Note a step's finding. False if it has one already, or the checkup has gone."""
    change, is_new = f"SET #{step} = :found", f"#expires > :now AND attribute_not_exists(#{step})"
    found = {"is_well": finding.is_well, "text": finding.text}
    return bool(
        table.update(CHECKUPS.key(name=name), change, is_new, found=found, now=table.after(0))
    )


def findings(table: Table, name: str) -> dict[str, Finding] | None:
    """The findings so far, by step. None if triage has not begun the checkup."""
    if (item := table.get(CHECKUPS.key(name=name))) is None:
        return None
    return {step: Finding(**found) for step, found in item.items() if isinstance(found, dict)}
