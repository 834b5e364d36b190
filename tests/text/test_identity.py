import pytest

from anas.text.identity import is_same_collection, same_texts

TICKET = "Login page is blank on Safari after the update"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        (TICKET, TICKET.upper()),
        (TICKET, "Login pgae stays blank on Safari 17 after updating"),
        (TICKET, f"[Solved] {TICKET}. " + "Clearing the cookies helped, and so did a private window. " * 5),
        ("Export is slow", "Export to PDF is very slow"),
        ("登录页面是空白的", "更新后登录页面一片空白"),
        ("🙂 🚗", "🙂 🚗 🚗"),
    ],
)
def test_an_edit_is_the_same_text(old, new):
    assert same_texts([(old, new)]) == same_texts([(new, old)]) == [True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TICKET, "The invoice shows the wrong tax rate"),
        (TICKET, ""),
        ("How do I learn chess?", "How do I reset my password?"),
        ("登录页面是空白的", "如何学习编程"),
        ("🙂", "🚗"),
    ],
)
def test_an_unrelated_text_is_not(old, new):
    assert same_texts([(old, new)]) == [False]


def test_a_shared_template_does_not_make_texts_the_same():
    alerts = [f"Disk usage alert on host web{number} reached its limit" for number in range(100, 160)]
    assert not is_same_collection(same_texts(list(zip(alerts[:30], alerts[30:], strict=True))))
    assert same_texts([(alerts[0], alerts[45])], others=alerts) == [False]
    assert all(same_texts([(alert, f"{alert} again") for alert in alerts]))


@pytest.mark.parametrize(
    ("same", "unrelated", "expected"),
    [(0, 0, True), (0, 1, False), (1, 1, False), (2, 1, True), (3, 2, False), (95, 5, True), (70, 30, False)],
)
def test_a_collection_may_have_a_few_rewritten_texts(same, unrelated, expected):
    assert is_same_collection([True] * same + [False] * unrelated) == expected
