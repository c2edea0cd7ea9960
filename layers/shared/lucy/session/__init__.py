"""A thread's log: its records, and the tasks and transcript that are read from them."""
