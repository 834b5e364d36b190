import numpy as np
import pandas as pd
import pytest

import anas
from anas.collection.duplicates import dedupe
from anas.collection.grouping import distinct_pairs, form_groups


def grouped(scores, candidates):
    left, right = np.array(candidates).T
    return form_groups(len(scores), distinct_pairs(left, right, len(scores)), lambda a, b: scores[a, b], 0.5)


def test_a_chain_does_not_join_its_ends():
    steps = np.abs(np.subtract.outer(range(30), range(30)))
    leaders, _ = grouped(np.where(steps == 1, 0.9, 0.1), [(text, text + 1) for text in range(29)])
    assert np.abs(leaders - np.arange(30)).max() == 1


def test_a_group_grows_past_its_candidates():
    ring = [(text, (text + step) % 12) for text in range(12) for step in (1, 2)]
    leaders, _ = grouped(np.full((12, 12), 0.9), ring)
    assert len(set(leaders)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_every_member_reaches_the_threshold_with_its_representative(seed):
    random = np.random.default_rng(seed)
    scores = np.triu(random.random((60, 60)) ** 2, 1)
    scores += scores.T + np.eye(60)
    leaders, found = grouped(scores, [random.choice(60, 2, replace=False) for _ in range(150)])
    assert (leaders[leaders] == leaders).all() and len(set(leaders)) < 60
    assert found.tolist() == scores[np.arange(60), leaders].tolist() and found.min() >= 0.5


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


def test_scores_are_the_models(model_folder):
    texts = ["How do I learn chess in 9 days?", "Can I master chess in 9 days?", "Unrelated"]
    matcher = anas.load(model_folder)
    probability = matcher.predict_proba([texts[:2]])[0, 1]
    _, second, third = dedupe(texts, model=model_folder, threshold=probability - 0.01)
    assert second == (1, 0, pytest.approx(probability, abs=1e-4)) and third == (2, None, None)
    assert dedupe(texts[2:], model=matcher) == [(1, None, None)]


@pytest.mark.parametrize(
    "texts", ["one text", [("a", "b")], [1], pd.DataFrame({"text": ["a"]}), {"a": "b"}, 3]
)
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(anas.AnasError, match="expected"):
        dedupe(texts)
