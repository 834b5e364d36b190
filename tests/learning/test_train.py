import json
from pathlib import Path

import pytest

from anas import AnasError
from anas.dataset.dataset import DataSettings
from anas.evaluation.goals import Goals
from anas.learning.train import train
from anas.runs.jobs import Result
from tests.samples import STORED_MODEL
from tests.transformers import write_tiny_transformer


@pytest.fixture
def train_with(demo_pairs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(config):
        data = DataSettings(data=demo_pairs.take(range(200)), embeddings="corpus")
        options = {"plugins": [], "epochs": 1, "batch_size": None, "device": "cpu", "on_epoch": print}
        return train(data, config=str(config), goals=Goals(), out=Path("run"), **options)

    return run


def test_a_starting_model_of_an_unknown_type_gets_no_advice_on_training(train_with):
    config = write_tiny_transformer(Path("model")) / "config.json"
    config.write_text(json.dumps({"model_type": "t5"}))
    Path("blueprint.json").write_text(json.dumps({"family": "bi-encoder", "model": "model"}))
    with pytest.raises(AnasError, match=r"^model is a model of type t5") as error:
        train_with("blueprint.json")
    assert "may help" not in str(error.value)


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("FloatingPointError: the loss is nan at step 3", "lower learning rate may"),
        ("MemoryError: ", "lower --batch-size"),
        ("KeyError: 'units'", "traceback is in run"),
    ],
)
def test_a_model_as_config_starts_afresh_and_advice_fits_the_cause(
    train_with, error, advice, monkeypatch, notices
):
    monkeypatch.setattr("anas.learning.train.perform", lambda *job, **listeners: Result(error=error))
    with pytest.raises(AnasError, match=advice):
        train_with(STORED_MODEL)
    assert "starts afresh" in notices.text and "anas search --from RUN" in notices.text
