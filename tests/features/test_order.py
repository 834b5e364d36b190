import numpy as np

from anas.features.order import ORDER_FEATURES, word_order

RARITY = np.linspace(0.1, 1, 12, dtype=np.float32)
TEXT = [1, 2, 3, 4, 5, 6, 7, 8]
SWAPPED_WORDS = ORDER_FEATURES // 2 + 1


def order(left, right, padding=1):
    return word_order(*(np.array([[*each, *[0] * padding]], np.int32) for each in (left, right)), RARITY)[0]


def test_a_swap_of_two_words_is_told_from_a_moved_phrase():
    assert not order(TEXT, TEXT).any()
    swapped, moved = order(TEXT, [1, 6, 3, 4, 5, 2, 7, 8]), order(TEXT, [6, 7, 8, 1, 2, 3, 4, 5])
    assert (swapped[SWAPPED_WORDS], moved[SWAPPED_WORDS]) == (2, 0) and moved.any()


def test_neither_padding_nor_the_order_of_the_texts_matters():
    random = np.random.default_rng(0)
    for _ in range(50):
        left, right = (random.integers(1, 12, random.integers(9)).tolist() for _ in range(2))
        np.testing.assert_allclose(order(left, right), order(right, left, padding=4), atol=1e-6)
