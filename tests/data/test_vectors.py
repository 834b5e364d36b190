import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from anas.data.vectors import formats, open_vectors
from anas.errors import AnasError

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
WORDS = ["the", "café", "42", "#"]
TABLE = np.random.default_rng(0).normal(size=(4, 5)).astype("<f4")
TEXT = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, TABLE, strict=True))


def binary(ending):
    entries = (f"{word} ".encode() + row.tobytes() + ending for word, row in zip(WORDS, TABLE, strict=True))
    return b"4 5\n" + b"".join(entries)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANAS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("file", [file for file, case in EXPECTED.items() if "vectors" in case])
def test_sample_files(file):
    vectors, expected = open_vectors(INPUTS / file), EXPECTED[file]["vectors"]
    assert vectors.words == list(expected)
    np.testing.assert_array_equal(vectors.table, np.float32(list(expected.values())))


@pytest.mark.parametrize("file", [file for file, case in EXPECTED.items() if "vectors_error" in case])
def test_sample_errors(file):
    with pytest.raises(AnasError, match=".*".join(EXPECTED[file]["vectors_error"])):
        open_vectors(INPUTS / file)


FORMS = {
    "glove": TEXT,
    "gzip": gzip.compress(TEXT.encode()),
    "header and mark": f"\ufeff4 5\n{TEXT}\n",
    "tabs": TEXT.replace(" ", "\t"),
    "word2vec": binary(b"\n"),
    "gensim": binary(b""),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(saved, monkeypatch, form):
    monkeypatch.setattr(formats, "BLOCK_VALUES", 10)
    vectors = open_vectors(saved(FORMS[form]))
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.table, TABLE)


def test_the_300d_member_of_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "other 1 2\n")
        archive.writestr("glove.6B.300d.txt", TEXT)
    assert open_vectors(tmp_path / "glove.zip").words == WORDS


def test_odd_first_lines(saved):
    assert open_vectors(saved("42 3\nthe 0.5\n", "one")).words == ["42", "the"]
    assert open_vectors(saved("route 66 1 2\n  3 4\nof 5 6\n", "two")).words == ["route 66", " ", "of"]


def test_the_lower_case_spelling_wins_else_the_first(saved):
    assert open_vectors(saved("The 1\nthe 2\nthe 3\nUS 4\nUs 5\n")).rows() == {"the": 1, "us": 3}


REFUSALS = {
    "line 3": "a 0.1 0.2\nb 0.1 0.2\nc 0.1 0.2 0.3\n",
    "line 2": "a 0.1 0.2\nb nan 0.2\n",
    "line 1": "question1,question2\n",
    "ends after line 5": f"9 5\n{TEXT}",
    "at word 4": binary(b"\n")[:-6],
    "no word vectors": "",
    "HTML": "<html></html>",
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_cache_nothing(saved, cache, message):
    with pytest.raises(AnasError, match=message):
        open_vectors(saved(REFUSALS[message]))
    assert not list(cache.rglob("*.f32"))


def test_the_cache_is_reused_until_the_file_changes_or_it_is_damaged(saved, cache, notices):
    path = saved(TEXT)
    open_vectors(path)
    open_vectors(path)
    assert notices.text.count("into the cache") == 1
    next(cache.rglob("*.f32")).write_bytes(b"cut")
    np.testing.assert_array_equal(open_vectors(path).table, TABLE)
    assert open_vectors(saved("new 1 2\n")).words == ["new"]
    assert len(list(cache.rglob("*.f32"))) == 1


def test_processes_share_the_cache(saved):
    path = saved("".join(f"w{row} {row} 1\n" for row in range(50_000)))
    script = "import sys, anas.data.vectors as v; print(int(v.open_vectors(sys.argv[1]).table[-1, 0]))"
    runs = [subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) for _ in range(3)]
    assert [int(run.communicate()[0]) for run in runs] == [49_999] * 3
