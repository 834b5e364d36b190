"""Which questions the page asks, and what the answers teach."""

import csv
import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

import anas
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE, Clusters
from anas.labelling.marks import marked
from anas.labelling.result import result_file
from anas.matching.scorers.logistic import Logistic
from tests.labelling.shop import BRANDS, KINDS, OURS, THEIRS, truth

COLOURS = ("crimson", "ivory", "teal", "amber", "olive", "violet", "indigo", "copper")


def in_two_sizes(colours=COLOURS[:4]):
    """Two files, whose rows differ in a size. Whether that makes another product is for a person to say."""
    names = [" ".join(words) for words in product(BRANDS, KINDS, colours)]
    ours = {f"a{n}": f"{name} m{n}x, {10 + n} cm" for n, name in enumerate(names)}
    theirs = {f"b{n}": f"{name} m{n}x, {200 + n} cm" for n, name in enumerate(names)}
    return ours, theirs


def teach(session, count, judge=truth):
    for _ in range(count):
        pair = session.next_pair()
        session.answer(pair, int(judge(*(session.rows.ids[row] for row in pair)) == "same"))


def never(*ids):
    return "different"


def links(found):
    return {(row["left_id"], row["right_id"]) for row in found if row["right_id"]}


def frames(*tables):
    return [pd.DataFrame({"id": list(texts), "text": list(texts.values())}) for texts in tables]


@pytest.mark.parametrize("two_files", [False, True])
@pytest.mark.parametrize(("judge", "share"), [(truth, 1), (never, 0)])
def test_answers_decide_the_pairs_that_nobody_was_asked_about(opened, two_files, judge, share):
    ours, theirs = in_two_sizes()
    with opened(*([ours, theirs] if two_files else [ours | theirs])) as session:
        teach(session, 40, judge)
        assert len(session.groups.at(0.5)) / len(ours) == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize(("judge", "share"), [(truth, 1), (never, 0)])
def test_answers_teach_next_months_file(opened, out, judge, share):
    with opened(*in_two_sizes()) as session:
        teach(session, 40, judge)
    ours, theirs = in_two_sizes(COLOURS[4:])
    found = links(anas.link(*frames(ours, theirs), labels=out, encoder="none"))
    assert len(found) / len(ours) == pytest.approx(share, abs=0.1)
    with opened(ours, theirs) as session:
        assert {tuple(session.rows.ids[row] for row in each.rows) for each in session.groups.at(0.5)} == found


def review_and_teach(session):
    teach(session, 12)
    session.answer(session.next_pair(), UNSURE)
    first, second, *_ = session.groups.at(0.05)
    session.confirm(first.rows)
    session.take_out(second.rows[-1], 0.05)


def downloaded(session, threshold):
    file = result_file(session.rows, session.groups.at(threshold), exact=False)
    return list(csv.DictReader(io.StringIO(file.content.decode())))


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.9])
def test_the_page_gives_what_dedupe_gives_with_its_labels(opened, out, threshold):
    ours, theirs = in_two_sizes()
    texts = ours | theirs | {"c0": ours["a0"], "c1": ours["a1"] + " new", "blank": ""}
    with opened(texts) as session:
        review_and_teach(session)
        ids = session.rows.ids
        shown = {
            ids[row]: ids[each.rows[0]] for each in session.groups.at(threshold) for row in each.rows[1:]
        }
        kept = [row["id"] for row in downloaded(session, threshold)]
    found = anas.dedupe(*frames(texts), labels=out, threshold=threshold, encoder="none")
    assert shown and shown == {row["id"]: row["duplicate_of"] for row in found if row["duplicate_of"]}
    assert kept == [row["id"] for row in found if not row["duplicate_of"]]


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.9])
def test_the_page_gives_what_link_gives_with_its_labels(opened, out, threshold):
    ours, theirs = in_two_sizes()
    tables = ours | {"c0": ours["a0"], "blank": ""}, theirs | {"d1": theirs["b1"], "d2": ours["a2"]}
    with opened(*tables) as session:
        review_and_teach(session)
        shown = links(downloaded(session, threshold))
    assert shown and shown == links(
        anas.link(*frames(*tables), labels=out, threshold=threshold, encoder="none")
    )


