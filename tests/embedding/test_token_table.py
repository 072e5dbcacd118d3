import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import normalizers

from tests.embedding import tiny_model
from tideover.embedding import bulk, token_table, wordpiece
from tideover.embedding.prepare import prepare
from tideover.embedding.status import status

TEXTS = [
    "Use PostgreSQL, not MySQL: we're resizing photos in src/db.py (v2.1)!",
    "Café NAÏVE İstanbul ΟΔΟΣ 数据库 и 🙂\u200b tab\there\x00 — “quoted”",
    "x" * 101 + " deploy",
    "deploy the database " * 300,
]
# Characters whose Unicode properties are the same in every Python and in `tokenizers`.
SETTLED = st.one_of(
    st.characters(max_codepoint=0x24F),
    st.sampled_from("数据库ア한иΣς—…、\u3000\u2028\u0301\ufeff🙂"),
)


@pytest.fixture(scope="module")
def theirs(tiny_model_folder):
    return bulk.load(tiny_model_folder)


@pytest.fixture(scope="module")
def known(theirs):
    return set(theirs.tokenizer.get_vocab())


@given(st.text(SETTLED, max_size=60))
@example(TEXTS[0])
@example(TEXTS[1])
@example(TEXTS[2])
def test_text_is_split_as_the_tokenizers_library_splits_it(theirs, known, text):
    expected = theirs.tokenizer.encode(text, add_special_tokens=False).tokens
    found = [piece for word in wordpiece.words(text) for piece in wordpiece.pieces(word, known)]
    assert found == [token for token in expected if token != "[UNK]"]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_a_hooks_embedding_is_model2vecs_own_to_the_rounding_of_a_byte(model, theirs, text):
    ours = np.frombuffer(token_table.load().embed(text), np.int8).astype(float)
    expected = theirs.encode(text[: token_table.CHARACTERS], max_length=None)
    assert ours @ expected / np.linalg.norm(ours) > 0.9999
    assert np.abs(ours - np.frombuffer(bulk.embed(theirs, [text])[0], np.int8)).max() <= 1


@pytest.mark.parametrize("text", ["", "  ", "🙂", "\ud800"])
def test_a_text_without_known_tokens_has_no_vector(model, theirs, text):
    assert token_table.load().embed(text) is None
    assert bulk.embed(theirs, [text]) == [None]


def test_an_english_model_is_not_asked_about_other_scripts(model):
    table = token_table.load()
    assert table.reads("Déployer la base de données")
    assert not table.reads("数据库用 Postgres")


def test_a_model_with_another_tokenizer_is_kept_from_hooks(tmp_path, monkeypatch):
    cased = tiny_model.build()
    cased.tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    prepare(cased, "cased", str(tmp_path / "cased"))
    monkeypatch.setenv("TIDEOVER_MODEL", str(tmp_path / "cased"))
    assert token_table.load().embed("deploy") is None
    assert "Hooks cannot use cased" in status().problems[0].cause
