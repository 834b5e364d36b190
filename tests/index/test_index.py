import json
import pickle
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

import anas
from anas import AnasError, Index
from anas.api.evaluate_index import evaluate
from anas.data.options import TextOptions
from anas.index import archive, building
from anas.index.database import Database
from anas.model.manifest import Manifest
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.encoders.trained import TrainedEncoder
from tests.encoders import encoded_texts
from tests.samples import STORED_MODEL, made_up_words, sentences

HERE = Path(__file__).parent
WITH_BI_ENCODER = STORED_MODEL.with_name("format-2") / "model"
TEXTS = ["The login page is blank", "Export to PDF is slow", "Blank page after logging in", "如何学习编程"]
IDS = ["A-1", "A-2", "A-3", "A-4"]
QUESTIONS = [
    f"How do I learn {topic} in {days} days?" for topic in ("chess", "Python") for days in range(2, 30)
]


@pytest.fixture
def folder(tmp_path):
    Index.build(tmp_path / "index", TEXTS, ids=IDS)
    return tmp_path / "index"


@pytest.fixture
def large(tmp_path, tiny_encoder, monkeypatch):
    """Its vectors are in cells, and a few changes do not make it anew."""
    monkeypatch.setattr(building, "MOST_IN_ONE_CELL", 100)
    columns = {"Status": ["closed", "open", "new"] * 200, "team": ["a", "b"] * 300}
    return Index.build(
        tmp_path / "large", sentences(600), ids=range(600), encoder=tiny_encoder, columns=columns
    )


def database(folder):
    (path,) = folder.glob("*.sqlite")
    return path


def found(index, text, **options):
    return [match.id for match in index.query(text, **options)]


