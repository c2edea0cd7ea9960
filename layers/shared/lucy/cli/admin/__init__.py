"""An operator's commands. They act on a stack's stored data."""
