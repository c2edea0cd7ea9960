"""Putting a model on a stack's shelf. The search function never goes to the hub itself."""

import argparse
import hashlib
import logging
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download

from lucy import parallel
from lucy.cli.admin import target
from lucy.cli.knowledge.convert import convert
from lucy.documents.searching.encoder import Encoder
from lucy.documents.searching.part import Part
from lucy.flows.searching import Searcher
from lucy.knowledge import as_a_name, new_id
from lucy.local.errors import StackError
from lucy.store import facts, knowledge
from lucy.store.shelf import TOKENIZER, WEIGHTS, added_folder, model_key

DEFAULT = "sentence-transformers/all-mpnet-base-v2"
_REVISIONS = {DEFAULT: "e8c3b32edf5434bc2275fc9bab85f82640a19130"}


def start(arguments: argparse.Namespace) -> None:
    with target.stack(arguments) as stack:
        stack.require_search()
        before = knowledge.read(stack.table)
        model = in_place(stack, arguments.model) if arguments.model else before.model
        model = model or in_place(stack, DEFAULT)
        print(f"The model is {model}. Notes that it can find: {_adopt(stack, model):,}.")
    if model != before.model and before.collections:
        print("Each collection changes over with its next sync.")


def started(stack: target.Stack, model: str) -> str:
    """The stack's model, which is the default one if it had none."""
    if not model:
        _adopt(stack, model := in_place(stack, DEFAULT))
    return model


def _adopt(stack: target.Stack, model: str) -> int:
    """Bring over to the model all that no sync will. Return how many notes there are."""
    searcher = Searcher(stack.shelf)
    for collection in knowledge.read(stack.table).collections:
        for old in (each for each in collection.added if each.model != model):
            new = replace(old, part=added_folder(collection.name) + new_id(), model=model)
            [held] = Part(old.part, stack.shelf.path(old.part)).pages()
            searcher.put_page(new.part, model, held.page, held.passages)
            knowledge.add(stack.table, new)
            stack.shelf.delete([old.part])
    # An earlier release saved its notes without listing them.
    notes = parallel.each(partial(facts.list_for_meaning, stack.table), facts.every(stack.table))
    knowledge.set_model(stack.table, model)
    return len(notes)


def in_place(stack: target.Stack, name: str) -> str:
    """Return the model's folder on the shelf. That goes by its contents, as its vectors do."""
    with TemporaryDirectory() as scratch:
        files = {TOKENIZER: _fetched(name, TOKENIZER), WEIGHTS: Path(name, WEIGHTS)}
        try:
            if not files[WEIGHTS].is_file():
                files[WEIGHTS] = Path(scratch, WEIGHTS)
                config, weights = _fetched(name, "config.json"), _fetched(name, "model.safetensors")
                convert(config, weights, files[WEIGHTS])
            Encoder(files[WEIGHTS], files[TOKENIZER]).stored("a first try")
        except StackError:
            raise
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
