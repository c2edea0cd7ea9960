"""The public web: searching it, and reading it without reaching anything private."""


class WebFailed(Exception):
    """A search or a fetch failed. The message says why, for the model."""
