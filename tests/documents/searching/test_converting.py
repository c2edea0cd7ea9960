"""Real models from their hub, converted to eight bits."""

from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

pytestmark = pytest.mark.demo

# How the vector for QUESTION begins, by transformers 5.27 in full precision.
QUESTION = "how much parental leave do we get?"
EXPECTED = {
    "all-mpnet-base-v2": [-0.0303, -0.0248, -0.0104, -0.0070, -0.0092, 0.0249],
    "paraphrase-multilingual-MiniLM-L12-v2": [0.0702, -0.0568, 0.0183, -0.0141, 0.0475, 0.0878],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_converted_model_gives_the_vector_that_its_makers_code_does(name, tmp_path):
    from lucy.cli.knowledge.convert import convert
    from lucy.documents.searching.encoder import Encoder

    config, weights, tokenizer = (
        Path(hf_hub_download(f"sentence-transformers/{name}", file))
        for file in ("config.json", "model.safetensors", "tokenizer.json")
    )
    convert(config, weights, tmp_path / "model.onnx")

    vector = Encoder(tmp_path / "model.onnx", tokenizer).vector(QUESTION)

    assert vector[:6].tolist() == pytest.approx(EXPECTED[name], abs=0.004)
