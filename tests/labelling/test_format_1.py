"""Label files as anas 0.2 wrote them."""

import shutil
from pathlib import Path

import pytest

from anas.api.label import labelling
from anas.data.options import TextOptions
from anas.data.pairs import read_pairs
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE

STORED = Path(__file__).parent / "format-1"
LABELS = [
    (None, SAME),
    (("T-7", "T-2"), DIFFERENT),
    (("T-4", "T-7"), SAME),
    (("-5", "T-4"), DIFFERENT),
    (("007", "T-8"), UNSURE),
    (("T-1", "T-3"), SAME),
    (("T-2", "T-1"), DIFFERENT),
    (("T-2", "T-3"), DIFFERENT),
]


@pytest.mark.parametrize("name", ["labels.csv", "labels.tsv", "labels.jsonl"])
def test_a_stored_label_file_opens_whole_and_is_continued(tmp_path, name):
    out = shutil.copyfile(STORED / name, tmp_path / name)
    files = [(str(STORED / "texts.csv"), TextOptions())]
    with labelling(files, out, imports=(), encoder="none", seed=0) as session:
        ids = session.rows.ids
        found = [(each.rows and tuple(ids[row] for row in each.rows), each.label) for each in session.labels]
        assert found == LABELS
        session.answer(session.rows.with_ids("T-1", "T-8"), DIFFERENT)
    assert out.read_bytes().startswith((STORED / name).read_bytes())
    assert read_pairs(out).labels.tolist() == [1, 0, 1, 0, 1, 0, 0, 0]
