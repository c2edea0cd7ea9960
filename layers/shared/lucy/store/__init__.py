"""The table, a file per kind of record, and the queue."""
