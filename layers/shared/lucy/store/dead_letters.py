"""Messages that no worker could finish, kept for replay."""

from lucy.conversation import Request
from lucy.store import keys, migrations
from lucy.store.table import DAY, Table

PARTITION = "dead"


def keep(table: Table, message: Request, days: int) -> None:
    text = message.to_json()
    table.put(keys.dead_letter(message), {"message": text, "expires": table.after(days * DAY)})


def every(table: Table) -> list[Request]:
    """Oldest first."""
    items = table.query("#pk = :dead", dead=PARTITION)
    return sorted(map(migrations.message_in, items), key=lambda m: m.ts)
