"""Embedding with model2vec itself, which is slow to load and then very fast."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from model2vec import StaticModel
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from tideover.base import quickjson
from tideover.base.errors import SetupError
from tideover.embedding import places
from tideover.embedding.token_table import CHARACTERS


def load(folder: str) -> StaticModel:
    """Load the model in a folder. model2vec would look for a missing one on the hub."""
    if os.path.isdir(folder):
        try:
            if os.path.exists(os.path.join(folder, places.TABLE_FILE)):
                return _load_prepared(folder)
            return StaticModel.from_pretrained(os.path.abspath(folder))
        except Exception:  # noqa: BLE001  safetensors and tokenizers raise plain Exception
            pass
    raise SetupError(
        f"{folder} does not hold a model2vec model that can be loaded.",
        remedy="Check TIDEOVER_MODEL if you set it, then run `tideover install` again.",
    )


def _load_prepared(folder: str) -> StaticModel:
    """Its layout is known. `from_pretrained` would spend longer on importing the hub's client."""
    tensors = load_file(os.path.join(folder, "model.safetensors"))
    config = quickjson.load_table(os.path.join(folder, "config.json"))
    return StaticModel(
        tensors["embeddings"],
        Tokenizer.from_file(os.path.join(folder, "tokenizer.json")),
        config,
        normalize=bool(config.get("normalize")),
        weights=tensors.get("weights"),
        token_mapping=tensors.get("mapping"),
    )


def embed(model: StaticModel, texts: Sequence[str]) -> list[bytes | None]:
    """Return each text's direction, as `TokenTable.embed` would."""
    texts = [text[:CHARACTERS].encode("utf-8", "ignore").decode() for text in texts]
    vectors, scales = quantise(model.encode(texts, max_length=None))
    return [v.tobytes() if scale else None for v, scale in zip(vectors, scales, strict=True)]


def quantise(vectors: Any) -> tuple[Any, Any]:
    """Return rows as signed bytes, and for each the factor that restores it."""
    vectors = np.nan_to_num(np.asarray(vectors, dtype=np.float32))
    scales = np.abs(vectors).max(axis=1) / 127
    return np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8), scales
