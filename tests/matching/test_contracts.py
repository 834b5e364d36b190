"""What every comparator and every scorer must do."""

import json

import numpy as np
import pytest

import anas
from anas.matching.candidates import Candidates, PositionPairs
from anas.matching.clues import PairClues
from anas.matching.collection import Collection
from anas.matching.comparators import COMPARATORS, Wording
from anas.matching.edits import Edits
from anas.matching.records import Records
from anas.matching.scorers import general
from anas.matching.scorers.general import GeneralScorer
from anas.matching.scorers.taught import TaughtScorer
from anas.matching.scorers.trained import ModelAnswers, ModelScorer
from tests.samples import STORED_MODEL, sentences

TEXTS = [*sentences(30), "Kessa WM-450 washer, 7 kg", "Kessa WM450 washer 7000 g", "😀", "如何学习编程"]
SCORERS = {
    "general": lambda scorer: scorer,
    "taught": lambda scorer: TaughtScorer(scorer, {"bias": 1.0, "words": 0.5, "column town": 2.0}),
    "trained": lambda scorer: ModelScorer(ModelAnswers(scorer, anas.load(STORED_MODEL)), 0.5),
}


def candidates_of(columns, encoder="none"):
    return Candidates.within_collection(Collection(Records.of(columns), encoder))


@pytest.fixture(scope="module")
def candidates():
    return candidates_of({"name": TEXTS, "town": ["Leeds", ""] * 17})


@pytest.mark.parametrize("comparator", COMPARATORS)
def test_evidence_is_finite_and_the_same_in_both_orders(comparator, candidates):
    pairs = candidates.pairs
    evidence = comparator(candidates).compare(pairs)
    swapped = comparator(candidates).compare(PositionPairs(pairs.right, pairs.left))
    for name, values in evidence.items():
        assert values.shape == pairs.left.shape and np.isfinite(values).all(), name
        assert np.allclose(values, swapped[name], atol=1e-5), name


@pytest.mark.parametrize("comparator", COMPARATORS)
def test_evidence_has_the_same_names_for_every_collection(comparator, candidates, tiny_encoder):
    names = comparator(candidates).compare(candidates.pairs).keys()
    for other in (candidates_of({"text": TEXTS}, tiny_encoder), candidates_of({"text": ["only one"]})):
        assert comparator(other).compare(other.pairs).keys() == names


def test_the_shipped_matcher_reads_all_evidence_and_holds_only_its_names_and_numbers(candidates):
    stored = json.loads(general.FILE.read_text())
    given = [name for each in COMPARATORS for name in each(candidates).compare(candidates.pairs)]
    assert sorted(stored["pair"]["names"]) == sorted(given), "Run: python -m benchmarks.matcher"
    for network in stored.values():
        assert set(json.dumps([value for key, value in network.items() if key != "names"])) <= set(
            "[], -.e0123456789"
        )


@pytest.mark.parametrize("kind", SCORERS)
def test_a_scorer_gives_any_pair_a_probability_in_either_order(kind, candidates):
    scorer = SCORERS[kind](GeneralScorer(candidates))
    left, right = np.random.default_rng(0).integers(len(TEXTS), size=(2, 200))
    found = scorer.probabilities(PositionPairs(left, right))
    assert (found[left == right] == 1).all() and found.min() >= 0 and np.median(found) < 0.1
    assert found == pytest.approx(scorer.probabilities(PositionPairs(right, left)), abs=1e-4)
    assert len(scorer.probabilities(PositionPairs(left[:0], right[:0]))) == 0


@pytest.mark.parametrize("kind", SCORERS)
def test_a_scorer_finds_the_one_duplicate(kind, candidates):
    found = SCORERS[kind](GeneralScorer(candidates)).probabilities(candidates.pairs)
    best = candidates.pairs.take(found.argmax())
    assert all("kessa" in candidates.texts.folded[text] for text in best)


def test_screening_a_large_collection_keeps_its_duplicates(monkeypatch):
    texts = sentences(400, length=10)
    texts += [f"{text} please" for text in texts[:40]]
    compared = []
    compare = Wording.compare
    monkeypatch.setattr(
        Wording, "compare", lambda self, pairs: compared.extend(pairs.left) or compare(self, pairs)
    )
    monkeypatch.setattr("anas.matching.candidates.LARGE", 100)
    assert [row.duplicate_of for row in anas.dedupe(texts)[400:]] == list(range(40))
    assert 40 <= len(compared) < 2 * len(texts)


@pytest.mark.parametrize("kind", SCORERS)
def test_a_scorer_reassesses_unedited_texts_as_it_assessed_them(kind, tiny_encoder):
    candidates = candidates_of(
        {"name": TEXTS, "town": ["Leeds", "", "York", "York"] * 8 + ["", ""]}, tiny_encoder
    )
    scorer = SCORERS[kind](GeneralScorer(candidates))
    pairs = candidates.pairs.take(slice(None))
    unedited = [PairClues(candidates.texts, *pair).unedited() for pair in zip(*pairs, strict=True)]
    again = scorer.reassess(Edits(candidates, unedited))
    assert again["logit"] == pytest.approx(scorer.assess(pairs)["logit"], abs=1e-3)
