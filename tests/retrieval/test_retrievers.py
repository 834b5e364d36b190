import sys

import numpy as np
import pytest

from anas.matching.collection import Collection, few_words
from anas.matching.records import Records
from anas.retrieval.encoders import choice
from anas.retrieval.encoders.choice import choose_encoder, load_encoder
from anas.retrieval.encoders.passages import PassageEncoder
from anas.retrieval.encoders.static import StaticEncoder
from anas.retrieval.retrievers import vectors, words
from anas.retrieval.retrievers.fusion import Fusion
from anas.retrieval.retrievers.neighbours import look_alikes
from anas.retrieval.retrievers.vectors import Vectors, quantise, restore
from anas.retrieval.retrievers.words import Words
from tests.samples import sentences

COUNT = 400
TEXTS = [*sentences(COUNT), *(f"{text} please" for text in sentences(COUNT))]
"""The second half are near copies of the first."""


def make_vectors():
    random = np.random.default_rng(0)
    halves = random.normal(size=(COUNT, 32)) + 0.1 * random.normal(size=(2, COUNT, 32))
    return Vectors(quantise(np.concatenate(halves)))


RETRIEVERS = {
    "words": lambda: Words(TEXTS),
    "few words": lambda: few_words(TEXTS, [{} for _ in TEXTS], Words(TEXTS).lexicon),
    "vectors": make_vectors,
    "fusion": lambda: Fusion(Words(TEXTS), make_vectors(), 0.5),
}


@pytest.fixture(params=RETRIEVERS)
def retriever(request):
    return RETRIEVERS[request.param]()


def similarity(texts, **options):
    collection = Collection(Records.of_texts(texts), **options)
    return collection.texts.retriever.similarity(collection.positions[:1], collection.positions[1:2])[0]


def test_a_similarity_is_a_symmetric_share(retriever):
    left, right = np.random.default_rng(0).integers(len(TEXTS), size=(2, 3000))
    found = retriever.similarity(left, right)
    assert found.min() >= 0 and found.max() <= 1 and found.mean() < 0.1
    assert found == pytest.approx(retriever.similarity(right, left), abs=1e-6)
    assert retriever.similarity(left, left) == pytest.approx(1, abs=1e-5)
    assert len(retriever.similarity(left[:0], right[:0])) == 0


def test_a_few_texts_have_the_cosines_that_they_have_in_their_collection():
    few = ["aaaaaa aaaa banana banana", "banana kx-tg6700", "kxtg6700 bananas", "?!", "", *TEXTS[:5]]
    whole = Words([*few, *TEXTS])
    left, right = np.divmod(np.arange(len(few) ** 2), len(few))
    found = few_words(few, [{} for _ in few], whole.lexicon).cosines(left, right)
    assert np.allclose(found, whole.cosines(left, right), atol=1e-6)


def test_n_grams_that_are_not_kept_give_the_same_cosines(monkeypatch):
    texts = ["", *TEXTS, ""]
    left, right = np.random.default_rng(0).integers(len(texts), size=(2, 3000))
    expected = Words(texts).cosines(left, right)
    monkeypatch.setattr(words, "MOST_GRAMS_KEPT", 0)
    monkeypatch.setattr("anas.retrieval.retrievers.sparse.ROWS_AT_ONCE", 100)
    assert np.allclose(Words(texts).cosines(left, right), expected, atol=1e-6)


def test_a_small_collection_gets_its_exact_neighbours(retriever):
    queries, among = np.arange(0, 60), np.arange(30, len(TEXTS))
    found = retriever.nearest(3, queries, among)
    for text in queries:
        others = among[among != text]
        exact = np.sort(retriever.similarity(np.full(len(others), text), others))[::-1]
        assert found.similarity[found.left == text] == pytest.approx(exact[:3], abs=1e-6)
    assert not len(retriever.nearest(3, queries, among[:0]).left)


