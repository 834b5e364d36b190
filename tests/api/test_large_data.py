"""A search on plenty of pairs, with the limits of little and large data lowered to suit a test."""

import pytest

import anas
from anas.data.demo import demo_rows
from anas.dataset import corpus
from tests.transformers import write_tiny_transformer


@pytest.mark.slow
def test_a_transformer_and_found_networks_train_beside_the_starters(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "LITTLE_DATA", 100)
    monkeypatch.setattr(corpus, "LARGE_DATA", 200)
    transformer = {"model": str(write_tiny_transformer(tmp_path / "tiny")), "epochs": 1}
    words = {"width": 16, "offsets": 0, "alignments": 1, "convolution": True, "epochs": 2, "batch_size": 32}
    result = anas.search(
        demo_rows(600, seed=0),
        space={"base": "wide", "words": words, "cross-encoder": transformer},
        candidates=7,
        time="none",
        embeddings="corpus",
        encoder="none",
        workers=1,
        baselines=False,
        out=tmp_path / "run",
    )
    summary = result.summary
    families = [row["family"] for row in result.trials]
    assert families == ["words", "cross-encoder", *["words"] * 5]
    assert summary["candidates"]["failed"] == 0
    assert "cross-encoder" in {row["family"] for row in summary["selection"]["finalists"]}
    assert summary["learned"] == ["train"]
    assert summary["first_starter"] == 0
    assert summary["test"]["accuracy"] > summary["test"]["majority"]
