"""Keeps moto's KMS key from one run to the next, or no connected account could be read again."""

from lucy.local.database import Database
from lucy.local.keeper import backend


def kept(database: Database, arn: str) -> str:
    """Put the saved key in place of the new one at `arn`, or else save that. Returns its ARN."""
    keys, (prefix, _, new_id) = backend("kms").keys, arn.rpartition("/")
    key = keys.pop(new_id)
    if saved := database.read_bytes("key"):
        [(key.id, key.key_material)] = saved.items()  # A ciphertext names its key.
        key.arn = f"{prefix}/{key.id}"
    else:
        database.put("key", key.id, key.key_material)
    keys[key.id] = key
    return str(key.arn)
