import math
from dataclasses import replace

import numpy as np
import pytest

from anas import Family
from anas.dataset.corpus import DataProfile
from anas.families.networks.words import WordNetwork
from anas.families.registry import Families
from anas.families.trees.family import Trees
from anas.search.prior import prior as prior_module
from anas.search.prior.features import FAMILIES, candidate_features, data_features, feature_names
from anas.search.prior.pairwise import fit_weights
from anas.search.prior.prior import Prior, shipped_prior
from anas.search.space_files import load_space
from anas.search.strategies import Evidence
from anas.search.strategies.guided import Guided

SMALL = DataProfile(pairs=2000, sentence_dimensions=384)
WIDE = load_space("wide", only=FAMILIES)
WIDTH = len(feature_names())
INDIFFERENT = Prior([], np.zeros((WIDTH, len(data_features(SMALL)))), np.ones(WIDTH))


class Own(Family):
    name = "own"


def opening(space, data=SMALL):
    return Guided.opening(space.started_on(data)).starters


def test_little_data_begins_with_the_portfolio_and_plenty_with_the_starters():
    portfolio, plenty = shipped_prior().portfolio, DataProfile(pairs=20_000)
    assert list(opening(replace(WIDE, optional=set(FAMILIES)))[: len(portfolio)]) == list(portfolio)
    assert {each.family for each in opening(WIDE)} == set(FAMILIES)
    assert opening(WIDE, plenty) == WIDE.started_on(plenty).starters


def test_each_named_family_has_a_turn_before_any_has_a_second():
    assert {each.family for each in opening(WIDE)[: len(FAMILIES)]} == set(FAMILIES)


def test_the_portfolio_obeys_the_space_and_the_data_and_leaves_room_for_other_families():
    space = load_space({"base": "wide", "features": {"units": 7}, "own": {}}, Families([Own]))
    networks = list(opening(space, replace(SMALL, sentence_dimensions=0)))
    own = networks.pop(1)
    assert own == Own().candidate
    assert {(each.family, each["units"], each["sentence_vectors"]) for each in networks} == {
        ("features", 7, False)
    }


def test_the_shipped_predictor_prefers_known_good_candidates_to_random_ones():
    rng, weights = np.random.default_rng(0), shipped_prior().merits @ data_features(SMALL)
    for name in ("features", "words"):
        drawn = [candidate_features(WIDE.families[name].draw(rng)) @ weights for _ in range(50)]
        starter = WIDE.families[name].family.starters(SMALL)[0]
        assert candidate_features(starter.candidate) @ weights > np.quantile(drawn, 0.75)


def test_a_candidate_outside_the_declared_ranges_counts_as_the_nearest_one_inside():
    outside, inside = WordNetwork(width=1000, blocks=40), WordNetwork(width=300, blocks=19)
    assert np.array_equal(candidate_features(outside.candidate), candidate_features(inside.candidate))


def test_results_overturn_a_wrong_prior_and_a_failure_counts_as_the_worst():
    vectors, wrong = np.linspace(0, 1, 20)[:, None], np.array([-1.0])
    scores = np.r_[-math.inf, -math.inf, vectors[2:, 0]]
    few, many = (fit_weights([(vectors[rows], scores[rows])], wrong, 0.3) for rows in ([9, 10], slice(None)))
    assert wrong < few < 0 < many


@pytest.mark.parametrize(
    ("worse", "better", "scores"),
    [
        pytest.param(Trees(trees=500), Trees(trees=50), {}, id="cheaper"),
        pytest.param(Trees(leaves=16), Trees(leaves=100), {Trees(): 0.8}, id="less alike"),
        pytest.param(
            Trees(leaves=5, leaf_pairs=90),
            Trees(leaves=100, leaf_pairs=90),
            {Trees(leaves=5): 0.6, Trees(leaves=6): 0.6, Trees(leaves=90): 0.9, Trees(leaves=100): 0.9},
            id="likelier to lead",
        ),
    ],
)
def test_of_two_candidates_the_more_valuable_is_picked(worse, better, scores):
    scores = {model.candidate: score for model, score in scores.items()}
    assert INDIFFERENT.most_valuable([worse, better], SMALL, scores, scores) == better.candidate


def test_a_saved_prior_loads_as_it_was(tmp_path, monkeypatch):
    shipped_prior().save(tmp_path)
    monkeypatch.setattr(prior_module, "FOLDER", tmp_path)
    loaded = shipped_prior.__wrapped__()
    assert loaded.portfolio == shipped_prior().portfolio
    assert np.array_equal(loaded.merits, shipped_prior().merits) and loaded.merits.any()
    assert np.array_equal(loaded.contrasts, shipped_prior().contrasts) and loaded.contrasts.any()


def test_a_new_object_picks_the_same_from_the_same_evidence():
    space = Guided.opening(WIDE.started_on(SMALL))
    strategy, scores = Guided(space, candidates=200, seed=0), {}
    for number in range(len(space.starters) + 6):
        evidence = Evidence(rung=0, last=True, scores=dict(scores), tried=set(scores))
        candidate = strategy.propose(evidence)
        assert candidate not in scores and space.nearest(candidate) == candidate
        assert Guided(space, candidates=200, seed=0).propose(evidence) == candidate
        scores[candidate] = 0.7 + 0.01 * (number % 5)
