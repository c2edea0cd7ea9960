"""The demo model as a GGUF file: downloaded and converted once, then kept in the user's cache."""

import logging
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import disable_progress_bars

from lucy.local.errors import StackError

MODEL = "ibm-granite/granite-4.0-350m"
NAME_A_MODEL = "set OPENROUTER_API_KEY, or OPENAI_BASE_URL, OPENAI_API_KEY and LUCY_MODEL"
_SMALL_FILES = ("config.json", "tokenizer.json", "chat_template.jinja")
_WEIGHTS = "model.safetensors"


def fetch() -> Path:
    """The model's file, downloaded and converted if missing. Otherwise it needs no network."""
    if find_spec("xllamacpp") is None:
        raise StackError(
            f"The demo model's engine has no build for this system, so {NAME_A_MODEL}."
        )
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").expanduser() / "lucy"
    path = cache / "granite-4.0-350m-q8_0.gguf"
    if path.exists():
        return path
    from lucy.local.model.granite import convert  # numpy is slow to import.

    folder = _download()
    print("Converting the demo model for llama.cpp. This happens once.", file=sys.stderr)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        # Under another name until it is whole, so that an interruption leaves no half a model.
        with TemporaryDirectory(dir=cache) as drafts:
            convert(folder, draft := Path(drafts) / path.name)
            draft.replace(path)
    except OSError as error:
        raise StackError(f"Cannot write {path}: {error.strerror}. Set XDG_CACHE_HOME.") from error
    return path


def _download() -> Path:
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
            f"Check your connection and disk space, or {NAME_A_MODEL}."
        ) from error
