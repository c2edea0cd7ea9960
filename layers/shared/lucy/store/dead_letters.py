"""Messages that no worker could finish, kept for replay."""

import json
from dataclasses import asdict

from lucy.conversation import Message
from lucy.store import keys
from lucy.store.table import DAY, Table


def keep(table: Table, message: Message, days: int) -> None:
    text = json.dumps(asdict(message), ensure_ascii=False)
    table.put(keys.dead_letter(message), {"message": text, "expires": table.after(days * DAY)})
