import numpy as np
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from anas.features.pieces import MARKS, PADDING, InputFormat, PieceReader, by_length, stacked

PIECES = ["?", "<", ">", *"abcdefghxy-", "kx", "tg1032", "kxtg1032", "tg2000", "12", "13"]


def reader(tokens=64, **options):
    tokenizer = Tokenizer(models.WordLevel({piece: n for n, piece in enumerate(PIECES)}, unk_token="?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing((">", 2), ("<", 1))
    tokenizer.enable_padding(length=100)
    return PieceReader(tokenizer.to_str().encode(), InputFormat(tokens, **options))


def row_of(first, second, **options):
    return reader(**options).pairs([(first, second)])[0]


def spelled(row):
    return " ".join(PIECES[piece] for piece in row.ids)


def marked(row, mark):
    return " ".join(PIECES[piece] for piece in row.ids[row.marks[:, MARKS.index(mark)] == 1])


def test_a_joint_row_is_the_tokenizers_own_pair():
    row = row_of("a b", "c", layout="joint")
    assert spelled(row) == "< a b > c >"
    assert row.types.tolist() == row.sides.tolist() == [0, 0, 0, 0, 1, 1]
    assert row.positions.tolist() == [0, 1, 2, 3, 4, 5]


def test_parallel_texts_each_stand_as_they_would_alone():
    row = row_of("a b", "c", layout="parallel")
    assert spelled(row) == "< a b > < c >"
    assert row.positions.tolist() == [0, 1, 2, 3, 0, 1, 2]
    assert row.sides.tolist() == [0, 0, 0, 0, 1, 1, 1] and not row.types.any()


@pytest.mark.parametrize("layout", ["joint", "parallel", "alone"])
def test_a_swapped_pair_is_the_same_row(layout):
    first, second = reader(layout=layout, marks=True).pairs([("a b 12", "b c"), ("b c", "a b 12")])
    assert all(np.array_equal(*both) for both in zip(first, second, strict=True))


@pytest.mark.parametrize(
    ("layout", "expected"),
    [("joint", "< a b c d e f > x >"), ("parallel", "< a b c d e > < x >"), ("alone", "< a b c > < x >")],
)
def test_a_short_text_leaves_its_room_to_the_other_unless_they_are_read_alone(layout, expected):
    assert spelled(row_of("a b c d e f g h", "x", tokens=10, layout=layout)) == expected


def test_a_text_by_itself_is_cut_as_in_a_pair():
    reading = reader(tokens=10)
    assert spelled(reading.alone(*reading.texts(["a b c d e f g h"]))) == "< a b c >"


def test_marks_show_shared_pieces_and_their_order():
    row = row_of("A b c x", "c a b y", marks=True)
    assert marked(row, "shared piece") == "a b c c a b"
    assert marked(row, "shared with the piece before") == "b b"
    assert marked(row, "shared with the piece after") == "a a"
    assert not row_of("a", "a").marks.any()


def test_a_code_is_found_however_it_is_punctuated_and_past_the_cut():
    row = row_of("KX-TG1032 12 tg2000", f"kxtg1032 13 {'a ' * 40} 12", marks=True, tokens=16)
    assert marked(row, "shared code") == "kx - tg1032 kxtg1032"
    assert marked(row, "missing code") == "tg2000"
    assert (marked(row, "shared number"), marked(row, "missing number")) == ("12", "13")


def test_context_drops_what_is_far_from_any_difference():
    assert spelled(row_of("a b c x d e f g", "a b c y d e f g", context=2)) == "< b c x d e > < b c y d e >"


def test_odd_texts_make_rows():
    pairs = [("", ""), (" ", "\ud800"), ("a" * 100_000, "\0 \u200b")]
    assert [len(row.ids) for row in reader(marks=True).pairs(pairs)] == [4, 5, 7]


def test_batches_are_padded_or_of_one_length():
    rows = reader().pairs([("a", "b"), ("a b", "c"), ("c", "d"), ("e", "f")])
    assert stacked(rows)["sides"][:2, -1].tolist() == [PADDING, 1]
    assert list(by_length([len(row.ids) for row in rows], most_pieces=12)) == [[0, 2], [3], [1]]
