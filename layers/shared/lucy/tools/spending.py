"""What the asker has spent."""

from lucy.provenance import OURS
from lucy.store import spend
from lucy.tools.tool import Arguments, Family, ToolContext, tool


@tool("read", "look up your spending", origin=OURS)
def my_spending(arguments: Arguments, context: ToolContext) -> str:
    """What the asker's own use of you has cost, and their daily limit. Nobody else's."""
    return spend.in_words(context.table, context.asker.id, context.settings.person_dollars)


FAMILY = Family([my_spending], topic="costs")
