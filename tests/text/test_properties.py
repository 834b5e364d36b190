"""What holds for every text: its preparation takes linear work, and keeps what it has to say."""

import sys
from random import Random

import pytest
import selectolax.lexbor
from hypothesis import given, settings
from hypothesis import strategies as st

from anas.data.tables.cells import MAX_FIELD_CHARACTERS
from anas.text.folding import fold
from anas.text.preparation import Preparation

SENTENCES = [
    "The card was charged twice",
    "Please delete all my data",
    "Error 403: access denied",
    "Error 500: disk full",
    "It fails on Windows 11.",
    "Can I get a refund?",
    "Call me on Friday",
    "sent from my bank yesterday",
    "Die Rechnung ist falsch",
    "打印机卡纸了",
]
LINES = [
    *("Thanks", "Best regards,", "Cheers!", "--", "Ann Example", "ann@example.com", "Sent from my iPhone"),
    *("From: Leeds", "Date: 3 May", "> Try a restart", "The log of 3 May says:", "", "<br>", "Hello,"),
]
FORMS = ["{}", "> {}", "From: {}", "Date: {}", "<p>{}</p>", "<blockquote>{}</blockquote>", "\x1b[1m{}\x1b[0m"]
MARKUP = ["<div>", "<b>", "<table><td>", "<p a=b>", "</p>", "<br>", "&amp;", "\x1b[31m", "word ", ". ", "\n"]
MAIL = ["\nThanks", "\n--", "\n> quoted", "\nAnn", "\nOn 3 May, Ann wrote:", "\nFrom: Ann\nDate: today"]

seeded = settings(derandomize=True, deadline=None)
some_lines = st.lists(st.sampled_from(LINES), max_size=4)


@settings(seeded, max_examples=400)
@given(some_lines, st.sampled_from(FORMS), some_lines, st.permutations(SENTENCES))
def test_messages_that_differ_in_a_sentence_of_their_own_never_become_copies(above, form, below, sentences):
    messages = [
        "\n".join(["I have a problem with my account", *above, form.format(sentence), *below])
        for sentence in sentences[:4]
    ]
    _, cleaned = Preparation.learn(messages)
    assert len(set(map(fold, cleaned))) == len(messages)


def work_of_learning(texts):
    """Lines of Python, and for HTML the square of the tags parsed, since each may look at all open ones."""
    work = 0
    parser = selectolax.lexbor.LexborHTMLParser

    def count_line(frame, event, argument):
        nonlocal work
        work += 1
        return count_line

    def parse(markup):
        nonlocal work
        work += markup.count(b"<") ** 2 // 1000
        return parser(markup)

    tracer = sys.gettrace()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selectolax.lexbor, "LexborHTMLParser", parse)
        sys.settrace(count_line)
        try:
            Preparation.learn(texts)
        finally:
            sys.settrace(tracer)
    return work


def assert_linear(cells, length):
    """`cells` makes texts of a given length. The allowance is for the largest page that is parsed."""
    assert work_of_learning(cells(length)) < 5 * work_of_learning(cells(length // 4)) + 20_000


@settings(seeded, max_examples=25)
@given(st.lists(st.sampled_from(MARKUP + MAIL), min_size=1, max_size=4).map("".join))
def test_the_work_on_markup_and_mail_is_linear(unit):
    assert_linear(lambda length: [f"<p>It fails again</p>{unit * (length // len(unit))}"], 48_000)


def test_the_work_on_a_cell_at_the_limit_is_linear():
    assert_linear(lambda length: ["<b></b>" * (length // 7)], MAX_FIELD_CHARACTERS)


def test_the_work_on_cells_that_share_sentences_is_linear():
    def cells(length):
        random = Random(0)
        words = ["".join(random.choices("abcdefgh", k=7)) for _ in range(length)]
        pool = [" ".join(random.sample(words, 5)) + "?" for _ in range(length // 20)]
        return ["\n".join(random.sample(pool, length // 40)) for _ in range(6)]

    assert_linear(cells, 12_000)


def test_deeply_nested_elements_still_give_their_text():
    assert Preparation().clean("<div>" * 5000 + "It fails<br>again" + "</div>" * 5000) == "It fails\nagain"
