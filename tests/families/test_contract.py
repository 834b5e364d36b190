"""What every family must do, a user's own included."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import anas
from anas.dataset.dataset import Dataset, DataSettings
from anas.families.registry import Families
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest
from anas.model.matcher import open_scorers
from anas.model.voting import Voter
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget, Training
from anas.search.plugins import load_plugins
from anas.search.space_files import load_space
from anas.tools.clock import Stopwatch
from anas.training.trainer import Monitor
from harness.manual import save_examples

CHANGES = {
    "features": {},
    "trees": {"trees": 40},
    "trees, forest": {"method": "forest", "trees": 20},
    "words": {"width": 16},
    "siamese": {},
}


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    return Families(load_plugins(save_examples("extending.md", tmp_path_factory.mktemp("plugins"))).families)


@pytest.fixture(scope="module")
def encoded(demo_pairs):
    settings = DataSettings(data=demo_pairs, embeddings="corpus")
    return Dataset.read(settings, Stopwatch()).encode(Stopwatch(), wide=True)


@pytest.fixture(scope="module", params=CHANGES)
def model(request, families, encoded):
    starter = families[request.param.partition(",")[0]].starters(encoded.corpus.profile)[0]
    return starter.of(vars(starter) | CHANGES[request.param])


def train(model, corpus, seed=0, **budget):
    budget = Budget(**{"pairs": 3 * len(corpus.train), "validation_pairs": 1000} | budget)
    return model.train(Training(candidate=model.candidate, budget=budget, seed=seed), corpus, Monitor())


def test_its_candidates_are_plain_data_that_it_can_cost_and_describe(model, families, encoded):
    space, random = load_space("wide", families, only=[model.name]), np.random.default_rng(0)
    for candidate in [model.candidate, *(space.draw(random) for _ in range(20))]:
        assert Candidate.from_dict(candidate.to_dict()) == candidate
        drawn = families.configure(candidate)
        assert drawn.candidate == candidate and drawn.cost(encoded.corpus.profile) > 0
        assert drawn.describe() and all(drawn.diagram(has_encoder=False))
    with pytest.raises(anas.AnasError, match='no field "depth"'):
        model.of({"depth": 3})


def test_it_learns_and_its_files_answer_as_it_did_for_any_order_and_batch(model, encoded, tmp_path):
    import keras

    corpus = encoded.corpus
    result = train(model, corpus)
    assert result.score == roc_auc_score(corpus.validation[:, 2], result.logits) > 0.6
    assert result.pace > 0 and result.pairs_seen >= len(corpus.train)

    for suffix, content in model.export(result.checkpoint, corpus).items():
        (tmp_path / f"member{suffix}").write_bytes(content)
    manifest = Manifest(members=[model.as_member("member", 1.0)], intercept=0.0, threshold=0.5)
    feeder = Feeder(encoded.featurizer)
    answer = Voter(manifest, feeder, open_scorers(tmp_path, manifest)).predict_proba
    pairs = [(corpus.strings[left], corpus.strings[right]) for left, right, _ in corpus.validation]
    expected = 1 / (1 + np.exp(-result.logits))
    np.testing.assert_allclose(answer(pairs)[:, 1], expected, atol=1e-4)
    np.testing.assert_allclose([answer([pair[::-1]])[0, 1] for pair in pairs], expected, atol=1e-4)
    assert np.isfinite(answer([("", ""), ("", "a " * 999)])).all()

    loaded, prepared = keras.saving.load_model(tmp_path / "member.keras"), feeder.prepare(pairs)
    for batch in (prepared.for_keras(), prepared.for_fit()):
        np.testing.assert_allclose(loaded(batch), result.logits, atol=1e-3)


def test_the_seed_decides_its_training(model, encoded):
    first, again, other = (train(model, encoded.corpus, seed, pairs=300) for seed in (1, 1, 2))
    assert first.logits.tolist() == again.logits.tolist() != other.logits.tolist()


def test_out_of_time_it_stops_early_with_a_score(model, encoded):
    whole = train(model, encoded.corpus, pairs=600, batch_size=16)
    cut = train(model, encoded.corpus, pairs=600, batch_size=16, seconds=1e-6)
    assert cut.steps < whole.steps and cut.score is not None


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda keras, inputs: inputs["overlap"],
            "must return a keras.Model whose inputs are among left_words",
        ),
        (lambda keras, inputs: keras.Model(x := inputs["overlap"], keras.layers.Dense(2)(x)), "one logit"),
    ],
)
def test_a_model_of_the_wrong_form_is_explained(encoded, build, message):
    import keras

    class Wrong(anas.Family):
        name = "wrong"

        def build(self, inputs):
            return build(keras, inputs)

    with pytest.raises(anas.AnasError, match=message):
        train(Wrong(), encoded.corpus)


@pytest.mark.parametrize(("name", "message"), [("trees", "is taken"), ("two words", "needs a name")])
def test_a_family_needs_a_name_of_its_own(name, message):
    with pytest.raises(anas.AnasError, match=message):
        Families([type("Mine", (anas.Family,), {"name": name})])
