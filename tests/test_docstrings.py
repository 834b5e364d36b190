"""The examples in the docstrings run, and the public names have them."""

import doctest
import inspect
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import anas
from anas.data.pairs import read_pairs

ROOT = Path(__file__).parents[1]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted(ROOT.glob("anas/**/*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]
TRAINING = ("anas.api.search", "anas.api.estimator", "anas.api.baselines", "anas.api.benchmark")


@pytest.fixture
def names(trained_run, tmp_path, monkeypatch):
    """What the examples may take for granted, in a folder with `pairs.csv` and the run `runs/first`."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "pairs.csv", "pairs.csv")
    shutil.copytree(trained_run, "runs/first")
    labelled = read_pairs("pairs.csv")
    return {
        "anas": anas,
        "model": anas.load("runs/first"),
        "ranker": anas.PairwiseRanker(random_state=0).fit([[1], [2], [3], [4]], [0.6, 0.7, 0.8, 0.9]),
        "pairs": labelled.texts(),
        "labels": labelled.labels,
        "scores": 1 + 4 * labelled.labels,
    }


def fresh_index():
    shutil.rmtree("tickets.index", ignore_errors=True)
    return anas.Index.build("tickets.index", ["Blank page at login", "Export is slow"], ids=["T-1", "T-2"])


@pytest.mark.parametrize(
    "module", [pytest.param(name, marks=[pytest.mark.slow] if name in TRAINING else []) for name in MODULES]
)
def test_a_modules_examples(module, names):
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(import_module(module), extraglobs=names):
        if test.examples:
            test.globs["index"] = fresh_index()
            runner.run(test)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("name", anas.__all__)
def test_a_public_name_has_an_example(name):
    assert ">>>" in getattr(anas, name).__doc__


@pytest.mark.parametrize("name", [name for name in anas.__all__ if inspect.isfunction(getattr(anas, name))])
def test_a_public_function_explains_each_parameter(name):
    function = getattr(anas, name)
    assert [
        each for each in inspect.signature(function).parameters if f" {each}: " not in function.__doc__
    ] == []
