"""Granite's published weights in the form that llama.cpp loads, at eight bits each."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Importing it lets numpy hold the file's bfloat16.
import numpy as np
from safetensors import safe_open

from lucy.conversation import Json

_KEYS = gguf.Keys
_COUNTS = {
    "num_hidden_layers": _KEYS.LLM.BLOCK_COUNT,
    "max_position_embeddings": _KEYS.LLM.CONTEXT_LENGTH,
    "hidden_size": _KEYS.LLM.EMBEDDING_LENGTH,
    "shared_intermediate_size": _KEYS.LLM.FEED_FORWARD_LENGTH,
    "num_attention_heads": _KEYS.Attention.HEAD_COUNT,
    "num_key_value_heads": _KEYS.Attention.HEAD_COUNT_KV,
}
_FACTORS = {
    "rope_theta": _KEYS.Rope.FREQ_BASE,
    "rms_norm_eps": _KEYS.Attention.LAYERNORM_RMS_EPS,
    "attention_multiplier": _KEYS.Attention.SCALE,
    "embedding_multiplier": _KEYS.LLM.EMBEDDING_SCALE,
    "residual_multiplier": _KEYS.LLM.RESIDUAL_SCALE,
    "logits_scaling": _KEYS.LLM.LOGIT_SCALE,
}
_ROTATED = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
_ARCHITECTURE = "granite"


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, _ARCHITECTURE)
    for name, key in _COUNTS.items():
        writer.add_uint32(key.format(arch=_ARCHITECTURE), config[name])
    for name, key in _FACTORS.items():
        writer.add_float32(key.format(arch=_ARCHITECTURE), config[name])
    _add_tokenizer(writer, folder, config)
    for name, tensor in _tensors(folder, config):
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim > 1 else "F32"]
        writer.add_tensor(name, gguf.quants.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer, kind = json.loads((folder / "tokenizer.json").read_bytes()), gguf.TokenType
    tokens = {at: (text, kind.NORMAL) for text, at in tokenizer["model"]["vocab"].items()} | {
        each["id"]: (each["content"], kind.CONTROL if each["special"] else kind.USER_DEFINED)
        for each in tokenizer["added_tokens"]
    }
    texts, kinds = zip(*(tokens[at] for at in sorted(tokens)), strict=True)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")  # llama.cpp's name for the way that Granite splits words.
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((folder / "chat_template.jinja").read_text("utf-8"))


def _tensors(folder: Path, config: Json) -> Iterator[tuple[str, Any]]:
    """Yield the tensors one at a time, under llama.cpp's names."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "numpy") as file:
        for key in sorted(file.keys()):
            whole = file.get_tensor(key).astype(np.float32)
            for name, tensor in _as_llama(key.removesuffix(".weight"), whole, config).items():
                yield f"{names[name]}.weight", tensor


def _as_llama(name: str, tensor: Any, config: Json) -> Json:
    """A tensor in Llama's layout. Granite fuses two, and llama.cpp reorders rotated rows."""
    layer, _, part = name.replace("shared_mlp", "mlp").rpartition(".")
    if part == "input_linear":
        return dict(
            zip((f"{layer}.gate_proj", f"{layer}.up_proj"), np.split(tensor, 2), strict=True)
        )
    if part == "output_linear":
        return {f"{layer}.down_proj": tensor}
    if part in _ROTATED:  # Each head's two halves become neighbouring pairs.
        halves = tensor.reshape(config[_ROTATED[part]], 2, -1, tensor.shape[-1])
        return {name: halves.transpose(0, 2, 1, 3).reshape(tensor.shape)}
    return {name: tensor}