def rewrite(folder, member, content):
    with zipfile.ZipFile(folder / "index.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(folder / "index.zip", "w") as archive:
        for name, data in (members | {member: json.dumps(content)}).items():
            archive.writestr(name, data)


def test_an_index_of_format_1_finds_what_it_always_found():
    matches = Index(HERE / "format-1").query("Blank pages when exporting")
    assert [(match.id, round(match.similarity, 4)) for match in matches] == [
        ("A-1", 0.3124),
        ("A-3", 0.2981),
        ("A-2", 0.2298),
    ]


def test_any_change_upgrades_format_1(tmp_path):
    index = Index(shutil.copytree(HERE / "format-1", tmp_path / "index"))
    before = [index.text_of(id) for id in IDS]
    index.add(["Printing hangs"], ids=["A-9"])
    assert [index.text_of(id) for id in IDS] == before and found(index, "printer hanging") == ["A-9"]
    assert database(tmp_path / "index").exists()


def test_an_index_of_format_2_finds_what_it_always_found():
    matches = Index(HERE / "format-2").query("Blank pages when exporting", where={"status": "open"})
    assert [(match.id, match.group, round(match.similarity, 2)) for match in matches] == [
        ("A-1", "login", 0.67),
        ("A-2", "export", 0.26),
    ]


def test_a_threshold_of_format_2_keeps_its_verdicts_until_another_is_saved(tmp_path):
    index = Index(shutil.copytree(HERE / "format-2-threshold", tmp_path / "index"))
    expected = json.loads((HERE / "format-2-threshold.json").read_text())

    def answers():
        best = {text: index.query(text, top=1)[0] for text in expected}
        return {text: [match.id, index.is_duplicate(match)] for text, match in best.items()}

    assert answers() == expected and index.score_kind == "similarity"
    index.add(["Printing hangs"], ids=["A-9"])
    assert answers() == expected
    (tmp_path / "links.csv").write_text("id,duplicate id\nA-1,A-3\n")
    evaluate(tmp_path / "index", str(tmp_path / "links.csv"), TextOptions(), None, save=True)
    assert index.score_kind == "probability" and index.is_duplicate(index.query(TEXTS[0], exclude="A-1")[0])


def test_an_index_of_format_3_opens_whole():
    index = Index(HERE / "format-3")
    [match] = index.query("Blank login page", top=1, where={"status": "open"})
    assert (match.id, match.lines) == ("A-1", "The login page is blank\nSince the update")
    assert round(match.similarity, 2) == 0.71 and len(index) == 3
    with archive.reading(HERE / "format-3") as (settings, _):
        assert settings.lesson and settings.threshold == index.threshold > 0


def test_an_encoder_reads_case_and_accents_unless_its_stored_vectors_had_none(
    tmp_path, tiny_encoder, monkeypatch
):
    encoded = encoded_texts(monkeypatch)
    Index.build(tmp_path / "new", ["Größe <b>ändern</b>"], encoder=tiny_encoder).query("Über Nacht")
    anas.dedupe(["Żółć", "Été"], encoder=tiny_encoder)
    assert encoded == ["Größe ändern", "Über Nacht", "Été", "Żółć"]
    old = Index(shutil.copytree(HERE / "format-2", tmp_path / "old"))
    old.add(["Über Nacht"], ids=["A-9"])
    old.query("Été")
    assert encoded[4:] == ["uber nacht", "ete"]


def test_one_number_gives_the_order_and_the_verdict(tmp_path):
    index = Index.build(tmp_path, QUESTIONS + TEXTS, model=STORED_MODEL)
    for text, has_match in {
        "My printer is jammed. What should I do?": False,
        "Blank login page": True,
    }.items():
        matches = index.query(text, top=20)
        verdicts = list(map(index.is_duplicate, matches))
        assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
        assert verdicts == [match.score >= 0.5 for match in matches] and verdicts[0] == has_match


def test_queries(folder):
    index = Index(folder)
    assert (len(index), index.score_kind) == (4, "probability")
    assert found(index, TEXTS[0]) == ["A-1", "A-3", "A-2"]
    assert found(index, TEXTS[0], top=1, exclude="A-1") == ["A-3"]
    assert found(index, "编程") == ["A-4"]
    assert found(index, "") == found(index, "unheard of") == []
    assert found(index, "exprot") == found(index, "<b>ÉXPORT</b>") == ["A-2"]
    assert (
        found(index, TEXTS[0], threshold=0.9) == found(pickle.loads(pickle.dumps(index)), "login") == ["A-1"]
    )
    with pytest.raises(AnasError, match="top"):
        index.query("page", top=0)


def test_adding_equals_building_at_once(folder, tmp_path):
    opened = Index(folder)
    added = Index.build(folder, ["Printing hangs", "Slow login"], ids=["A-2", 5], force=True)
    whole = Index.build(
        tmp_path / "whole", [TEXTS[0], "Printing hangs", *TEXTS[2:], "Slow login"], ids=[*IDS, 5]
    )
    assert added.query("slow login hangs") == whole.query("slow login hangs")
    assert (found(added, "PDF"), found(opened, "PDF")) == ([], [])


def test_a_small_change_touches_only_its_own_rows_and_others_see_it(large, tmp_path, monkeypatch):
    path, reader, encoded, encode = (
        database(tmp_path / "large"),
        Index(tmp_path / "large"),
        [],
        Encoder.encode,
    )
    before, text = path.read_bytes(), "the printer hangs on large files"
    answers = reader.query(text)
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts, *_: encoded.extend(texts) or encode(self, texts)
    )
    assert large.add([text, None]) == ["600", None] and encoded == [text]
    changed = np.frombuffer(before, np.uint8) != np.frombuffer(path.read_bytes()[: len(before)], np.uint8)
    assert changed.reshape(-1, 8192).any(axis=1).sum() < 25
    assert (len(reader), reader.query(text)[0].id, reader.query(text)[0].score) == (601, "600", 1)
    assert large.remove([600, "absent"]) == 1 and reader.query(text) == answers
    assert large.add([text]) == ["601"]


def test_vectors_find_a_text_that_shares_no_word(large):
    for id, text in enumerate(sentences(20)):
        assert found(large, " ".join(word[0] + word[:0:-1] for word in text.split()))[0] == str(id)


