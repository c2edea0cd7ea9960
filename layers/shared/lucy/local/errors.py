"""How the local stack says that it cannot go on."""


class StackError(Exception):
    """Its message is one line, written for the person at the terminal."""
