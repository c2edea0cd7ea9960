"""Messages that no worker could finish, kept for replay."""

from lucy.conversation import Message
from lucy.store import keys
from lucy.store.table import DAY, Table


def keep(table: Table, message: Message, days: int) -> None:
    text = message.to_json()
    table.put(keys.dead_letter(message), {"message": text, "expires": table.after(days * DAY)})
