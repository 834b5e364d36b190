import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from anas.data.pretrained import graph
from anas.data.pretrained.weights_file import StoredTable


@pytest.mark.parametrize("stored_type", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_a_stored_table_gives_the_rows_of_the_whole(tmp_path, monkeypatch, stored_type):
    stored = np.random.default_rng(0).normal(size=(10, 4)).astype(stored_type)
    save_file({"bert.words": stored}, tmp_path / "model.safetensors")
    table = StoredTable(tmp_path / "model.safetensors", "words", "bert.")
    whole = stored.astype(np.float32)
    np.testing.assert_array_equal(table[[7, 0, 7]], whole[[7, 0, 7]])
    np.testing.assert_array_equal(table[8:100], whole[8:])

    at_once = graph.quantised(whole)
    monkeypatch.setattr(graph, "ROWS_AT_ONCE", 3)
    for part, expected in zip(graph.quantised(table), at_once, strict=True):
        np.testing.assert_array_equal(part, expected)
