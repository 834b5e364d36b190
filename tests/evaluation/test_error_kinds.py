import numpy as np
import pytest

from anas.data.pairs import Pairs
from anas.evaluation.error_kinds import errors_by_kind

NUMBER = "Refund order 48213 today", "Refund order 77950 today"
ORDER = "Flights from Paris to Rome", "Flights from Rome to Paris"
NEGATION = "The export works today", "The export doesn’t work today"
LENGTH = "Export slow", "The export of large reports is slow"
PLAIN = "Is Peru safe for 2 weeks?", "How safe is Lima over 2 weeks?"


def kinds(pairs, errors):
    left, right = map(list, zip(*pairs, strict=True))
    return errors_by_kind(Pairs(left, right, np.ones(len(left), np.int8)), np.array(errors))


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (NUMBER, ["A number differs"]),
        (ORDER, ["The word order differs"]),
        (NEGATION, ["Only one text has a negation"]),
        (("我想订阅", "我不想订阅"), ["Only one text has a negation"]),
        (LENGTH, ["One text is at least twice as long"]),
        (PLAIN, []),
        (("", "?"), []),
    ],
)
def test_a_pairs_kinds(pair, expected):
    assert [each["kind"] for each in kinds([pair], [0])] == [*expected, "All pairs"]


def test_only_a_kind_with_clearly_more_errors_is_called_weak():
    pairs = [ORDER] * 40 + [NUMBER] * 40 + [NEGATION] * 2 + [PLAIN] * 100
    errors = [1] * 6 + [0] * 34 + [1] * 20 + [0] * 20 + [1, 1] + [1] * 10 + [0] * 90
    assert [tuple(each.values()) for each in kinds(pairs, errors)] == [
        ("Only one text has a negation", 2, 1.0, False),
        ("A number differs", 40, 0.5, True),
        ("The word order differs", 40, 0.15, False),
        ("None of these", 100, 0.1, False),
        ("All pairs", 182, 38 / 182, False),
    ]
