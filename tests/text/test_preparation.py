import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anas.text.folding import fold
from anas.text.preparation import Preparation

MESSAGES = [
    "The printer is jammed.",
    "I forgot my password.",
    "Please cancel our order.",
    "Where is my invoice?",
]
FOOTER = "Diese Nachricht ist vertraulich und nur für den genannten Empfänger bestimmt."
PREAMBLE = (
    "Dear support team, I hope that this message finds you well and that you had a pleasant weekend. "
    "I am writing to you today since I have been a loyal customer of yours for many happy years."
)
REPORT = "The checkout page shows a gateway timeout whenever I try to pay for my basket by credit card."
PIECES = [
    *(
        "<p>",
        "</p>",
        "<br>",
        "&amp;",
        "&lt;",
        "lt;",
        "b&gt;",
        "</b>",
        "\n",
        "\n> ",
        "\n--\n",
        " ",
        ". ",
        "Thanks",
    ),
    *("é", "ệ", "İ", "ß", "ـ", "َ", "أ", "\u200d", "\u0301", "ｶﾞ", "٣", "má", "。", FOOTER, *MESSAGES),
]
awkward_texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(awkward_texts)
def test_preparing_twice_equals_preparing_once(text):
    preparation, _ = Preparation.learn([f"{message}\n{FOOTER}" for message in MESSAGES])
    once = preparation.clean(text)
    assert preparation.clean(once) == once
    assert fold(fold(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<style>p {}</style><p>Log<b>in</b> fails</p><p>on&nbsp;Safari</p>", "Login fails\non Safari"),
        ("&lt;p&gt;Escaped twice&lt;/p&gt;", "Escaped twice"),
        ("List<String> breaks if a < b && c > d, see ?x=1&copy=2", None),
        ("The <div> element is not closed", None),
        (
            "It still crashes here\n\nAm 3. Mai schrieb Ann:\n> Try a restart\n> please",
            "It still crashes here",
        ),
        (
            "<div>It still crashes here<blockquote type=cite>Try a restart</blockquote></div>",
            "It still crashes here",
        ),
        ("It still crashes\nFrom: Ann\nSent: Monday\nSubject: Crash\nTry a restart", "It still crashes"),
        ("Please change my booking\nFrom: Leeds\nDate: 3 May", None),
        ("I have a problem with my account\nThanks\nThe card was charged twice", None),
        ("The export stops with this\n> Error 403: access denied", None),
        ("The export stops again\n--\nIt worked until the last update", None),
        ("Please see the mail below\nOn 3 May, Ann wrote:\n> The scanner is jammed", None),
        ("The scanner is jammed.\n--\nAnn Example\nann@example.com", "The scanner is jammed."),
        ("The scanner is jammed.\nSent from my iPhone", "The scanner is jammed."),
        ("<p>It fails for List<String></p>", "It fails for List<String>"),
        ("\x1b[1;31mError:\x1b[0m the disk is full", "Error: the disk is full"),
        ("The scanner is jammed.\nBest regards,\nAnn Example\nHarbour Office", "The scanner is jammed."),
        ("Here is my answer\nThanks\nThe scanner is still jammed.", None),
        ("> The scanner is jammed\nSame", None),
        ("<p></p>", None),
    ],
)
def test_what_a_reader_takes_for_the_message(text, expected):
    assert Preparation().clean(text) == (expected or text)


def test_version_1_stays_as_stored_models_and_indexes_know_it():
    text = "The export stops\n> Error 403\nat night\nThanks\nThe card was charged twice"
    assert Preparation(version=1).clean(text) == "The export stops\nat night"


@pytest.mark.parametrize("form", [f"{{}}\n{FOOTER}", f"{PREAMBLE} {{}}", f"{PREAMBLE}\n{{}}\n{FOOTER}"])
def test_what_comes_with_unlike_messages_is_boilerplate(form):
    preparation, cleaned = Preparation.learn([form.format(message) for message in MESSAGES])
    assert cleaned == MESSAGES
    assert preparation.clean(form.format("Something new.")) == "Something new."
    assert preparation.clean(FOOTER) == FOOTER


@pytest.mark.parametrize(
    "texts",
    [
        [
            f"{REPORT} {tail}"
            for tail in ("Please help me.", "This is very annoying.", "Can anyone look?", "Fix it soon.")
        ],
        [
            f"{opening}\n{REPORT} {PREAMBLE}\n{tail}"
            for opening in ("Hi there,", "Dear support team,", "Good morning all.", "Same problem here.")
            for tail in ("Please help me.", "This is very annoying.", "Can anyone look?", "Fix it soon.")
        ],
        [f"Hello {name},\n{REPORT}" for name in ("Ann", "Bo", "Cy", "Di")],
        [f"Job {number} failed.\n{REPORT}" for number in range(9)],
        [f"{message} How can I fix this?" for message in MESSAGES],
    ],
)
def test_a_flood_of_near_copies_or_a_common_phrase_is_not(texts):
    assert Preparation.learn(texts)[1] == texts


@pytest.mark.parametrize(
    "spellings",
    [
        ("Réinitialiser  l’ÉCRAN", "reinitialiser l'ecran"),
        ("Straße", "STRASSE"),
        ("ＡＢＣ ｶﾞ ٣", "abc ガ 3"),
        ("كَيْفَ أُغَيِّرُ", "کیـــف اغير"),
        ("שָׁלוֹם", "שלום"),
        ("Καλημέρα ещё", "καλημερα еще"),
        ("İstanbul Łódź", "istanbul lodz"),
        ("Nguyễn reports a café problem", "nguyen reports a cafe problem"),
    ],
)
def test_spellings_of_one_text(spellings):
    assert fold(spellings[0]) == fold(spellings[1])
