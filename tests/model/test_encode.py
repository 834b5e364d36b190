"""A model with no bi-encoder gives the vectors of the frozen encoder that it holds."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import anas
from anas.features.encoder import GRAPH_FILE, TOKENIZER_FILE, SentenceEncoder
from anas.model.manifest import Manifest
from anas.model.writing import write_model
from tests.samples import STORED_MODEL

TEXTS = ["Is Peru safe?", "How do I learn Go?"]
STORED_TREES = STORED_MODEL.parent / "format-2" / "model"


def trees_alone(folder, *encoder_files):
    """A model whose only member reads no encoder."""

    def save_features(scratch):
        for file in (STORED_TREES / "vocabulary.json", STORED_TREES / "vectors.npy", *encoder_files):
            shutil.copy(file, scratch)

    manifest = Manifest.load(STORED_TREES)
    write_model(folder, replace(manifest, members=manifest.members[1:2]), STORED_TREES, save_features)
    return anas.load(folder)


@pytest.mark.parametrize("is_read", [True, False])
def test_the_frozen_encoder_gives_the_vectors_whether_or_not_a_member_reads_it(is_read, tmp_path):
    files = STORED_MODEL / GRAPH_FILE, STORED_MODEL / TOKENIZER_FILE
    model = anas.load(STORED_MODEL) if is_read else trees_alone(tmp_path / "model", *files)
    assert model.has_vectors and not model.has_bi_encoder
    np.testing.assert_array_equal(model.encode(TEXTS), SentenceEncoder.load(STORED_MODEL).encode(TEXTS))
    with pytest.raises(anas.AnasError, match="list of texts"):
        model.encode(TEXTS[0])


def test_an_encoder_that_was_replaced_before_its_first_use_is_refused(tmp_path):
    model = trees_alone(tmp_path / "model", STORED_MODEL / GRAPH_FILE, STORED_MODEL / TOKENIZER_FILE)
    (model.folder / GRAPH_FILE).write_bytes(b"another")
    with pytest.raises(anas.AnasError, match="being replaced"):
        model.encode(TEXTS)


def test_a_model_with_no_encoder_says_so(tmp_path):
    model = trees_alone(tmp_path / "model")
    assert not model.has_vectors
    with pytest.raises(anas.AnasError, match="gives no vectors"):
        model.encode(TEXTS)
