"""Small collections of text as people write it: alone, and among real tickets."""

import os
from pathlib import Path
from random import Random

import pytest

import anas
from anas.data.options import TextOptions
from anas.data.texts import read_texts
from tests.cases import CASES, NAME_CASES, mistakes, texts_of, wrong_answers


def groups_of(texts):
    return [membership.group for membership in anas.dedupe(texts, encoder="none")]


def check(name, others):
    assert not mistakes(name, groups_of(texts_of(name) + others)), CASES[name]["why"]


@pytest.mark.parametrize("name", CASES)
def test_alone(name):
    check(name, [])


@pytest.mark.parametrize("name", NAME_CASES)
def test_names_numbers_and_codes(name):
    assert not wrong_answers(name, "--encoder", "none"), NAME_CASES[name]["why"]


@pytest.mark.parametrize(
    "pair",
    [
        ("Balance shows -500", "Balance shows 500"),
        ("load > 5", "load < 5"),
        ("Blood type A+", "Blood type A-"),
        ("user martin", "user marvin"),
        ("😀", "🚗"),
        ("???", "!!!"),
        (
            "I have a problem with my account\nThanks\nThe card was charged twice",
            "I have a problem with my account\nThanks\nPlease delete all my data",
        ),
    ],
)
@pytest.mark.parametrize("others", [[], ["Water the office plants", "Book the meeting room"]])
def test_a_sign_a_name_or_a_sentence_keeps_two_texts_apart(pair, others):
    assert groups_of([*pair, *others])[:2] == [1, 2]


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("ANAS_TEST_DATA"), reason="needs ANAS_TEST_DATA")
@pytest.mark.parametrize("name", CASES)
def test_among_real_tickets(name):
    tickets = read_texts(
        Path(os.environ["ANAS_TEST_DATA"], "tickets", "hadoop_bugs.csv"), TextOptions()
    ).texts
    check(name, tickets)


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_the_rows_changes_no_group(seed):
    def partition(texts):
        groups = groups_of(texts)
        return {
            frozenset(text for text, own in zip(texts, groups, strict=True) if own == group)
            for group in groups
        }

    texts = [text for name in CASES for text in texts_of(name)]
    assert partition(Random(seed).sample(texts, len(texts))) == partition(texts)
