from dataclasses import replace

import numpy as np
import pytest

from tests.transformers import INFERENCE, write_tiny_transformer


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    kinds = {
        "sentence": {},
        "inference": {"kind": "roberta", "labels": INFERENCE},
        "deberta": {"kind": "deberta-v2", "labels": INFERENCE},
        "bare": {"pooling": None},
    }
    return {name: str(write_tiny_transformer(tmp_path_factory.mktemp(name), **kinds[name])) for name in kinds}


@pytest.fixture(scope="session")
def letters(corpus):
    """The same pairs in words of one piece. In a duplicate, both texts have a z or neither."""
    strings = [
        " ".join("z" if word == 1 else "abcd"[word % 4] for word in text if word) for text in corpus.texts.ids
    ]
    assert len(np.unique(strings)) > 100
    return replace(corpus, strings=strings)