@pytest.mark.parametrize("tables", [[OURS | THEIRS], [OURS, THEIRS]], ids=["one file", "two files"])
@pytest.mark.parametrize("place", [0, -1], ids=["least certain", "most certain"])
def test_a_few_take_outs_leave_the_other_groups(opened, tables, place):
    with opened(*tables) as session:
        before = len(session.groups.at(0.5))
        for _ in range(5):
            session.take_out(session.groups.at(0.5)[place].rows[0], 0.5)
        assert len(session.groups.at(0.5)) >= 0.8 * (before - 5) > 0


def test_the_estimate_is_of_the_decision_and_not_of_the_hard_pairs_asked(opened):
    with opened(OURS, THEIRS) as session:
        teach(session, 10)
        assert session.progress.estimate is None
        teach(session, 50)
        ids = [[session.rows.ids[row] for row in group.rows] for group in session.groups.at(0.5)]
        right = sum(truth(rows[0], rows[-1]) == "same" for rows in ids)
        precision, recall = session.progress.estimate
    assert (precision.middle, recall.middle) == pytest.approx((right / len(ids), right / len(OURS)), abs=0.1)


def test_it_says_when_answers_stop_helping(opened):
    with opened() as session:
        teach(session, 60)
        assert not session.progress.has_settled
        teach(session, 50)
        assert session.progress.has_settled


@pytest.mark.parametrize("seed", range(3))
def test_no_question_follows_from_earlier_answers(opened, seed):
    kinds = np.random.default_rng(seed).integers(3, size=7)
    same = np.eye(7, dtype=bool)
    different = np.zeros((7, 7), bool)
    with opened(
        {str(n): f"The page is blank in {colour}" for n, colour in enumerate(COLOURS[:7])}
    ) as session:
        while pair := session.next_pair():
            a, b = pair
            assert not (same | same @ different @ same)[a, b]
            session.answer(pair, int(kinds[a] == kinds[b]))
            (same if kinds[a] == kinds[b] else different)[[a, b], [b, a]] = True
            same = same @ same @ same
    assert (same | same @ different @ same).all()


def test_an_unsure_pair_teaches_nothing_and_does_not_come_back(opened):
    with opened() as session:
        before = session.groups.at(0.05)
        pair = session.next_pair()
        session.answer(pair, UNSURE)
        assert session.groups.at(0.05) == before
        assert session.next_pair() != pair


def test_of_answers_that_contradict_each_other_the_oldest_gives_way():
    assert Clusters([(1, 2, SAME), (2, 3, SAME), (1, 3, DIFFERENT)]).overruled == {0}
    assert Clusters([(1, 3, DIFFERENT), (1, 2, SAME), (2, 3, SAME)]).overruled == {0}


def test_held_out_logits_are_those_of_a_fit_without_the_row():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 4))
    labels = random.integers(2, size=80)
    prior = Logistic(np.zeros(4), np.eye(4))
    refits = [
        prior.fit(np.delete(features, n, 0), np.delete(labels, n)).logits(features)[n] for n in range(80)
    ]
    assert prior.fit(features, labels).held_out_logits(features, labels) == pytest.approx(refits, abs=0.02)


@pytest.mark.parametrize(
    ("text", "other", "differing"),
    [
        ("Take 2.5 mg at the Café, twice daily", "take 5.2 mg at the cafe", ["2.5", "twice daily"]),
        ("如何学习围棋", "如何学习象棋", ["围"]),
        ("لا يعمل الزر", "يعمل الزر", ["لا"]),
        pytest.param("word " * 9000, "word", [], id="long"),
    ],
)
def test_marks_cover_the_text_and_show_what_the_other_lacks(text, other, differing):
    runs = marked(text, other)
    assert "".join(run for run, _ in runs) == text
    assert [run for run, differs in runs if differs] == differing