@pytest.mark.parametrize("one_by_one", [0, 2000])
def test_a_query_filters_on_stored_columns(large, monkeypatch, one_by_one):
    monkeypatch.setattr("anas.index.shortlisting.MOST_READ_ONE_BY_ONE", one_by_one)
    text = large.text_of(1)
    ids = found(large, text, top=20, where={"status": ["Open", "new"], "team": "b"})
    assert ids[0] == "1" and len(ids) == 20 and {int(id) % 6 for id in ids} == {1, 5}
    large.add([text], ids=[1], columns={"Status": ["done"]})
    assert "1" not in found(large, text, where={"status": "open"})
    assert found(large, text, where={"status": "done", "team": "b"}) == ["1"]
    assert found(large, text, where={"status": "unheard of"}) == []
    with pytest.raises(AnasError, match="it stores Status, team"):
        large.query(text, where={"owner": "me"})


def test_removed_and_replaced_text_is_gone_from_the_files(tmp_path):
    random, secrets = Random(0), [f"secret{word}" for word in made_up_words(600, seed=1)]
    texts = [f"{secret} " * random.choice([1, 20, 900]) for secret in secrets]
    index = Index.build(tmp_path, texts, ids=secrets, groups=secrets, columns={"note": secrets})
    path, gone = database(tmp_path), random.sample(secrets, 100)
    for start in range(0, 100, 5):
        index.remove(gone[start : start + 5])
    index.add(["first draft"], ids=["x"])
    index.add(["final"], ids=["x"])
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert path.exists() and b"draft" not in stored
    assert {secret for secret in secrets if secret.encode() not in stored} == set(gone)
    assert (
        index.remove(secrets) == 500
        and index.remove("x") == 1
        and (len(index), index.query("final")) == (0, [])
    )
    assert b"secret" not in b"".join(file.read_bytes() for file in tmp_path.iterdir())


def test_a_group_is_judged_by_all_of_its_examples(tmp_path):
    examples = {
        "card lost abroad": "travel",
        **dict.fromkeys(["booking a hotel", "flight delayed", "visa needed"], "travel"),
        **dict.fromkeys(["card lost at home", "my card is lost", "lost the card today"], "lost card"),
    }
    index = Index.build(tmp_path, list(examples), groups=list(examples.values()))
    first, second = index.query("card lost")
    assert (first.group, second.group) == ("lost card", "travel") and first.score > second.score


def test_boilerplate_and_small_differences_count_in_a_query_too(tmp_path):
    footer = "\nThis message is confidential and meant only for the named recipient."
    index = Index.build(
        tmp_path, [text + footer for text in (*TEXTS[:3], "The nightly backup job 17 failed on the server")]
    )
    assert index.query("Export to PDF is slow")[0].score == 1 and found(index, f"Unrelated{footer}") == []
    match = index.query("The nightly backup job 18 failed on the server")[0]
    assert match.differs_in == "number" and not index.is_duplicate(match)


def test_readers_see_each_update_whole(tmp_path):
    other = shutil.copytree(STORED_MODEL, tmp_path / "other")
    (other / "note.txt").write_text("This makes it another model.")
    path = tmp_path / "index"
    writer = Index.build(path, [*sentences(40), "apple 0", "apple 0"], ids=range(42), model=STORED_MODEL)

    def write():
        for number in range(1, 13):
            writer.add([f"apple {number}"] * 2, ids=[40, 41])
            if number % 3 == 0:
                Index.build(
                    path, [f"apple {number} b"] * 2, ids=[40, 41], model=[other, STORED_MODEL][number % 2]
                )

    with ThreadPoolExecutor(1) as pool:
        writing, seen = pool.submit(write), set()
        while not writing.done():
            one, two = Index(path).query("apple", top=2)
            assert one.text == two.text and one.probability is not None
            seen.add(one.text)
        writing.result()
    assert len(seen) > 1 and len(list(path.glob("model-*"))) == 1


