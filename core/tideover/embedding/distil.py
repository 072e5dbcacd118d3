"""Making a static model from a small transformer, where no ready one can be downloaded."""

import numpy as np
import onnxruntime
from model2vec import StaticModel
from tokenizers import Tokenizer

_DIMENSIONS = 256


def distil(network: str, tokenizer_file: str) -> StaticModel:
    """Embed each token by itself, keep the principal components, and weight rare tokens up."""
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    session = onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
    count = tokenizer.get_vocab_size()
    first, last = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    rows = np.array([[first, i, last] for i in range(count)])
    vectors = np.concatenate(
        [
            session.run(
                None,
                {
                    "input_ids": b,
                    "attention_mask": np.ones_like(b),
                    "token_type_ids": np.zeros_like(b),
                },
            )[0].mean(axis=1)
            for b in np.array_split(rows, count // 256 + 1)
        ]
    )
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :_DIMENSIONS]
    share = 1 / np.arange(2, count + 2)
    weights = 1e-4 / (1e-4 + share / share.sum())
    return StaticModel((vectors * weights[:, None]).astype(np.float32), tokenizer, normalize=True)
