"""Reasons say what is there to see, and name first what the scorer weighed most."""

import os
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest

import anas
from anas.matching.candidates import PositionPairs
from anas.matching.clues import PairClues
from anas.matching.collection import Collection
from anas.matching.pipeline import Pipeline
from anas.matching.reasons import reasons_for_texts, weigh_clues
from anas.matching.records import Records
from anas.matching.scorers.base import logit
from anas.matching.scorers.taught import TaughtScorer
from tests.samples import made_up_words


def phrases(columns):
    collection = Collection(Records.of(columns), "none")
    return {clue.phrase for clue in PairClues(collection.texts, *collection.positions).clues}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Norvo phone KX-TG6700", "kxtg6700, Norvo", {"same code KX-TG6700", "only one has phone"}),
        (
            "14 North Larkspur Street",
            "16 N Larkspur St",
            {"number differs: 14 vs 16", "shared word Larkspur"},
        ),
        ("Water, 0.5 l", "Water 500 ml", {"same number 0.5 l"}),
        ("Export works", "Export never works", {"only one has the negation never"}),
        ("Exporting a report", "Exporting a reprot", {"misspelt: report vs reprot"}),
        ("Closed on 2031-03-04", "Closed on 2031-04-03", {"date differs: 2031-03-04 vs 2031-04-03"}),
        ("Crash in 3.1.4", "Crash in 3.1.5", {"version differs: 3.1.4 vs 3.1.5", "shared words Crash in"}),
        ("我想订阅", "我不想订阅", {"only one has the negation 不", "shared words 我想订阅"}),
    ],
)
def test_the_clues_of_two_texts(one, other, expected):
    assert expected <= phrases({"text": [one, other]})


def test_a_column_that_agrees_or_differs_as_a_whole_is_named():
    columns = {
        "name": ["Univ of Leeds", "University of Leeds"],
        "city": ["York", "YORK"],
        "year": ["1999", "2004"],
    }
    assert phrases(columns) == {"name abbreviated", "same city", "year differs"}
    assert "phone is missing in one" in phrases(columns | {"phone": ["n/a", "496 0123"]})


def test_values_in_swapped_columns_are_neither_the_same_column_nor_a_difference():
    columns = {"first": ["Ada", "Quill"], "last": ["Quill", "Ada"]}
    assert phrases(columns) == {"shared words Ada, Quill"}


def catalogue(count=60):
    """Two shops' rows for the same products, which agree and differ in various ways."""
    random = Random(0)
    words = made_up_words(300)
    ours = []
    theirs = []
    for _ in range(count):
        shared = random.sample(words, random.randint(1, 5))
        code = f"{random.choice(words)[:2]}-{random.randint(1000, 9999)}".upper()
        size = str(random.randint(2, 99))
        town = random.choice(words[:15])
        ours.append((" ".join([*shared, code, size, random.choice(words)]), town))
        kept = [detail for detail in (code.replace("-", ""), size) if random.random() < 0.7]
        theirs.append(
            (" ".join([*kept, *shared, random.choice(words)]), random.choice([town, town, words[0]]))
        )
    return (pd.DataFrame(rows, columns=["name", "town"]) for rows in (ours, theirs))


def real_products():
    if "ANAS_TEST_DATA" not in os.environ:
        pytest.skip("needs ANAS_TEST_DATA")
    folder = Path(os.environ["ANAS_TEST_DATA"], "collections", "abt-buy")
    left, right, true = (pd.read_csv(folder / f"{name}.csv") for name in ("left", "right", "true"))
    true = true.drop_duplicates(true.columns[0]).drop_duplicates(true.columns[1]).head(80)
    sides = zip((left, right), true.columns, strict=False)
    return (side.set_index("id").loc[true[ids], ["name"]].reset_index(drop=True) for side, ids in sides)


def scored(left, right):
    """The scorer of a link, and the pairs of rows that have the same number."""
    records = Records.of(left.to_dict("list")).followed_by(Records.of(right.to_dict("list")))
    collection, scorer = Pipeline(encoder="none").score(records, len(left))
    return scorer, PositionPairs(*collection.positions.reshape(2, -1))


