import csv
from itertools import chain, repeat
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import anas
from anas.api.predict import predict_pair, predict_table
from anas.data import catalogue
from anas.data.demo import demo_rows
from anas.data.options import ReadOptions
from anas.data.pairs import Pairs
from anas.data.tables.output import Output
from anas.dataset.corpus import DataProfile
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.distillation import Teaching
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.trees.family import Trees
from anas.features.texts import key_of
from anas.retrieval.retrievers.neighbours import look_alikes
from anas.tools.clock import Stopwatch
from tests.transformers import write_tiny_transformer

QUICK = {"time": "none", "workers": 1, "baselines": False, "verbose": False}


class Teacher:
    """Says 0.25 of every pair."""

    def predict_proba(self, pairs):
        return np.tile([0.75, 0.25], (len(pairs), 1))


@pytest.fixture(scope="module")
def rows():
    return demo_rows(500, seed=1)


@pytest.fixture(scope="module")
def corpus(rows):
    left, right, labels = zip(*rows, strict=True)
    pairs = Pairs(list(left), list(right), np.array(labels, np.int8))
    dataset = Dataset.read(DataSettings(data=pairs, embeddings="corpus"), Stopwatch())
    return dataset.with_folds_if_small(dataset.encode(Stopwatch(), wide=True)).corpus


def job_for(corpus, seconds):
    teaching = Teaching(
        pretrained=None, seconds=seconds, held_out=60, look_alikes=lambda *asked: look_alikes(*asked)[0]
    )
    return teaching.job(Trees(), None, Teacher(), corpus, held_out=60, seed=0)


def test_the_teacher_labels_new_pairs_that_share_no_text_with_those_that_judge(corpus):
    job = job_for(corpus, np.inf)
    judged = corpus.judged[job.judged_rows]
    retrieved = job.pairs[~np.isin(key_of(job.pairs), key_of(corpus.train))]
    assert len(retrieved) > 100 and (job.targets == 0.25).all()
    assert not np.isin(retrieved, judged[:, :2]).any()
    assert len(judged) > len(corpus.validation)
    assert not np.isin(key_of(job.pairs), key_of(judged)).any()


def test_pairs_that_the_teacher_has_no_time_for_keep_their_labels(corpus):
    job = job_for(corpus, 0)
    labels = dict(zip(key_of(corpus.train).tolist(), corpus.targets(corpus.train), strict=True))
    assert len(job.pairs) > 300
    assert job.targets.tolist() == [labels[key] for key in key_of(job.pairs).tolist()]


def test_a_student_reads_the_shared_passages_too():
    teacher = CrossEncoder(model=catalogue.ENGLISH, context=3)
    assert teacher.as_student(DataProfile(pairs=1000, tokens=200)).context == 0


def test_a_student_is_shallower_where_pairs_are_long_and_none_comes_of_a_wide_model():
    narrow = CrossEncoder(model=catalogue.ENGLISH)
    short, long = (narrow.as_student(DataProfile(pairs=1000, tokens=tokens)) for tokens in (12, 200))
    assert 0 < short.dropped_layers < long.dropped_layers
    assert CrossEncoder(model=catalogue.ROBERTA).as_student(DataProfile(pairs=1000, tokens=200)) is None


def search_timed(rows, folder, student_seconds):
    """Search with fixed timings: those seconds for the student, which is first, and 2 ms for the model."""
    model = write_tiny_transformer(folder / "tiny", config={"num_hidden_layers": 6})
    space = {"base": "wide", "cross-encoder": {"model": str(model), "epochs": 1}}
    timings = chain([[student_seconds]], repeat([0.002]))
    with patch("anas.ensemble.options.answer_seconds", side_effect=timings):
        return anas.search(rows, space=space, candidates=1, out=folder / "run", **QUICK)


@pytest.fixture(scope="module")
def run(rows, tmp_path_factory):
    return search_timed(rows, tmp_path_factory.mktemp("student"), 0.001)


@pytest.mark.slow
def test_a_student_is_kept_though_the_machine_was_busy_while_it_was_timed(rows, tmp_path):
    run = search_timed(rows, tmp_path, 0.02)
    assert run.model.student is not None
    finalists = [each["description"] for each in run.summary["selection"]["finalists"]]
    assert sum(each.startswith("student:") for each in finalists) == 1


@pytest.mark.slow
def test_a_search_on_few_pairs_delivers_a_student_that_answers_like_the_model(run, rows):
    pairs = [row[:2] for row in demo_rows(200, seed=2)]
    whole, student = (each.score(pairs) for each in (run.model, run.model.student))
    assert 0.5 < np.corrcoef(whole, student)[0, 1] < 1
    assert run.summary["frontier"][0]["student"]


@pytest.mark.slow
def test_fast_gives_the_student_and_whole_the_model(run, rows, tmp_path):
    pair = rows[0][:2]
    (data := tmp_path / "pairs.csv").write_text('a,b\n"{}","{}"\n'.format(*pair))
    folder = Path(run.summary["run"])
    for fast, model in [(True, run.model.student), (False, run.model)]:
        [expected] = model.score([pair])
        assert predict_pair(folder, *pair, None, fast)[0]["probability"] == pytest.approx(expected, abs=1e-5)
        output = tmp_path / f"{fast}.csv"
        predict_table(folder, str(data), ReadOptions(), Output(output, False, False), None, fast)
        [row] = csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines())
        assert float(row["probability"]) == pytest.approx(expected, abs=1e-5)
