"""An embedding model, run on the CPU: a text in, and what it means out, as a vector."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Floats = NDArray[np.float32]
Stored = NDArray[np.int8]
"""Vectors as they are kept: a quarter of the size, and they find the same passages."""

MOST_TOKENS = 512
_SCALE = 254
_ROWS_AT_ONCE = 128  # As floats they then stay in the CPU's cache.


class Encoder:
    """Takes one text at a time, on one thread. A batch would spend its time on padding."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def vector(self, text: str) -> Floats:
        mean: Floats = self._states(text).mean(axis=0)
        return mean / max(float(np.linalg.norm(mean)), 1e-9)

    def stored(self, text: str) -> Stored:
        return np.rint(self.vector(text) * _SCALE).clip(-127, 127).astype(np.int8)

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to have a token of its own."""
        return len(self._tokenizer.encode(word, add_special_tokens=False, padding=None).ids) == 1

    def _states(self, text: str) -> Floats:
        found = self._tokenizer.encode(text, padding=None, truncation=Truncation(MOST_TOKENS))
        given = {
            "input_ids": found.ids,
            "attention_mask": found.attention_mask,
            "token_type_ids": found.type_ids,
        }
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, inputs)[0][0], np.float32)


def nearness(vectors: Stored, to: Floats) -> Floats:
    """The cosine of each."""
    chunks = (vectors[at : at + _ROWS_AT_ONCE] for at in range(0, len(vectors), _ROWS_AT_ONCE))
    return np.concatenate([each.astype(np.float32) @ to for each in chunks]) / np.float32(_SCALE)