def with_words_deleted(frame, row, words):
    gone = {word.span.word for word in words}
    edited = frame.copy()
    for column, cell in frame.loc[row].items():
        edited.loc[row, column] = " ".join(word for word in cell.split() if word.strip(",.()/'") not in gone)
    return edited


@pytest.mark.parametrize("files", [catalogue, real_products])
@pytest.mark.slow
def test_deleting_what_is_named_first_from_the_file_lowers_the_probability_most(files):
    """The file is edited and matched from the start, so none of the reasons' short cuts is involved."""
    left, right = files()
    scorer, pairs = scored(left, right)
    before = logit(scorer.probabilities(pairs))
    reasons = reasons_for_texts(scorer, pairs)
    drops = []
    for row, findings in enumerate(weigh_clues(scorer, pairs)):
        named = [finding.clue for finding in reasons[row].findings if finding.clue.is_agreement][:1]
        others = [clue for clue, _ in findings if clue.is_agreement and clue not in named]
        if not (named and others) or len(drops) == 25:
            continue
        assert str(reasons[row]).startswith(named[0].phrase)
        after = []
        for clue in (*named, *others):
            again, same_pairs = scored(left, with_words_deleted(right, row, clue.words[1]))
            after.append(logit(again.probabilities(same_pairs))[row])
        drops.append([before[row] - after[0], before[row] - min(after[1:])])
    first, best_other = np.transpose(drops)
    print(f"Lowest in {np.mean(first > best_other):.0%}. Drops: {first.mean():.2f}, {best_other.mean():.2f}")
    assert len(drops) == 25
    assert np.mean(first > best_other) >= 0.8
    assert first.mean() > best_other.mean() + 1


def test_the_reason_follows_what_answers_have_taught():
    scorer, pairs = scored(*catalogue())

    def times_named(lesson):
        return sum(
            str(each).startswith("same town")
            for each in reasons_for_texts(TaughtScorer(scorer, lesson), pairs)
        )

    assert times_named({}) < 5
    assert times_named({"column town": 60.0}) > 30


def test_a_large_collection_explains_its_most_doubtful_pairs_unless_asked_for_all(monkeypatch, notices):
    monkeypatch.setattr("anas.matching.tables.results.MOST_REASONS", 10)
    left, right = catalogue()
    links = pd.DataFrame(anas.link(left, right)).dropna(subset="score").sort_values("score")
    assert links["reason"].notna().tolist() == [True] * 10 + [False] * (len(links) - 10)
    assert "--reasons gives one to all" in notices.text
    assert sum(bool(row["reason"]) for row in anas.link(left, right, reasons=True)) == len(links)
    assert not any(row["reason"] for row in anas.link(left, right, reasons=False))


def test_copies_and_corrections_are_named_as_such():
    rows = pd.DataFrame({"id": list("ABCD"), "text": ["Slow export", "slow  EXPORT", "Spooler stuck", "Jam"]})
    known = pd.DataFrame({"id1": ["C"], "id2": ["D"]})
    reasons = [row["reason"] for row in anas.dedupe(rows, known=known)]
    assert reasons[:3] == [None, "same text", None]
    assert reasons[3].startswith("known to be the same")


def test_numbers_that_are_ignored_are_no_reason():
    texts = ["Backup job 17 failed on the server", "Backup job 4 failed on the server again", "Disk is full"]
    assert "number differs" in anas.dedupe(texts, reasons=True, threshold=0.01)[1]["reason"]
    assert "differs" not in anas.dedupe(texts, reasons=True, ignore_numbers=True)[1]["reason"]


@pytest.mark.parametrize(
    "text", ["😀", "+", "word " * 30_000, "a" * 50_000, "(" * 9 + "1", "\0x\n\ty"], ids=len
)
def test_any_text_gets_a_short_reason_on_one_line(text, tiny_encoder):
    [row] = anas.link([f"{text} kettle"], [f"kettle {text} 7", ""], top=1, encoder=tiny_encoder)
    assert 0 < len(row["reason"]) < 300
    assert "\n" not in row["reason"]
