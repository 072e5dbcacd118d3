"""A real model2vec model, small enough to build offline for a test.

    from tests.embedding.tiny_model import model, tiny_model_folder  # noqa: F401

A test that asks for `model` runs with it. Words on one line of `MEANINGS` mean nearly the same.
"""

import string

import pytest

from tideover.base import word_frequency

MEANINGS = (
    "database postgres postgresql mysql sqlite db",
    "photo photos picture pictures image images",
    "shrink resize resized scale",
    "npm pnpm yarn",
    "money cents price prices",
    "deploy release ship",
)


def tokenizer(words):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    letters = string.ascii_lowercase + string.digits
    pieces = [f"##{piece}" for piece in (*letters, "ing", "ed", "ly")]
    tokens = dict.fromkeys(
        ["[UNK]", "[CLS]", "[SEP]", *string.punctuation, *letters, *pieces, *words]
    )
    made = Tokenizer(models.WordPiece({t: i for i, t in enumerate(tokens)}, unk_token="[UNK]"))
    made.normalizer = normalizers.BertNormalizer()
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return made


def build(seed=0, dimensions=128):
    import numpy as np
    from model2vec import StaticModel

    related = {word: i for i, line in enumerate(MEANINGS) for word in line.split()}
    splitter = tokenizer([*related, *word_frequency.read(), "数", "据", "и"])
    dice = np.random.default_rng(seed)
    centres = dice.normal(size=(len(MEANINGS), dimensions))
    vectors = dice.normal(size=(splitter.get_vocab_size(), dimensions))
    for token, i in splitter.get_vocab().items():
        if token in related:
            vectors[i] = 2 * centres[related[token]] + 0.4 * vectors[i]
        elif token in word_frequency.FUNCTION_WORDS or len(token) < 2 or not token.isalpha():
            vectors[i] *= 0.1
    return StaticModel(vectors.astype(np.float32), splitter, normalize=True)


def prepared(folder, **options):
    from tideover.embedding.prepare import prepare

    prepare(build(**options), "tiny", str(folder))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_model_folder(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("tiny") / "model")


@pytest.fixture
def model(home, tiny_model_folder, monkeypatch):
    monkeypatch.setenv("TIDEOVER_MODEL", tiny_model_folder)
    return tiny_model_folder
