"""`anas export --format sentence-transformers`. Without PyTorch, only anas reads the folder back."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.api.export import export_sentence_transformer
from anas.data.pretrained.conversion import as_encoder
from anas.errors import AnasError
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.design import ADAPTED
from anas.families.transformers.export import member_files
from anas.features.encoder import SentenceEncoder
from anas.model.manifest import Manifest, Member
from anas.model.writing import write_model
from tests.saved_pipelines import write_saved
from tests.transformers import INFERENCE, write_tiny_transformer
from tests.transformers_reference import LONG_TEXT, SENTENCE_MODELS, TEXTS

STORED = Path(__file__).parent
ALL_TEXTS = [*TEXTS, LONG_TEXT.strip()]
CASES = {
    **{name: {} for name in SENTENCE_MODELS},
    "bert-mean": {"int8": False},
    "distilbert-mean": {"dropped_layers": 1},
    "two-dense": {},
    "classifier": {"dropped_layers": 1},
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_fine_tuned(name="bert-mean", *, int8=True, **settings):
    """Write the folder `model`, of a bi-encoder whose adapters and word vectors are far from their start."""
    if name in SENTENCE_MODELS:
        write_tiny_transformer(Path("start"), **SENTENCE_MODELS[name])
    elif name == "classifier":
        write_tiny_transformer(Path("start"), "roberta", labels=INFERENCE)
    else:
        write_saved(Path("start"), name)
    family = BiEncoder(model="start", frozen_share=0.0, train_words=True, **settings)
    design = family.design()
    random = np.random.default_rng(0)
    table = design.model.table()[:]
    trained = {"centre": 0.6, "spread": 0.1, "scale": 0.2, "shift": -0.5}
    trained["words"] = random.normal(0, 0.05, (1 + len(table), table.shape[1]))
    published = design.weights()
    for layer in (f"{number}/{dense}" for number in range(design.layers) for dense in ADAPTED):
        outputs, inputs = published[f"{layer}/kernel"].shape
        trained[f"{layer}/down"] = random.normal(0, 0.1, (inputs, design.rank))
        trained[f"{layer}/up"] = random.normal(0, 0.1, (design.rank, outputs))
    trained = {key: np.asarray(values, np.float32) for key, values in trained.items()}
    Path("members").mkdir()
    for suffix, content in member_files(design, trained, np.arange(len(table)), int8=int8).items():
        Path("members", f"member-1{suffix}").write_bytes(content)

    def copy_features(folder):
        for file in ("vectors.npy", "vocabulary.json"):
            shutil.copy(STORED / "format-3" / "model" / file, folder)

    blueprint = family.candidate.to_dict()
    member = Member(
        name="member-1", weight=0.7, blueprint=blueprint, scorer="transformer", reads_encoder=False
    )
    write_model(
        Path("model"),
        Manifest(members=[member], intercept=-0.4, threshold=0.8),
        Path("members"),
        copy_features,
    )
    return anas.load("model")


def exported(model="model"):
    return export_sentence_transformer(Path(model), Path("out"), None)


def read_by_anas(folder):
    return SentenceEncoder.open(as_encoder(Path(folder))).encode(ALL_TEXTS)


def read_by_sentence_transformers(folder):
    library = pytest.importorskip("sentence_transformers")
    return library.SentenceTransformer(folder, device="cpu").encode(ALL_TEXTS)


@pytest.mark.parametrize("read", [read_by_anas, read_by_sentence_transformers])
@pytest.mark.parametrize("name", CASES)
def test_the_folder_gives_the_vectors_of_the_model(name, read):
    expected = write_fine_tuned(name, **CASES[name]).encode(ALL_TEXTS)
    exported()
    assert np.sum(read("out") * expected, axis=1).min() > 0.995
    if name != "classifier":
        assert np.sum(read_by_anas("start") * expected, axis=1).max() < 0.99


def test_a_stored_model_of_format_2_is_exported_with_an_estimate_of_its_threshold():
    write_tiny_transformer(Path("tiny"))
    stored = STORED / "format-2" / "model"
    cosine = exported(stored)
    assert np.sum(read_by_anas("out") * anas.load(stored).encode(ALL_TEXTS), axis=1).min() > 0.995
    line = json.loads((stored / "member-1.json").read_text())
    assert cosine == pytest.approx(min(1, (np.log(3) - line["shift"]) / line["scale"]))
    assert "is an estimate" in Path("out", "README.md").read_text()


def test_the_cards_cosines_are_where_the_model_decides():
    write_fine_tuned()
    replace(Manifest.load(Path("model")), scarcity=3.0).save(Path("model"))
    model = anas.load("model")
    exported()
    card = Path("out", "README.md").read_text()
    stated = [float(each) for each in re.findall(r"(?:cosine of|use) (\d\.\d+)", card)]
    pairs = [(TEXTS[0], text) for text in TEXTS]
    vectors = model.encode(TEXTS)
    shares = model.predict_proba(pairs)[:, 1]
    line = np.polyfit(np.log(shares / (1 - shares)), vectors @ vectors[0], 1)
    thresholds = np.array([model.threshold, model.collection_threshold])
    np.testing.assert_allclose(stated, np.polyval(line, np.log(thresholds / (1 - thresholds))), atol=0.001)
    assert "estimate" not in card


def test_the_command_needs_no_training_library():
    write_fine_tuned()
    code = """if True:
        import runpy, sys
        sys.modules.update(dict.fromkeys(["torch", "keras", "tensorflow"]))
        sys.argv = "anas export model --format sentence-transformers --out deep/out".split()
        runpy.run_module("anas", run_name="__main__")
    """
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr
    assert f"from a cosine of {exported():.3f}" in said
    assert Path("deep/out/model.safetensors").read_bytes() == Path("out/model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("stored", "message"),
    [("format-1", "has only words"), ("format-3/model", "Its encoder is tiny as published")],
)
def test_a_model_without_a_fine_tuned_bi_encoder_is_refused(stored, message):
    with pytest.raises(AnasError, match=f"needs a fine-tuned bi-encoder.*{message}"):
        exported(STORED / stored)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: shutil.rmtree("start"), "needs the model that the bi-encoder was fine-tuned from"),
        (lambda: write_tiny_transformer(Path("start"), pooling="max"), "start is no longer the model"),
        (lambda: Path("out").write_text("mine"), "never overwritten"),
    ],
)
def test_an_export_that_cannot_be_right_is_not_written(spoil, message):
    write_fine_tuned()
    spoil()
    with pytest.raises(AnasError, match=message):
        exported()
    assert not Path("out").is_dir()
