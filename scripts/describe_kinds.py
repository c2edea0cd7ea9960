"""Write the table of what is stored into docs/memory.md, from the declared kinds."""

import re
from pathlib import Path

from lucy.store.kinds import Kind, every_kind

PAGE = Path(__file__).parents[1] / "docs/memory.md"
HEAD = "| What | Who can see it | For how long |\n|---|---|---|\n"


def updated(page: str) -> str:
    rows = "".join(f"| {kind.what} | {kind.seen_by} | {_kept(kind)} |\n" for kind in every_kind())
    before, head, after = page.partition(HEAD)
    return before + head + rows + re.sub(r"\A(\|.*\n)*", "", after)


def _kept(kind: Kind) -> str:
    if isinstance(kind.lifetime, str):
        return kind.lifetime
    units = {"day": 86_400, "hour": 3_600, "minute": 60}
    unit = next(name for name, seconds in units.items() if kind.lifetime >= seconds)
    count = kind.lifetime // units[unit]
    return f"1 {unit}" if count == 1 else f"{count} {unit}s"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
