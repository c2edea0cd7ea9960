"""The work on one task: its session, its steps and its limits."""
