import pickle
import shutil
from pathlib import Path

import httpx
import pytest

import anas
from anas.cli import main
from anas.features.featurizer import Featurizer
from anas.model.manifest import Manifest
from anas.model.writing import write_model
from harness.serving import serving
from tests.samples import STORED_MODEL

PAIRS = [["How do I learn Go?", "How can I learn zzxq?"]]


@pytest.fixture
def model(tmp_path):
    anas.load(Path(__file__).parent / "format-1").save(tmp_path / "model")
    return tmp_path / "model"


def zero_the_end(path):
    content = path.read_bytes()
    path.write_bytes(content[:256].ljust(len(content), b"\0"))


@pytest.mark.parametrize("name", ["member-1.npy", "member-2.npy", "vectors.npy"])
def test_a_file_of_the_right_size_and_the_wrong_content_is_refused(model, name):
    zero_the_end(model / name)
    with pytest.raises(anas.AnasError, match=f"{name} does not match its checksum"):
        anas.load(model)


def test_damage_is_not_passed_on_under_new_checksums(model, tmp_path, capsys):
    matcher, out = anas.load(model), tmp_path / "copy"
    zero_the_end(model / "member-1.npy")
    for copy in (lambda: matcher.save(out), lambda: pickle.dumps(matcher)):
        with pytest.raises(anas.AnasError, match="checksum"):
            copy()
    with pytest.raises(SystemExit):
        main(["export", str(model), "--out", str(out)])
    assert "checksum" in capsys.readouterr().err and not out.exists()


def test_a_service_keeps_its_answers_while_its_files_are_overwritten_and_removed(model):
    with serving(model) as (_, url), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        expected = anas.load(model).predict_proba(PAIRS)[0, 1]
        for file in model.glob("*.*"):
            file.write_bytes(b"")
        shutil.rmtree(model)
        [result] = client.post("/score", json={"pairs": PAIRS}).json()["results"]
    assert result["probability"] == pytest.approx(expected, abs=1e-4)


def test_a_model_that_is_written_anew_keeps_what_a_person_put_beside_it(tmp_path):
    folder = shutil.copytree(STORED_MODEL, tmp_path / "model")
    (folder / "labels.csv").write_text("a,b,1")
    write_model(folder, Manifest.load(STORED_MODEL), STORED_MODEL, Featurizer.load(STORED_MODEL).save)
    assert (folder / "labels.csv").read_text() == "a,b,1"
    assert "labels.csv" not in Manifest.load(folder).sizes and not (folder / "encoder.onnx").exists()
