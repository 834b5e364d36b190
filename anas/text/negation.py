"""The words that deny, in many languages. The general matcher was fitted with these."""

import re

NEGATIONS = frozenset(
    """not no never none nothing nobody neither without dont doesnt didnt wont isnt arent wasnt
    nicht kein keine keinen keinem keiner nie niemals ohne pas jamais aucun aucune sans nunca ningun ninguna
    nao nem sem non senza niet geen nooit zonder inte ikke degil yok tidak bukan không chưa не нет ни без
    никогда δεν μην لا لم لن ليس غير بدون نمي نيست לא אין नहीं मत 不 没 未 无 안 못""".split()  # noqa: SIM905
)
_ATTACHED_NEGATION = re.compile(
    r"(?<=\bcan)(?: ?'?t|not)\b|(?<!\bca)n ?'t\b|ない|ません|なかった|ไม่|않\w*|없\w*"
)


def with_plain_negations(folded: str) -> str:
    """Write "not" for each negation that is part of a word, as in "doesn't"."""
    return _ATTACHED_NEGATION.sub(" not ", folded)
