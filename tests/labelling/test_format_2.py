"""A label file with its history."""

import shutil
from pathlib import Path

import pytest

from anas.data.options import TextOptions
from anas.data.texts import read_texts
from anas.errors import AnasError
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.history import history_path
from anas.labelling.knowledge import knowledge_of
from anas.labelling.label_file import LabelFile, locate
from anas.labelling.rows import Rows

LABELS = [SAME, UNSURE, DIFFERENT, DIFFERENT]


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "stored") / "labels.csv"


def test_it_is_read_with_no_collection_and_gives_constraints_for_one(out):
    labels = LabelFile(out).read()
    assert [each.label for each in labels] == LABELS
    assert list(labels[0].texts) == ["Export to PDF is slow", "The PDF export is slow"]
    rows = Rows([read_texts(out.with_name(name), TextOptions()) for name in ("left.csv", "right.csv")])
    found = knowledge_of(locate(labels, rows), rows).constraints
    assert (found.same, found.different, found.alone) == ([(1, 4)], [(1, 5), (0, 3)], {0, 5})


def test_its_history_completes_an_old_copy(out):
    out.write_bytes(b"".join(out.read_bytes().splitlines(keepends=True)[:2]))
    assert [each.label for each in LabelFile(out).read()] == LABELS


@pytest.mark.parametrize(("content", "advice"), [('{"format": 3}', "Upgrade"), ('{"form', "Delete it")])
def test_a_newer_or_damaged_history_is_refused(out, content, advice):
    history_path(out).write_text(content)
    with pytest.raises(AnasError, match=advice):
        LabelFile(out).read()