@pytest.mark.parametrize("delay", [0, 0.004, 0.011])
def test_a_kill_loses_no_acknowledged_update(tmp_path, delay):
    index = Index.build(tmp_path, sentences(30))
    code = """if True:
        import itertools, sys, anas
        index = anas.Index(sys.argv[1])
        for number in itertools.count(1):
            index.add([f"first {number}", f"second {number}"], ids=[f"a{number}", f"b{number}"])
            print(number, flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE) as process:
        lines = [process.stdout.readline() for _ in range(7)]
        time.sleep(delay)
        process.send_signal(signal.SIGKILL)
        acknowledged = len(lines) + len(process.stdout.readlines())
    assert len(index) - 30 in (2 * acknowledged, 2 * acknowledged + 2)
    assert index.text_of(f"b{acknowledged}") == f"second {acknowledged}"
    index.add(["afterwards"])
    assert {path.suffix for path in tmp_path.iterdir() if path.name != ".lock"} == {".zip", ".sqlite"}


def test_a_private_index_stays_private_and_a_read_only_one_is_refused(folder):
    (folder / "index.zip").chmod(0o600)
    index = Index.build(folder, sentences(5))
    assert {path.stat().st_mode & 0o777 for path in (folder / "index.zip", database(folder))} == {0o600}
    (folder / "index.zip").chmod(0o400)
    with pytest.raises(AnasError, match="read-only"):
        index.remove("A-1")
    assert found(index, "login") == ["A-1"]


def test_texts_without_ids_replace_nothing(tmp_path):
    Index.build(tmp_path, ["one", None, "three"])
    index = Index.build(tmp_path, ["four", "one"])
    assert [index.text_of(id) for id in range(1, 6)] == ["one", None, "three", "four", None]


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: Index.build(tmp_path / "index", ["text"], ids=[id]), range(8)))
    assert len(Index(tmp_path / "index")) == 8


def test_a_folder_that_another_writer_has_just_made_is_accepted(tmp_path):
    class MadeAfterFirstLook(type(tmp_path)):
        def stat(self, **options):
            try:
                return super().stat(**options)
            finally:
                (tmp_path / "index").mkdir(exist_ok=True)

    with archive.locked(MadeAfterFirstLook(tmp_path / "index")):
        assert (tmp_path / "index").is_dir()


def test_a_first_writer_that_fails_does_not_stop_one_that_waits(tmp_path):
    with ThreadPoolExecutor(1) as pool, pytest.raises(ZeroDivisionError), archive.locked(tmp_path / "index"):
        waiting = pool.submit(Index.build, tmp_path / "index", ["text"])
        assert not wait([waiting], timeout=0.3).done
        raise ZeroDivisionError
    assert len(waiting.result()) == 1


def test_a_failed_write_leaves_the_index_as_it_was(folder, monkeypatch):
    def fill_the_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="space"):
        Index.build(folder, ["new", "newer"], ids=["A-1", "A-2"], force=True)
    assert Index(folder).text_of("A-1") == TEXTS[0]


def test_a_small_change_that_fails_halfway_leaves_nothing(large, monkeypatch):
    monkeypatch.setattr(Database, "set_state", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        large.add(["new"], ids=[0], force=True)
    assert large.text_of(0) == sentences(1)[0] and len(large) == 600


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
        ("index.json", {"format": 4}, "format 4.*Upgrade"),
        ("index.json", {"format": 1, "model": "../elsewhere"}, "damaged"),
        ("ids.json", ["A-1"], "damaged"),
    ],
)
def test_a_newer_or_inconsistent_index_is_refused(tmp_path, member, content, message):
    folder = shutil.copytree(HERE / "format-1", tmp_path / "index")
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


@pytest.mark.parametrize("part", ["*.sqlite", "encoder-*/encoder.onnx", "model-*/member-1.npy"])
def test_a_part_that_is_zeroed_or_missing_is_refused(tmp_path, tiny_encoder, part):
    Index.build(tmp_path, TEXTS, encoder=tiny_encoder, model=STORED_MODEL)
    (path,) = tmp_path.glob(part)
    content = path.read_bytes()
    for damage in (lambda: path.write_bytes(content[:200] + bytes(len(content) - 200)), path.unlink):
        damage()
        with pytest.raises(AnasError, match="damaged"):
            Index(tmp_path).query(TEXTS[0])


def test_a_changed_letter_of_a_stored_text_is_noticed(folder):
    database(folder).write_bytes(database(folder).read_bytes().replace(b"PDF", b"PNG"))
    with pytest.raises(AnasError, match="checksum"):
        Index(folder).query("export")


@pytest.mark.parametrize("ids", [["A-1"], [1.5, 2, 3, 4], ["", "b", "c", "d"], "abcd"])
def test_bad_ids_are_refused(tmp_path, ids):
    with pytest.raises(AnasError, match="expected"):
        Index.build(tmp_path, TEXTS, ids=ids)


def test_an_index_keeps_its_own_model(tmp_path):
    Index.build(tmp_path / "index", QUESTIONS[:-1], model=shutil.copytree(STORED_MODEL, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    index, text = Index.build(tmp_path / "index", QUESTIONS[-1:]), "Can I master chess in 9 days?"
    matches = index.query(text)
    assert matches[0].text == "How do I learn chess in 9 days?"
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    model = anas.load(STORED_MODEL)
    pairs = [(match.text, text) for match in matches]
    expected = model.predict_proba(pairs, screen_at=model.collection_threshold)[:, 1]
    assert [match.probability for match in matches] == pytest.approx(expected, abs=1e-4)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.query, QUESTIONS[:12])) == list(map(index.query, QUESTIONS[:12]))


def test_a_loaded_model_will_do(tmp_path):
    by_path, loaded = (
        Index.build(tmp_path / name, QUESTIONS, model=model).query(QUESTIONS[0])
        for name, model in {"path": STORED_MODEL, "loaded": anas.load(STORED_MODEL)}.items()
    )
    assert loaded == by_path and loaded[0].probability is not None


def test_a_models_own_vectors_find_matches_for_as_long_as_it_is_the_model(tmp_path):
    index = Index.build(tmp_path, ["xxx", "two words"], ids=["a", "b"])
    assert found(index, "owt sdrow") == []
    Index.build(tmp_path, ["one"], ids=["c"], model=WITH_BI_ENCODER)
    assert "b" in found(index, "owt sdrow") and not list(tmp_path.glob("encoder-*"))
    for encoder, group in {"auto": 1, "none": 2}.items():
        rows = anas.dedupe(["two words", "owt sdrow"], model=WITH_BI_ENCODER, threshold=0, encoder=encoder)
        assert rows[1].group == group
    Index.build(tmp_path, ["one"], ids=["c"], model=STORED_MODEL)
    assert found(index, "owt sdrow") == [] and len(list(tmp_path.glob("model-*"))) == 1


def test_a_models_own_vectors_are_of_more_than_a_texts_start():
    model, opening = anas.load(WITH_BI_ENCODER), "abc " * 100
    texts = [opening + "xyz " * 100, opening + "mno " * 100]
    assert np.array_equal(*model.encode(texts)) and not np.array_equal(*TrainedEncoder(model).encode(texts))


def test_a_model_brings_its_say_and_its_threshold_for_collections(tmp_path):
    model = shutil.copytree(STORED_MODEL, tmp_path / "model")
    replace(Manifest.load(model), influence=1.0, scarcity=1e9).save(model)
    texts = ["Can I master chess in 9 days?", "How do I learn chess in 9 days?"]
    index = Index.build(tmp_path / "index", texts[:1], model=model)
    [match] = index.query(texts[1])
    assert anas.load(model).predict([texts]) == 1 and not index.is_duplicate(match)
    assert [anas.dedupe(texts, model=each)[1].group for each in (STORED_MODEL, model)] == [1, 2]


def test_queries_import_nothing_heavy(tmp_path):
    Index.build(tmp_path, QUESTIONS, model=STORED_MODEL)
    heavy = {"scipy", "sklearn", "pandas", "pyarrow", "numba", "keras", "filelock", "sparse_dot_topn"}
    script = (
        "import sys; from anas.index.index import Index; "
        f"assert Index(sys.argv[1]).query('chess'); assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
