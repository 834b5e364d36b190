"""Secrets are planted in a training file, and looked for in every byte that may be passed on."""

import csv
import json
import re
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import pytest

import anas
from anas.api.export import export, export_sentence_transformer
from anas.data.demo import demo_rows
from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset, DataSettings
from anas.evaluation.goals import Goals
from anas.families.registry import Families
from anas.features.feeder import Feeder
from anas.features.overlap import RARE_WORDS_SHARED
from anas.learning.train import train
from anas.tools.clock import Stopwatch
from tests.transformers import write_tiny_transformer

SETTINGS = {
    "words": {"blocks": 1, "units": 16, "width": 8, "offsets": 16},
    "features": {"blocks": 0},
    "trees": {},
    "cross-encoder": {"model": "tiny", "frozen_share": 0.0, "train_words": True, "max_pieces": 64},
    "bi-encoder": {"model": "tiny", "frozen_share": 0.0, "train_words": True, "max_pieces": 64},
}


@pytest.fixture
def secrets(tmp_path, monkeypatch):
    """A pattern for those in pairs.csv, where both texts of a pair have its card, password and address."""
    monkeypatch.chdir(tmp_path)
    write_tiny_transformer(Path("tiny"))
    random = Random(0)
    planted = []
    with Path("pairs.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text1", "text2", "label"])
        for left, right, label in demo_rows(160):
            card = str(random.randrange(10**15, 10**16))
            password = f"hunter{random.randrange(16**6):06x}1"
            name = "".join(random.choices("bcdfghjklm", k=10))
            planted += [card, password, name]
            own = f"Card {card}, password {password}, {name}@example.com:"
            table.writerow([f"{own} {left}", f"{own} {right}", label])
    return re.compile("|".join(planted).encode())


def files_with(secrets, *folders):
    def contents(path):
        yield path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())

    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    assert len(files) > 5
    return [str(path) for path in files if any(map(secrets.search, contents(path)))]


@pytest.mark.parametrize("family", Families())
def test_no_family_keeps_a_secret(family, secrets):
    Path("config.json").write_text(json.dumps({"family": family, **SETTINGS[family]}))
    data = DataSettings(data="pairs.csv", embeddings="corpus", encoder="none")
    options = {"plugins": [], "epochs": 1, "batch_size": None, "device": "cpu", "on_epoch": print}
    train(data, config="config.json", goals=Goals(), out=Path("run"), **options)
    export(Path("run"), Path("exported"), frontier=None)
    if family == "bi-encoder":
        export_sentence_transformer(Path("run"), Path("exported", "encoder"), frontier=None)
    assert files_with(secrets, "run", "exported") == []


@pytest.mark.slow
def test_nor_does_a_search_its_report_or_its_tracker(secrets, tmp_path, monkeypatch):
    Path("tracked").mkdir()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'tracked' / 'mlflow.db'}")
    quick = {"time": "none", "candidates": 2, "workers": 1, "baselines": False, "verbose": False}
    anas.search("pairs.csv", families="trees", out="run", track="mlflow", **quick)
    assert files_with(secrets, "run", "tracked", "mlruns") == []


def test_a_rare_word_stays_only_if_public_vectors_have_it_and_matches_either_way(demo_pairs, tmp_path):
    (tmp_path / "vectors.txt").write_text("how 1 0 0\nzebra 0 1 0\nlearn 0 0 1\n")
    left = [f"zebra quokka {text}" if row < 4 else text for row, text in enumerate(demo_pairs.left)]
    pairs = Pairs(left, demo_pairs.right, demo_pairs.labels)
    settings = DataSettings(data=pairs, embeddings=str(tmp_path / "vectors.txt"))
    featurizer = Dataset.read(settings, Stopwatch()).encode(Stopwatch(), wide=True).featurizer
    assert "zebra" in featurizer.common_words
    assert "quokka" not in featurizer.words + featurizer.common_words

    prepared = Feeder(featurizer).prepare([("how quokka", "quokka"), ("how quokka", "wombat")])
    same, other = prepared.for_keras()["overlap"][:, RARE_WORDS_SHARED]
    assert np.all(same > 0.5) and not other.any()
