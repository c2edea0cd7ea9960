"""The search function in the office, and folders of documents to sync."""

import json
import string

import numpy as np
import pytest

from lucy.local.serving import json_response
from lucy.store.shelf import Shelf
from lucy.store.workspace import Objects

DIMENSIONS = 256
SYNONYMS = (
    "parental maternity paternity baby newborn",
    "leave vacation holiday pto absence",
    "invoices billing bills payments",
    "contact handles responsible",
    "salary pay wages compensation",
    "laptop computer notebook",
    "zebra okapi",
)
"""The words of each line mean the same to the toy model."""


def write_toy_model(folder):
    """A real ONNX file and tokenizer, laid out as on the hub. Any other word means nothing."""
    onnx = pytest.importorskip("onnx")
    letters = [
        f"{mark}{each}" for mark in ("", "##") for each in string.ascii_lowercase + string.digits
    ]
    meant = [(word, line) for line, words in enumerate(SYNONYMS) for word in words.split()]
    tokens = ["[UNK]", "[CLS]", "[SEP]", *letters, *(word for word, _ in meant)]
    table = np.zeros((len(tokens), DIMENSIONS), np.float32)
    # Left without a vector, spelt-out words cannot make two texts seem alike.
    for at, (_, line) in enumerate(meant, len(tokens) - len(meant)):
        table[at, line] = 1
    helper, types = onnx.helper, onnx.TensorProto
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", types.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("states", types.FLOAT, [1, "tokens", DIMENSIONS])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: at for at, token in enumerate(tokens)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def write_pages(folder, pages):
    """By path, text or bytes. None deletes a file."""
    for path, content in pages.items():
        (file := folder / path).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


class Library:
    def __init__(self, office, lucy, aws, model, home):
        self._office, self._lucy, self._home = office, lucy, home
        self.requests = []
        """What the function has been asked."""
        formation = aws.client("cloudformation")
        body = formation.get_template(StackName="lucy")["TemplateBody"]
        body["Outputs"]["SearchFunctionName"] = {"Value": "search"}
        formation.delete_stack(StackName="lucy")
        formation.create_stack(StackName="lucy", TemplateBody=json.dumps(body))
        office.lambda_server.functions["search"] = self._invoke
        office.configure(LUCY_SEARCH_FUNCTION="search")
        s3 = aws.client("s3")
        self.bucket, self._containers = Objects(lambda: s3, office.knowledge_bucket), 0
        self.start_cold()
        started = lucy("knowledge", "start", "--model", model)
        assert started.status == 0, started.err

    def start_cold(self):
        from lucy.flows.searching import Searcher  # Not every system has the model's runtime.
        from lucy.handlers import search

        self._containers += 1
        self.tmp = self._home / f"container-{self._containers}"
        searcher = Searcher(Shelf(self.tmp, self.bucket))
        self.run = lambda event: search.serve(lambda: searcher, event)

    def sync(self, name, pages, *options):
        """Change these pages of the collection's folder, and sync it."""
        folder = write_pages(self._home / name, pages)
        synced = self._lucy("knowledge", "sync", folder, *options)
        assert synced.status == 0, synced.err
        return synced

    def _invoke(self, payload):
        self.requests.append(json.loads(payload))
        return json_response(self.run(self.requests[-1]))
