import json

import pytest

from anas.cli import main
from anas.features.encoder import SentenceEncoder
from anas.retrieval.encoders.passages import PassageEncoder
from tests.dask_cluster import DaskCluster
from tests.samples import STORED_MODEL, sentences


@pytest.mark.slow
def test_a_cluster_encodes_and_scores_with_the_same_results(tmp_path, tiny_encoder, monkeypatch, capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), "--encoder", str(tiny_encoder), "--json"])
        assert stop.value.code == status
        return capsys.readouterr()

    def results(name, *options):
        monkeypatch.setenv("ANAS_CACHE", str(tmp_path / name))
        commands = (
            ["dedupe", STORED_MODEL, "--data", file],
            ["link", STORED_MODEL, "--left", file, "--right", file, "--one-to-one"],
        )
        run("index", "--data", file, "--out", tmp_path / f"{name}.index", *options)
        (database,) = (tmp_path / f"{name}.index").glob("*.sqlite")
        return [database.read_bytes(), *(json.loads(run(*each, *options).out) for each in commands)]

    (file := tmp_path / "texts.txt").write_text("\n".join(sentences(60)))
    monkeypatch.setattr(PassageEncoder, "texts_at_once", 7)
    expected = results("here")
    with DaskCluster(tmp_path / "dask") as cluster:
        assert "no worker" in run("dedupe", "--data", file, "--cluster", cluster.address, status=2).err
        cluster.add_worker()
        # Both the retriever and this model run a sentence encoder, and now only the worker can.
        monkeypatch.delattr(SentenceEncoder, "_vectors")
        assert results("there", "--cluster", cluster.address) == expected
