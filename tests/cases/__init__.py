"""Small made-up collections of text as people write it, and the right groups for each."""

import io
import json
import tempfile
from contextlib import chdir, redirect_stderr, suppress
from pathlib import Path

from anas.cli import main
from anas.data.options import TextOptions
from anas.data.texts import read_texts

FOLDER = Path(__file__).parent
CASES = json.loads((FOLDER / "expected.json").read_text())
NAME_CASES = {case["name"]: case for case in json.loads((FOLDER / "names" / "cases.json").read_text())}
"""Names, numbers and codes. Each gives its command's arguments."""


def texts_of(name):
    return read_texts(FOLDER / f"{name}.csv", TextOptions()).texts


def mistakes(name, row_groups):
    """The rows, from 1, that should share a group and do not, and the pairs that share one and should not."""
    return _mistakes(CASES[name], row_groups)


def wrong_answers(name, *options):
    """Run one of `NAME_CASES`. Returns its `mistakes`, or the left ids with a wrong link."""
    case = NAME_CASES[name]
    with tempfile.TemporaryDirectory() as folder, chdir(FOLDER / "names"):
        output = Path(folder, "result.json")
        with redirect_stderr(io.StringIO()), suppress(SystemExit):
            main([*(each.format(out=output) for each in case["args"]), *options])
        rows = json.loads(output.read_text())
    if "links" in case["expect"]:
        return [row["left_id"] for row in rows if row["right_id"] != case["expect"]["links"][row["left_id"]]]
    return _mistakes(case["expect"], [row["group"] for row in rows])


def _mistakes(expected, row_groups):
    groups = [None, *row_groups]
    parted = [rows for rows in expected["together"] if len({groups[row] for row in rows}) > 1]
    return parted + [[a, b] for a, b in expected["apart"] if groups[a] == groups[b]]
