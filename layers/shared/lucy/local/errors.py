"""How the local stack says that it cannot go on."""


class StackError(Exception):
    """The stack cannot go on. The message is one line, for the person at the terminal."""
