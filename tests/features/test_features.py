import numpy as np
import pytest

from anas.dataset.cooccurrence import learn_vectors
from anas.features.batches import WORDS_A_STEP, group_by_length, with_vectors
from anas.features.featurizer import Featurizer, hashed_vectors
from anas.features.tokens import Tokens, may_be_english, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("What's C++ 11?", ["what", "'", "s", "c", "+", "+", "11", "?"]),
        ("Café cafe\u0301 ＡＢ", ["café", "café", "ab"]),
        ("我爱Python。", ["我", "爱", "python", "。"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("a\u200bb\x00\ud800 \t", ["a", "b"]),
        ("", []),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


def test_ascii_is_cut_the_same_beside_other_letters():
    text = "x".join(map(chr, range(128)))
    assert tokenize(f"{text} é") == [*tokenize(text), "é"]


def test_texts_are_padded_and_cut():
    tokens = Tokens.of(["a b", "", "b c a", "a b c d"], max_tokens=3)
    assert tokens.ids.tolist() == [[1, 2, 0], [0, 0, 0], [2, 3, 1], [1, 2, 3]]
    assert tokens.cut.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("texts", "english"),
    [
        (["How do I get to the station?", "Is it far?"], True),
        (["Broken login page", "Crash during export"], True),
        ([f"Disk usage alert on host web{n} reached 85 percent" for n in range(200)], True),
        (["Sony Bravia 40 inch LCD flat panel television, black"] * 50, True),
        (["Speicher auf Server web7 ist fast voll"] * 50, False),
        (["Klawiatura bezprzewodowa czarna z podświetleniem"] * 50, False),
        (["一架飞机正在起飞。"], False),
        (["Wie komme ich am schnellsten zum Bahnhof, wenn es regnet?"] * 50, False),
        (["¿Cómo llego a la estación de tren si no tengo un mapa?"] * 50, False),
    ],
)
def test_plainly_foreign_text_is_told_from_english(texts, english):
    assert may_be_english(texts) == english


def test_hashed_vectors_never_change():
    # The first bytes of SHAKE-128 of the empty string, from its standard.
    expected = (np.array([0x7F, 0x9C, 0x2B, 0xA4]) - 127.5) / 73.9
    np.testing.assert_allclose(hashed_vectors([""], 4)[0], expected, rtol=1e-6)


def test_a_saved_featurizer_gives_the_same_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr("anas.features.featurizer.SPARE_WORDS", 1)
    table = np.random.default_rng(0).normal(size=(3, 50)).astype(np.float32)
    fitted = Featurizer.fit({"rare": 2, "new": 1}, 3, {"the": 0, "unused": 1, "rare": 2}, table, max_tokens=9)
    fitted.save(tmp_path)

    words = ["", "the", "rare", "unused", "new"]
    vectors = Featurizer.load(tmp_path).vectors_of(words)
    np.testing.assert_array_equal(vectors, fitted.vectors_of(words))
    np.testing.assert_array_equal(vectors[:3], [np.zeros(50), table[0], table[2]])
    np.testing.assert_array_equal(vectors[3:], fitted.hash_scale * hashed_vectors(words[3:], 50))


def test_a_batch_holds_each_word_once():
    table = np.arange(10, dtype=np.float32)[:, None]
    tokens = {"left_tokens": np.array([[7, 7, 0], [3, 0, 0]]), "right_tokens": np.array([[9, 8], [8, 8]])}
    batch = with_vectors(tokens, table, ranks=np.arange(10) % 4)
    padding = [0] * (WORDS_A_STEP - 3)
    assert batch["left_vectors"][:, 0].tolist() == [0, 3, 7, *padding]
    assert batch["left_ranks"].tolist() == [0, 3, 3, *padding]
    assert batch["left_tokens"].tolist() == [[2, 2, 0], [1, 0, 0]]
    assert batch["right_tokens"].tolist() == [[2, 1], [1, 1]]


def test_grouped_batches_keep_their_limits_and_need_little_padding():
    lengths = np.random.default_rng(0).geometric(0.08, size=(20_000, 2))
    batches = group_by_length(lengths, most_pairs=64, most_tokens=4096)
    assert sorted(np.concatenate(batches)) == list(range(20_000))
    assert max(map(len, batches)) <= 65
    assert max(lengths[rows].sum() for rows in batches) <= 4096 + lengths.sum(axis=1).max()
    assert sum(len(rows) * lengths[rows].max(axis=0).sum() for rows in batches) < 1.4 * lengths.sum()


def test_learned_vectors_put_words_of_like_company_together():
    texts = [f"{pet} eats food" for pet in ("cat", "dog")] + [f"{car} needs fuel" for car in ("van", "bus")]
    tokens = Tokens.of(texts * 5, max_tokens=5)
    rows, table = learn_vectors(tokens.words, tokens.ids)
    cat, dog, van = (table[rows[word]] for word in ("cat", "dog", "van"))
    assert cat @ dog > cat @ van + 5
