"""Finds the model's files in Hugging Face's cache, downloading them the first time."""

import logging
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import disable_progress_bars

from lucy.local.errors import StackError

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_WEIGHTS = "model.safetensors"
_SMALL_FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json")


def fetch() -> Path:
    """The folder that holds the model. Once it is whole, nothing touches the network."""
    cached = [try_to_load_from_cache(MODEL, name) for name in (*_SMALL_FILES, _WEIGHTS)]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    # Its warnings about retries would bury the one line that matters.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        with disable_progress_bars():
            for name in _SMALL_FILES:
                hf_hub_download(MODEL, name)
        return Path(hf_hub_download(MODEL, _WEIGHTS)).parent
    except Exception as error:  # The hub, its HTTP client and the disk each raise their own.
        raise StackError(
            f"Could not download the demo model {MODEL} ({type(error).__name__}). "
            "Check your connection and disk space, or set OPENROUTER_API_KEY."
        ) from error
