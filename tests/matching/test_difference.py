import pytest

from anas.matching.alignment import IndexedTokens
from anas.matching.differences import difference
from anas.text.folding import fold

WASHER = (
    "Nordvik W920 front loader in white. It holds 8 kg, has 12 programs and a quiet motor, "
    "heats its own water, and can wash wool by night."
)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("मुझे कम चाहिए", "मुझे काम चाहिए", "marks"),
        ("ฉันชอบข้าว", "ฉันชอบข่าว", "marks"),
        ("Tôi muốn bán nhà", "Tôi muốn bàn nhà", "marks"),
        ("Tôi bán nhà", "Tôi bàn nhà", "marks"),
        ("Take 2.5 mg", "Take 5.2 mg", "number"),
        ("Move 3 to 5", "Move 5 to 3", "number"),
        ("Order two chairs", "Order three chairs", "number"),
        ("Order two chairs for 1,000", "Order 2 chairs for 1000", None),
        ("Closed on 2031-03-04", "Closed on 2031-04-03", "date"),
        ("Closed on Monday", "Closed on Friday", "date"),
        ("Crash in 3.1.4", "Crash in 3.1.5", "version"),
        ("Export works", "Export doesn’t work", "negation"),
        ("Export does not work", "Export doesn't work", None),
        ("Der Drucker geht", "Der Drucker geht nicht", "negation"),
        ("我想订阅", "我不想订阅", "negation"),
        ("How do I subscribe?", "How do I unsubscribe?", "negation"),
        ("Enable the cache", "Disable the cache", "negation"),
        (f"{WASHER} Serial 4471", f"{WASHER} Serial 9902", "number"),
        (f"{WASHER} It drains", f"{WASHER} It does not drain", "negation"),
        (WASHER, "Nordvik W920 washing machine, 1400 rpm, 549.00", None),
        (WASHER, "My Nordvik W920 does not wash since March 3", None),
    ],
)
def test_small_differences_that_matter(one, other, expected):
    readings = IndexedTokens(fold(one)), IndexedTokens(fold(other))
    assert difference(*readings) == difference(*reversed(readings)) == expected
