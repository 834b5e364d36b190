"""`model.explain` and `anas predict --explain`, on the stored models of every format."""

import csv
import json
from pathlib import Path

import pytest
from scipy.special import expit

import anas
from anas.cli import main

HERE = Path(__file__).parent
FOLDERS = [HERE / "format-1", HERE / "format-2" / "model", HERE / "format-3" / "model"]
FIRST = "How do I learn chess in 3 days"
SECOND = "Can I master chess quickly"


@pytest.fixture(scope="module", params=FOLDERS, ids=["networks", "graded", "encoder"])
def model(request):
    return anas.load(request.param)


def predict(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["predict", str(FOLDERS[0]), "--explain", *map(str, arguments)])
    assert stop.value.code == 0
    return capsys.readouterr().out


def test_the_words_are_those_whose_removal_moves_the_score_most(model):
    [whole] = model.score([(FIRST, SECOND)])
    effects = {}
    for word in FIRST.split():
        rest = " ".join(each for each in FIRST.split() if each != word)
        effects[word, 1] = whole - model.score([(rest, SECOND)])[0]
    for word in SECOND.split():
        rest = " ".join(each for each in SECOND.split() if each != word)
        effects[word, 2] = whole - model.score([(FIRST, rest)])[0]
    found = model.explain(FIRST, SECOND, top=3)
    assert found.score == whole
    strongest = sorted(map(abs, effects.values()), reverse=True)[: len(found.words)]
    assert found.words
    assert [abs(each.effect) for each in found.words] == pytest.approx(strongest, abs=0.005)
    for word, text, effect in found.words:
        assert effect == pytest.approx(effects[word, text], abs=0.005)


def test_the_votes_add_up_to_the_answer(model):
    found = model.explain(FIRST, SECOND)
    assert len({vote.member for vote in found.votes}) > 1
    log_odds = found.intercept + sum(vote.log_odds for vote in found.votes)
    assert expit(log_odds) == pytest.approx(model.predict_proba([(FIRST, SECOND)])[0, 1], abs=1e-5)


@pytest.mark.parametrize("text", ["", "?!", "字学" * 10_000, " ".join(map(str, range(20_000)))], ids=len)
def test_any_text_is_explained(text):
    found = anas.load(FOLDERS[0]).explain(text, "Go", top=None)
    assert 0 <= found.score <= 1
    assert len(found.words) <= 65


@pytest.mark.parametrize(("texts", "top"), [((["a", "b"], "c"), 3), (("a", "b"), 0), (("a", "b"), "3")])
def test_bad_arguments_are_refused(texts, top):
    with pytest.raises(anas.AnasError, match=r"expected pairs of texts|top is"):
        anas.load(FOLDERS[0]).explain(*texts, top=top)


def test_the_command_shows_the_words_and_the_votes(capsys):
    found = anas.load(FOLDERS[0]).explain(FIRST, SECOND)
    answer = json.loads(predict(capsys, FIRST, SECOND, "--json"))
    assert answer["words"] == [pytest.approx(each._asdict(), abs=1e-4) for each in found.words]
    assert answer["votes"] == [pytest.approx(each._asdict(), abs=1e-4) for each in found.votes]
    printed = predict(capsys, FIRST, SECOND)
    assert f"{found.words[0].effect:+.2g}" in printed
    assert f"{found.votes[1].log_odds:+.2f}" in printed
    assert "\x1b" not in predict(capsys, "\x1b[2Jchess", "chess")


def test_a_file_gains_two_columns_that_stay_text(capsys, tmp_path):
    source = tmp_path / "pairs.csv"
    source.write_text(f"text1,text2\n=A1,=B2\n{FIRST},{SECOND}\n{FIRST}\n")
    formulas, plain, empty = csv.DictReader(predict(capsys, "--data", source).splitlines())
    assert formulas["deciding_words"].startswith("'=")
    assert plain["deciding_words"].startswith(anas.load(FOLDERS[0]).explain(FIRST, SECOND).words[0].word)
    assert plain["votes"].count("member-") == 2
    assert empty["deciding_words"] == empty["votes"] == ""
