import pytest

from anas.matching.alignment import IndexedTokens, TokenAlignment
from anas.matching.differences import difference
from anas.matching.tokens import Kind
from anas.text.folding import fold


def left_over(one, other):
    sides = TokenAlignment(IndexedTokens(fold(one)), IndexedTokens(fold(other))).left_over
    return [token.form for side in sides for token in side if token.kind is not Kind.FILLER]


@pytest.mark.parametrize(
    "one, other",
    [
        ("88 W Canal Pkwy", "88 West Canal Parkway"),
        ("Marlow Freight GmbH", "Marlow Freight"),
        ("E.S.A.", "European Space Agency"),
        ("rice 2 kg", "rice 2000g"),
        ("runs 2 hours", "runs 120 min"),
        ("Henry VIII", "Henry 8"),
        ("twenty five chairs", "25 chairs"),
        ("二十五个", "25个"),
        ("1.234,50", "1,234.5"),
        ("WH-1000XM4", "wh1000 xm4"),
        ("due 2031-03-14", "due 14.03.2031"),
        ("pasword reset", "password reset"),
    ],
)
def test_two_spellings_of_one_thing_leave_nothing_over(one, other):
    assert left_over(one, other) == []


@pytest.mark.parametrize(
    "one, other",
    [("Niger", "Nigeria"), ("nitrate", "nitrite"), ("2 l", "2 ml"), ("F#", "F"), ("-5", "5"), ("$5", "€5")],
)
def test_two_things_that_are_spelt_alike_stay_two(one, other):
    assert left_over(one, other)


@pytest.mark.parametrize(
    "one, other, expected",
    [
        ("take 2.5 mg", "take 5.2 mg", "number"),
        ("from 3 to 7", "from 7 to 3", "number"),
        ("due on Monday", "due on Friday", "date"),
        ("fails in 3.1.4", "fails in 3.1.5", "version"),
        ("I can edit it", "I cannot edit it", "negation"),
        ("enable the cache", "disable the cache", "negation"),
        ("bán nhà ở đây", "bàn nhà ở đây", "marks"),
        ("order 1,000 pens", "order 1000 pens", None),
    ],
)
def test_a_small_difference_is_named(one, other, expected):
    assert difference(IndexedTokens(fold(one)), IndexedTokens(fold(other))) == expected
