import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anas.matching.duplicates.corrections import ranks_of
from anas.matching.duplicates.grouping import form_groups

import anas
from anas import dedupe
from anas.retrieval.arrays import distinct, pair_keys
from anas.tasks.binary import Binary
from tests.samples import STORED_MODEL, made_up_words, sentences


def grouped(scores, candidates):
    keys = distinct(pair_keys(*np.array(candidates).T, len(scores)))
    links = np.where(scores >= 0.5, scores, -1)
    return form_groups(len(scores), keys, lambda left, right: links[left, right], lambda texts: texts[:0])


def test_a_chain_does_not_join_its_ends():
    steps = np.abs(np.subtract.outer(range(30), range(30)))
    leaders = grouped(np.where(steps == 1, 0.9, 0.1), [(text, text + 1) for text in range(29)])
    assert np.abs(leaders - np.arange(30)).max() == 1


def test_a_group_grows_past_its_candidates():
    ring = [(text, (text + step) % 12) for text in range(12) for step in (1, 2)]
    leaders = grouped(np.full((12, 12), 0.9), ring)
    assert len(set(leaders)) == 1


@pytest.mark.parametrize("with_representative, group", [(0.9, 6), (0.1, 0)])
def test_a_text_goes_with_most_of_its_neighbours_if_their_representative_takes_it(with_representative, group):
    vague, precise = [(0, text) for text in range(1, 6)], [(6, 7), (6, 8), (6, 9), (6, 10)]
    candidates = [*vague, (0, 11), (0, 12), *precise, (5, 7), (5, 8)]
    scores = np.full((13, 13), 0.1)
    scores[tuple(np.transpose(candidates))], scores[5, 6] = 0.9, with_representative
    leaders = grouped(np.maximum(scores, scores.T), candidates)
    assert leaders[5] == group and set(leaders) == {0, 6}


@pytest.mark.parametrize("seed", range(5))
def test_every_member_reaches_the_threshold_with_its_representative(seed):
    random = np.random.default_rng(seed)
    scores = np.triu(random.random((60, 60)) ** 2, 1)
    scores += scores.T + np.eye(60)
    leaders = grouped(scores, [random.choice(60, 2, replace=False) for _ in range(150)])
    assert (leaders[leaders] == leaders).all() and len(set(leaders)) < 60
    assert scores[np.arange(60), leaders].min() >= 0.5


def test_groups_without_a_model():
    texts = [
        "Export is slow",
        "Login fails on Safari",
        None,
        "On Safari, login failed",
        "export  is SLOW",
        " ",
    ]
    expected = [(1, None, None), (2, None, None), (3, None, None), (2, 1, 1.0), (1, 0, 1.0), (4, None, None)]
    assert dedupe(texts) == dedupe(pd.Series(texts), threshold=1) == expected
    assert dedupe([]) == []


def test_many_copies_do_not_hide_a_near_copy():
    texts = ["the export of large reports is slow"] * 80 + ["the export of large reports is very slow"] * 80
    assert {membership.group for membership in dedupe(texts)} == {1}


def test_any_number_of_near_copies_form_one_group():
    report = "the checkout page shows a gateway timeout when I try to pay for my basket"
    names = made_up_words(60)
    flood = [f"{first} {report} {last}" for first in names for last in names]
    groups = [membership.group for membership in dedupe(flood + sentences(50), threshold=0.75)]
    assert groups == [1] * len(flood) + list(range(2, 52))


def test_alerts_that_differ_in_a_number_are_joined_only_on_request_or_by_a_model():
    class Agreeable:
        collection_threshold, task, scale, has_vectors = 0.5, Binary(), None, False

        def predict_proba(self, pairs, screen_at):
            asked.extend(pairs)
            return np.tile([0.1, 0.9], (len(pairs), 1))

    alerts, asked = [f"Backup job {number} failed" for number in range(20_000)], []
    assert dedupe(alerts[:2000])[-1].group == 2000
    assert {membership.group for membership in dedupe(alerts, ignore_numbers=True)} == {1}
    assert {membership.group for membership in dedupe(alerts, model=Agreeable())} == {1}
    assert len(set(asked)) == len(asked) < 15 * len(alerts)


def test_scores_are_the_models_and_it_reads_no_markup():
    texts = ["Can I master chess in 9 days?", "How do I learn chess in 9 days?", "Unrelated"]
    matcher = anas.load(STORED_MODEL)
    probability = matcher.predict_proba([texts[:2]])[0, 1]
    _, second, third = dedupe([f"<p>{text}</p>" for text in texts], model=STORED_MODEL, threshold=0)
    assert second == (1, 0, pytest.approx(probability, abs=1e-4)) and third == (2, None, None)
    assert dedupe(texts[2:], model=matcher) == [(1, None, None)]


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
    ],
)
def test_cells_are_ranked_as_a_person_would(ascending):
    ranks = ranks_of(ascending, descending=False)
    assert ranks == sorted(set(ranks))


@pytest.mark.parametrize(
    "texts", ["one text", [("a", "b")], [1], pd.DataFrame({"text": ["a"]}), {"a": "b"}, 3]
)
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(anas.AnasError, match="expected"):
        dedupe(texts)
