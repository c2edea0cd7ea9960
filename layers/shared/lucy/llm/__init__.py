"""The model."""

from lucy.llm.client import Model, Request
from lucy.llm.response import ModelFailed

__all__ = ["Model", "ModelFailed", "Request"]
