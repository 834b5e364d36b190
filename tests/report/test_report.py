import base64
import json
import re
import shutil

import numpy as np
import pytest

from anas import AnasError
from anas.cli.outcome import print_outcome
from anas.data.pairs import Pairs
from anas.evaluation.answers import digest_answers, paired_test
from anas.report.search_charts import score_by
from anas.report.wording import lead
from anas.report.writing import write_report
from anas.runs.candidate import Candidate
from anas.runs.folder import RunFolder
from anas.runs.jobs import Budget, Result, Training
from anas.runs.trials import Trial

MARKUP = '<img src=x onerror="document.title=1"></p>{{ 7 * 7 }} &amp; ' + "w" * 200
TEST = Pairs([MARKUP, "b", "c", "d", "e"], ["\ud800", "g", "h", "i", "j" * 999], np.array([0, 0, 1, 1, 1]))
ANSWERS = digest_answers(TEST, np.array([0.96, 0.2, 0.94, 0.4, 0.01]), threshold=0.45)


@pytest.fixture
def run(finished_search, tmp_path):
    return RunFolder(shutil.copytree(finished_search.run, tmp_path / "run"))


def test_the_digest_of_answers():
    assert ANSWERS["confusion"] == [[1, 2], [1, 1]]
    assert [(each["label"], each["probability"]) for each in ANSWERS["mistakes"]] == [
        (0, 0.96),
        (1, 0.01),
        (1, 0.4),
    ]
    assert {"threshold": 0.3, "precision": 2 / 3, "recall": 2 / 3} in ANSWERS["cuts"]
    assert ANSWERS["calibration"][-1] == {"probability": 0.95, "rate": 0.5, "pairs": 2}


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [(30, 22, "within noise"), (30, 10, "The model leads beyond"), (2, 12, "The baseline leads beyond")],
)
def test_a_lead_over_the_baselines_is_judged_by_a_paired_test(ours, theirs, verdict):
    model = np.arange(407) >= theirs
    baseline = np.arange(407) < 407 - ours
    test = Pairs(["a"] * 407, ["b"] * 407, np.ones(407, np.int8))
    paired = paired_test(digest_answers(test, model.astype(float), 0.5), baseline)
    assert (paired["only_model"], paired["only_baseline"]) == (ours, theirs)
    row = {"model": "svm", "features": "engineered", "test": {"accuracy": 0.9}, "paired": paired}
    assert verdict in lead({"baselines": [row]})


@pytest.mark.parametrize("lines", [1, 6])
def test_an_unfinished_run_shows_no_test_figure(run, lines):
    run.journal.write_text("".join(run.journal.read_text().splitlines(keepends=True)[:lines]))
    page = write_report(run).read_text(encoding="utf-8")
    assert "unfinished" in page and "Right on" not in page
    assert ("The leading candidate" in page) == (lines > 1)


def test_candidates_that_took_one_step_are_left_out_of_the_charts(run):
    assert "The best score over time" in write_report(run).read_text(encoding="utf-8")
    run.journal.write_text(re.sub(r'"steps": \d+', '"steps": 1', run.journal.read_text()))
    page = write_report(run).read_text(encoding="utf-8")
    assert (
        "too brief to say much" in page and "The best score over time" not in page and "Score by" not in page
    )


def test_it_says_that_the_baselines_were_skipped(run):
    assert "baselines" not in run.read_summary()
    assert "The baselines were not trained" in write_report(run).read_text(encoding="utf-8")


def test_no_tick_of_a_chart_repeats():
    jobs = (
        Training(candidate=Candidate("words", {"dropout": each}), budget=Budget(pairs=1), seed=0)
        for each in (0.1001, 0.1002, 0.3)
    )
    trials = [Trial(number=0, rung=0, job=job, started=0, result=Result(score=0.9)) for job in jobs]
    picture = base64.b64decode(score_by("dropout", trials, False, "AUC").partition(",")[2]).decode()
    assert re.findall(r">([^<]*)</text>", picture)[:3] == ["0.1001", "0.1002", "0.3"]


def test_a_training_has_a_report_too_but_a_model_folder_has_none(trained_run, tmp_path):
    page = write_report(RunFolder(trained_run), tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Its training" in page and "The search" not in page
    with pytest.raises(AnasError, match="not a run folder"):
        write_report(RunFolder(trained_run / "model"))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("My card 4111 1111 1111 1111 was refused", "4111"),
        ("Write to ann.example+shop@mail.example.com", "example"),
        ("Call +44 (20) 7946-0958", "7946"),
        ("The host 10.0.3.7 is down", "10.0"),
        ("My password is Tr0ub4dor&3", "Tr0ub"),
        ("It rejects key_live_9fKq2LmXw8RtZp", "9fKq"),
        ("x" * 385 + " ann.example@mail.example.com", "ann."),
    ],
)
def test_a_quoted_pair_is_masked(text, secret):
    test = Pairs([text], ["My password is wrong since 2031, in version 3.1.4"], np.array([0]))
    [mistake] = digest_answers(test, np.array([0.9]), 0.5)["mistakes"]
    assert secret not in mistake["texts"][0] and mistake["texts"][1] == test.right[0]


def test_it_holds_no_secret_that_an_earlier_release_stored_and_no_whole_path(run, pairs_file):
    mistake = {"texts": ["Card 4111111111111111", "Ask ann@example.com"], "label": 0, "probability": 0.9}
    run.answers.write_text(json.dumps(ANSWERS | {"mistakes": [mistake]}))
    page = write_report(run).read_text(encoding="utf-8")
    assert "Card •••" in page and "Ask •••" in page and pairs_file.name in page
    assert str(pairs_file.parent) not in page and str(run.path.parent) not in page


def test_in_a_browser_it_is_whole_offline_and_text_stays_text(browser, run, finished_search):
    run.answers.write_text(json.dumps(ANSWERS))
    address = write_report(run).as_uri()
    page = browser.new_page(offline=True)
    for width in (1280, 390, 320):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert f"{finished_search.summary['test']['accuracy']:.1%}" in page.inner_text("h1")
    assert page.inner_text(".mistake p") == MARKUP
    first, second = (each.bounding_box() for each in page.locator(".mistake p").all()[:2])
    assert second["y"] >= first["y"] + first["height"] + 6
    assert page.evaluate("document.querySelector('.comparison').getBoundingClientRect().right") <= width
    assert "anas predict . " in page.inner_text("pre") and str(run.path) not in page.inner_text("pre")
    drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert len(drawn) >= 8 and all(drawn)
    assert "pairs.jsonl" in page.inner_text("main") and "skipped no rows" in page.inner_text("main")


@pytest.mark.parametrize(
    ("name", "pairs"), [("quora.tsv", 394_000), ("quora.tsv", 30_000), ("own.csv", 394_000)]
)
def test_all_of_quora_stands_beside_the_published_figures(run, capsys, name, pairs):
    sizes = {"train": pairs - 2, "validation": 1, "test": 1}
    run.write_settings(run.read_settings() | {"read": [f"{name}: CSV."], "sizes": sizes})
    print_outcome(run.read_summary(), as_json=False)
    for shown in (capsys.readouterr().out, write_report(run).read_text(encoding="utf-8")):
        is_beside = "another split" in shown and "81.8%" in shown
        assert is_beside == (name == "quora.tsv" and pairs == 394_000)
