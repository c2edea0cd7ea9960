"""The public web: searching it, and reading it without reaching anything private."""


class WebFailed(Exception):
    """The message says why, for the model."""
