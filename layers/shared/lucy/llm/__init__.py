"""The models: one protocol, an adapter for each API, and the retries around them."""

from lucy.llm.model import CALL_SECONDS, ModelFailed, Request
from lucy.llm.models import Models

__all__ = ["CALL_SECONDS", "ModelFailed", "Models", "Request"]
