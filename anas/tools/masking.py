"""Hiding what may identify a person or open an account, in a text that is quoted."""

import re

MASK = "•••"
_SECRET = re.compile(
    r"""
    (?<![\w.+-]) [\w.+-]++ @ [\w.-]++               # An e-mail address.
    | (?<=://) [^\s/@]++ (?=@)                      # The login in a link.
    | \b \d{1,3} (?:\.\d{1,3}){3} \b                # An IP address.
    | \d (?:[ ()./-]{0,2} \d){6,}                   # Seven digits or more, as of a card or a phone.
    | \b (?=[a-z_]*+\d) [a-z\d_]{16,}               # A key.
    """,
    re.I | re.X,
)
# A mere word after "password" is prose, as in "my password is wrong".
_PASSWORD = re.compile(r"\b((?:pass(?:word|code)|pin|token|secret)(?: is|\s?[:=])?\s?)(?=\S*\d)\S+", re.I)


def mask(text: str) -> str:
    return _SECRET.sub(MASK, _PASSWORD.sub(rf"\1{MASK}", text))