def test_the_approximate_search_of_a_large_collection_finds_near_copies(retriever, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_SEARCHED_EXACTLY", 100)
    monkeypatch.setattr(words, "MOST_GRAMS_SEARCHED", 100)
    monkeypatch.setattr(words, "MOST_VISITS", 40)
    left, right, _ = retriever.nearest(1)
    assert len(left) == len(TEXTS) and (abs(left - right) == COUNT).mean() > 0.98


def test_scipy_stands_in_where_sparse_dot_topn_has_no_wheel(monkeypatch):
    expected = Words([*TEXTS, "alone"]).nearest(2)
    monkeypatch.setitem(sys.modules, "sparse_dot_topn", None)
    assert Words([*TEXTS, "alone"]).nearest(2).similarity == pytest.approx(expected.similarity)


def test_texts_that_share_only_common_words_still_have_neighbours(monkeypatch):
    monkeypatch.setattr(words, "MOST_VISITS", 10)
    assert (look_alikes([f"error {number}" for number in range(100)], 3)[0] >= 0).all()


@pytest.mark.parametrize("texts", [[], [""], ["alone"], ["", "", "one", "two"]])
def test_missing_neighbours_are_marked(texts):
    positions, similarities = look_alikes(texts, 2)
    assert positions.shape == similarities.shape == (len(texts), 2)
    assert (positions == -1).all() and not similarities.any()


@pytest.mark.parametrize(
    "pair",
    [("Uploading files crashes", "upload file crashed!"), ("如何学习编程", "学习编程如何"), ("👍", "👍 👍")],
)
def test_the_same_words_in_other_forms(pair):
    assert similarity([*pair, "something else"], encoder="none") == pytest.approx(1)


def test_a_product_code_is_found_however_it_is_written():
    positions, _ = look_alikes(["phone KX-TG1032", "phone kxtg1032s", "phone kx-tg6700", "phone case"], 1)
    assert positions[1, 0] == 0


def test_numbers_keep_their_order():
    assert similarity(["take 2.5 mg", "take 5.2 mg"], encoder="none") < 0.6


def test_a_similarity_does_not_fall_with_the_number_of_near_copies():
    alerts = [f"the nightly backup job {number} failed on the main server" for number in range(5000)]
    assert similarity(alerts, encoder="none") >= similarity(alerts[:2], encoder="none") > 0.75


def test_codes_move_the_weight_to_the_wording(tiny_encoder):
    def distance_from_words(texts):
        prepared = Collection(Records.of_texts(texts), tiny_encoder).texts
        pair = np.array([0]), np.array([1])
        meaning = prepared.vectors.similarity(*pair)
        wording = prepared.words.similarity(*pair)
        return ((prepared.retriever.similarity(*pair) - wording) / (meaning - wording))[0]

    assert distance_from_words(sentences(20)) == pytest.approx(0.75)
    assert distance_from_words([f"camera dsc{number}x" for number in range(20)]) == pytest.approx(0.25)


def test_a_script_that_the_encoder_lacks_is_matched_by_wording(tiny_encoder):
    texts = ["如何学习编程", "如何更改密码"]
    assert similarity(texts, encoder=tiny_encoder) == similarity(texts, encoder="none") < 0.3


@pytest.mark.parametrize("prefix", ["", "static:"])
def test_an_encoder_reads_the_end_of_a_long_text_and_survives_saving(tiny_encoder, tmp_path, prefix):
    encoder = choose_encoder(f"{prefix}{tiny_encoder}", ["text"])
    texts = ["a " * 2000 + "b " * 200, "a " * 2000 + "c " * 200, "short", ""]
    codes = encoder.encode(texts)
    assert (codes[0] != codes[1]).any() and not codes[3].any()
    assert (encoder.encode(texts[2:3]) == codes[2]).all()
    encoder.save(tmp_path)
    assert load_encoder(tmp_path).digest == encoder.digest
    assert (load_encoder(tmp_path).encode(texts) == codes).all()


def test_static_vectors_put_like_texts_together(tiny_encoder):
    first, like, unlike = restore(
        choose_encoder(f"static:{tiny_encoder}", []).encode(["login fails", "login failed", "x 907"])
    )
    assert first @ like > 0.7 > first @ unlike


def test_auto_takes_static_vectors_for_a_large_pile_and_says_so(tiny_encoder, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setattr("anas.data.sources.locate_encoder", lambda *arguments, **options: tiny_encoder)
    assert isinstance(choose_encoder("auto", TEXTS), PassageEncoder)
    monkeypatch.setattr(choice, "MOST_SECONDS", 1)
    assert isinstance(choose_encoder("auto", TEXTS), StaticEncoder) and "would take about" in caplog.text
    assert isinstance(choose_encoder(tiny_encoder, TEXTS), PassageEncoder)


def test_offline_with_no_encoder_it_goes_by_wording_and_says_so(caplog):
    caplog.set_level("INFO")
    assert choose_encoder("auto", TEXTS) is None and "wording alone" in caplog.text


def test_past_the_exact_search_an_unread_text_is_nobodys_neighbour(monkeypatch):
    monkeypatch.setattr("anas.retrieval.retrievers.vectors.MOST_SEARCHED_EXACTLY", 100)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(600, 64)).astype(np.float32)
    vectors[300:] = 0
    # Each has a partner with a cosine of about 0.45, which a zero vector beats by distance.
    vectors[150:300] = vectors[:150] + 2 * vectors[150:300]
    left, right = Vectors(quantise(vectors)).search(np.arange(600))(np.arange(150), 5)
    assert (right >= 300).mean() < 0.05 and (right == left + 150).sum() > 75


def test_an_encoder_reads_no_script_of_which_it_has_only_letters_and_no_emoji(tiny_encoder):
    encoder = choose_encoder(tiny_encoder, [])
    encoder._unknown.clear()
    codes = encoder.encode(["login fails", "أريد تغيير كلمة المرور", "😀", "???"])
    assert codes.any(axis=1).tolist() == [True, False, False, False]


def test_static_vectors_are_the_same_word_by_word_as_for_whole_texts(tiny_encoder, monkeypatch):
    texts = [*TEXTS[:20], "Don't  stop,\nKX-TG6700 (2.5 kg)!", " ", ""]
    encoder = choose_encoder(f"static:{tiny_encoder}", [])
    by_words = encoder.encode(texts)
    monkeypatch.setattr("anas.retrieval.encoders.static.LONGEST_MEAN_WORD", 0)
    assert by_words.any() and (by_words == encoder.encode(texts)).all()
