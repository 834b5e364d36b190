import subprocess
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

import anas
from anas import dedupe
from anas.matching.cell_order import ranks_of
from anas.tasks.binary import Binary
from benchmarks.matcher.made_up import misspelt
from tests.samples import sentences


class Agreeable:
    """A model that gives every pair one probability."""

    task = Binary()
    scale = None
    student = None
    has_bi_encoder = False
    influence = 1.0

    def __init__(self, probability=0.95, threshold=0.5):
        self._probability = probability
        self.collection_threshold = threshold
        self.asked = []

    def predict_proba(self, pairs, screen_at=None):
        self.asked += pairs
        self.screen_at = screen_at
        return np.tile([1 - self._probability, self._probability], (len(pairs), 1))


def test_groups_without_a_model():
    texts = [
        "Export is slow",
        "Login fails on Safari",
        None,
        "On Safari, login failed",
        "export  is SLOW",
        " ",
    ]
    likely = pytest.approx(0.9, abs=0.1)
    expected = [
        (1, None, None),
        (2, None, None),
        (3, None, None),
        (2, 1, likely),
        (1, 0, 1.0),
        (4, None, None),
    ]
    assert dedupe(texts) == dedupe(pd.Series(texts)) == expected
    assert [group for group, _, _ in dedupe(texts, threshold=1)] == [1, 2, 3, 4, 1, 5]
    assert dedupe([]) == []


def test_many_copies_do_not_hide_a_near_copy():
    texts = ["the export of large reports is slow"] * 80 + ["the export of large reports is very slow"] * 80
    assert {membership.group for membership in dedupe(texts)} == {1}


def test_any_number_of_near_copies_form_one_group():
    report = "the checkout page shows a gateway timeout when I try to pay for my basket"
    random = Random(0)
    flood = list({misspelt(misspelt(report, random), random): None for _ in range(3000)})
    groups = [membership.group for membership in dedupe(flood + sentences(50))]
    # A few slips make other words.
    assert np.bincount(groups).max() > 0.95 * len(flood) > 1500
    assert len(set(groups[-50:]) - set(groups[:-50])) == 50


def test_alerts_that_differ_in_a_number_are_joined_only_on_request():
    alerts = [f"Backup job {number} failed" for number in range(2000)]
    assert dedupe(alerts)[-1].group == 2000
    assert {membership.group for membership in dedupe(alerts, ignore_numbers=True)} == {1}


def test_a_model_reads_no_markup_and_is_asked_about_few_pairs():
    texts = [f"<p>{text} and so on</p>" for text in sentences(300, length=2)]
    model = Agreeable()
    dedupe(texts, model=model)
    assert 300 < len(set(model.asked)) == len(model.asked) < 4 * len(texts)
    assert not any("<p>" in text for pair in model.asked for text in pair)


@pytest.mark.parametrize(
    "texts",
    [
        ["😀", "🚗"],
        ["???", "!!!"],
        ["أريد تغيير كلمة المرور الخاصة بي", "الطقس جميل اليوم في المدينة"],
        ["My printer is jammed. What should I do?", "Which planet is the largest?"],
    ],
)
def test_no_model_makes_duplicates_of_unrelated_or_unreadable_texts(texts):
    rows = dedupe([*texts, "Export is slow"], model=Agreeable(), encoder="none")
    assert [row.group for row in rows] == [1, 2, 3]


def test_a_model_moves_the_probability_from_its_own_threshold():
    texts = ["Can I master chess in 9 days?", "How do I learn chess in 9 days?"]

    def score(**options):
        return dedupe(texts, threshold=0, **options)[1].score

    assert score(model=Agreeable(0.99)) > score(model=Agreeable(0.9)) > score(model=Agreeable(0.01))
    assert score(model=Agreeable(0.9, threshold=0.9)) == score(model=Agreeable(0.5, threshold=0.5))


def test_screening_is_at_the_threshold_that_was_asked_for():
    model = Agreeable()
    dedupe(["Export is slow", "Export is very slow"], model=model, threshold=0.8)
    assert model.screen_at == pytest.approx(0.8)


def test_a_model_gets_only_the_pairs_that_its_student_leaves_open():
    texts = [*sentences(60), *(f"{text} please" for text in sentences(5))]
    model = Agreeable(0.001)
    model.student = Agreeable(0.001)
    dedupe(texts, model=model, encoder="none")
    assert len(model.asked) < len(model.student.asked) / 2

    model = Agreeable(0.999)
    model.student = Agreeable(0.5)
    texts = ["Can I master chess in 9 days?", "How do I learn chess in 9 days?"]
    open_threshold = dedupe(texts, model=model.student, threshold=0)[1].score
    assert dedupe(texts, model=model, threshold=open_threshold)[1].score > open_threshold


def test_a_link_shows_the_answer_that_the_model_has_already_given():
    model = Agreeable()
    [row] = anas.link(["Export is slow"], ["Export is very slow"], model=model, reasons=False)
    assert row["probability"] == 0.95 and len(model.asked) == 1


def test_a_series_is_answered_in_its_own_labels():
    texts = pd.Series(["Export is slow", "Login fails", "login fails"], [30, 10, 20])
    assert [membership.duplicate_of for membership in dedupe(texts)] == [None, None, 10]


def test_it_works_in_the_child_of_a_fork(tiny_encoder):
    code = """if True:
        import os, sys, anas
        from anas.retrieval.retrievers import vectors
        vectors.MOST_SEARCHED_EXACTLY = 100
        texts = [f"ticket {number} about topic {number % 7}" for number in range(500)]
        before = anas.dedupe(texts, encoder=sys.argv[1])
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        assert anas.dedupe(texts, encoder=sys.argv[1]) == before
    """
    subprocess.run([sys.executable, "-c", code, tiny_encoder], check=True, timeout=120)


@pytest.mark.parametrize(
    "ascending",
    [
        ["-1", "9", "10.5", ""],
        ["30/Sep/21 17:20", "01/Oct/21 09:00", "02/Jan/22 08:00"],
        ["02/03/2031", "01/04/2031", "13/04/2031"],
        ["02/13/2031", "03/01/2031"],
        ["2031-03-04T10:00:00+02:00", "2031-03-04T09:00:00Z"],
        ["T-9", "T-10"],
        ["30/Sep/21 17:20", "01/Oct/21 09:00", "n/a"],
        ["30/Sep/21 17:20", "01/Oct/21 09:00", "02/Jan/22 08:00", "ask Finance"],
        ["900", "1,200"],
    ],
)
def test_cells_are_ranked_as_a_person_would(ascending):
    ranks = ranks_of(ascending, descending=False)
    assert ranks == sorted(set(ranks))


@pytest.mark.parametrize("texts", ["one text", [("a", "b")], [1], {"a": "b"}, 3])
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(anas.AnasError, match="expected"):
        dedupe(texts)
