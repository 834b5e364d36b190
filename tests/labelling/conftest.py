from contextlib import contextmanager

import pytest

from anas.api.label import labelling
from anas.data.options import TextOptions
from tests.labelling.shop import OURS, THEIRS, write_texts


@pytest.fixture
def out(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def opened(tmp_path, out):
    @contextmanager
    def opened(*tables, imports=(), out=out):
        paths = [
            write_texts(tmp_path / f"{n}.csv", texts) for n, texts in enumerate(tables or [OURS | THEIRS])
        ]
        files = [(str(path), TextOptions()) for path in paths]
        with labelling(files, out, imports=list(map(str, imports)), encoder="none", seed=0) as session:
            yield session

    return opened
