"""The models: one protocol, an adapter for each API, and the retries around them."""

from lucy.llm.model import CALL_SECONDS, ModelFailed, ModelRequest
from lucy.llm.models import Models

__all__ = ["CALL_SECONDS", "ModelFailed", "ModelRequest", "Models"]
