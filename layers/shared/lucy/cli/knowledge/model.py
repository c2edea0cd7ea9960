"""Putting a model on a stack's shelf. The search function never goes to the hub itself."""

import argparse
import hashlib
import logging
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from lucy import parallel
from lucy.cli.admin import target
from lucy.documents.searching.encoder import Encoder
from lucy.knowledge import as_a_name
from lucy.local.errors import StackError
from lucy.store import facts, knowledge
from lucy.store.shelf import TOKENIZER, WEIGHTS, model_key

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_REVISIONS = {DEFAULT: "751bff37182d3f1213fa05d7196b954e230abad9"}
_FILES = {WEIGHTS: "onnx/model_quantized.onnx", TOKENIZER: "tokenizer.json"}


def start(arguments: argparse.Namespace) -> None:
    with target.stack(arguments) as stack:
        stack.require_search()
        before = knowledge.read(stack.table)
        model = in_place(stack, arguments.model) if arguments.model else before.model
        model = model or in_place(stack, DEFAULT)
        print(f"The model is {model}. Notes that it can find: {list_notes(stack):,}.")
        knowledge.set_model(stack.table, model)
    if model != before.model and before.collections:
        print("Each collection changes over with its next sync.")


def started(stack: target.Stack, model: str) -> str:
    """The stack's model, which is the default one if it had none."""
    if not model:
        model = in_place(stack, DEFAULT)
        list_notes(stack)
        knowledge.set_model(stack.table, model)
    return model


def list_notes(stack: target.Stack) -> int:
    """An earlier release saved its notes without listing them."""
    notes = facts.every(stack.table)
    return len(parallel.each(lambda note: facts.list_for_meaning(stack.table, note), notes))


def in_place(stack: target.Stack, name: str) -> str:
    """Return the model's folder on the shelf. That goes by its contents, as its vectors do."""
    files = {key: _fetched(name, file) for key, file in _FILES.items()}
    try:
        Encoder(files[WEIGHTS], files[TOKENIZER]).stored("a first try")
    except Exception as error:  # onnxruntime has a class for each way to fail, and no base.
        raise StackError(f"{name} is not an embedding model that I can run. {error}") from error
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files.values())).hexdigest()
    model = f"{as_a_name(Path(name).name)}-{digest[:8]}"
    for key, path in files.items():
        stack.shelf.copy(model_key(model, key), path)
    return model


def _fetched(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not (path := Path(name, file)).is_file():
            raise StackError(f"A model's folder needs {file}, and {name} has none.")
        return path
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    print(f"Fetching {file} of {name}.", file=sys.stderr)
    try:
        return Path(hf_hub_download(name, file, revision=_REVISIONS.get(name)))
    except Exception as error:  # The hub, its HTTP client and the disk each raise their own.
        raise StackError(
            f"Could not download {file} of {name} from Hugging Face ({type(error).__name__}). "
            "Check the name and your connection, or run `lucy knowledge start --model FOLDER`."
        ) from error
