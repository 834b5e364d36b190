"""The report's errors by kind, in the stored runs of a binary and of a graded task."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from anas.data.pairs import Pairs
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from anas.tasks import task_from
from anas.tools.files import write_json

RUNS = Path(__file__).parents[1] / "runs"


@pytest.mark.parametrize(("stored", "error"), [("format-3", "100.0%"), ("format-2", "4.5")])
def test_the_report_names_the_kind_to_label_next(stored, error, tmp_path):
    run = RunFolder(shutil.copytree(RUNS / stored / "run", tmp_path / "run"))
    assert ("errors by kind" in write_report(run).read_text(encoding="utf-8")) == (stored == "format-3")

    labels = np.repeat([0, 1], 20)
    test = Pairs(
        ["Order 12 is late"] * 40,
        ["Order 13 is late"] * 20 + ["Order 12 is slow"] * 20,
        labels,
        scores=5.0 * labels,
    )
    task = task_from(run.read_settings().get("task"))
    write_json(run.answers, task.digest(test, np.full(40, 0.9), run.read_summary()["threshold"] * 0.9))
    page = write_report(run).read_text(encoding="utf-8")
    assert "It is clearly worse where a number differs." in page
    assert f"<th>A number differs</th><td>20</td><td>{error}</td>" in page
