import json
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import anas
from anas import AnasError
from anas.collection.index.index import Index

TEXTS = ["The login page is blank", "Export to PDF is slow", "Blank page after logging in", "如何学习编程"]
IDS = ["A-1", "A-2", "A-3", "A-4"]
QUESTIONS = [
    f"How do I learn {topic} in {days} days?" for topic in ("chess", "Python") for days in range(2, 30)
]


@pytest.fixture
def folder(tmp_path):
    Index.build(tmp_path / "index", TEXTS, ids=IDS)
    return tmp_path / "index"


def found(index, text, **options):
    return [match.id for match in index.query(text, **options)]


def rewrite(folder, member, content):
    with zipfile.ZipFile(folder / "index.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(folder / "index.zip", "w") as archive:
        for name, data in (members | {member: json.dumps(content)}).items():
            archive.writestr(name, data)


def test_an_index_of_format_1_gives_the_answers_that_it_always_gave():
    matches = Index(Path(__file__).parent / "format-1").query("Blank pages when exporting")
    assert [(match.id, round(match.score, 4)) for match in matches] == [
        ("A-1", 0.3124),
        ("A-3", 0.2981),
        ("A-2", 0.2298),
    ]


def test_queries(folder):
    index = Index(folder)
    assert (len(index), index.score_kind) == (4, "similarity")
    assert found(index, TEXTS[0]) == ["A-1", "A-3", "A-2"]
    assert found(index, TEXTS[0], top=1, exclude="A-1") == ["A-3"]
    assert found(index, "编程") == ["A-4"]
    assert found(index, "") == found(index, "unheard of") == []
    with pytest.raises(AnasError, match="top"):
        index.query("page", top=0)


def test_adding_equals_building_at_once(folder, tmp_path):
    opened = Index(folder)
    added = Index.build(folder, ["Printing hangs", "Slow login"], ids=["A-2", 5])
    whole = Index.build(
        tmp_path / "whole", [TEXTS[0], "Printing hangs", *TEXTS[2:], "Slow login"], ids=[*IDS, 5]
    )
    assert added.query("slow login hangs") == whole.query("slow login hangs")
    assert (found(added, "PDF"), found(opened, "PDF")) == ([], ["A-2"])


def test_texts_without_ids_replace_nothing(tmp_path):
    Index.build(tmp_path, ["one", None, "three"])
    index = Index.build(tmp_path, ["four", "one"])
    assert [index.text_of(id) for id in range(1, 6)] == ["one", None, "three", "four", None]


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: Index.build(tmp_path / "index", ["text"], ids=[id]), range(8)))
    assert len(Index(tmp_path / "index")) == 8


def test_a_failed_write_leaves_the_index_as_it_was(folder, monkeypatch):
    def fill_the_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="space"):
        Index.build(folder, ["new"], ids=["A-1"])
    assert Index(folder).text_of("A-1") == TEXTS[0]


def test_another_folder_is_not_written_to(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(AnasError, match="is not an index"):
        Index.build(tmp_path, TEXTS)
    with pytest.raises(AnasError, match="is not an index"):
        Index(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("index.json", {"format": 2}, "format 2.*Upgrade"),
        ("index.json", {"format": 1, "model": "../elsewhere"}, "damaged"),
        ("ids.json", ["A-1"], "damaged"),
    ],
)
def test_a_newer_or_inconsistent_index_is_refused(folder, member, content, message):
    rewrite(folder, member, content)
    with pytest.raises(AnasError, match=message):
        Index(folder)


def test_damaged_bytes_never_give_wrong_answers(folder):
    archive, expected = folder / "index.zip", Index(folder).query(TEXTS[0])
    whole = archive.read_bytes()
    for place in range(0, len(whole), 7):
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :]):
            archive.write_bytes(content)
            try:
                assert Index(folder).query(TEXTS[0]) == expected
            except AnasError as error:
                assert "damaged" in str(error)


@pytest.mark.parametrize("ids", [["A-1"], [1.5, 2, 3, 4], ["", "b", "c", "d"], "abcd"])
def test_bad_ids_are_refused(tmp_path, ids):
    with pytest.raises(AnasError, match="expected"):
        Index.build(tmp_path, TEXTS, ids=ids)


def test_an_index_keeps_its_own_model(tmp_path, model_folder):
    Index.build(tmp_path / "index", QUESTIONS[:-1], model=shutil.copytree(model_folder, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    index, text = Index.build(tmp_path / "index", QUESTIONS[-1:]), "Can I master chess in 9 days?"
    matches = index.query(text)
    assert matches[0].text == "How do I learn chess in 9 days?"
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    expected = anas.load(model_folder).predict_proba([(match.text, text) for match in matches])[:, 1]
    assert [match.probability for match in matches] == pytest.approx(expected, abs=1e-4)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.query, QUESTIONS[:12])) == list(map(index.query, QUESTIONS[:12]))


def test_queries_import_nothing_heavy(tmp_path, model_folder):
    Index.build(tmp_path, QUESTIONS, model=model_folder)
    heavy = {"scipy", "sklearn", "pandas", "pyarrow", "numba", "keras", "filelock", "sparse_dot_topn"}
    script = (
        "import sys; from anas.collection.index.index import Index; "
        f"assert Index(sys.argv[1]).query('chess'); assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
