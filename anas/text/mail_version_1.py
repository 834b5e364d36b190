"""Quoted replies and signatures by version 1 of the rules, which stored models and indexes still need.

It drops all that follows a closing, so nothing new is made with it.
"""

import re

from .mail import CLOSINGS, LEAST_WORDS, ORIGINAL_MESSAGE

_DEVICES = r"sent from (?:my|mail|outlook)|get outlook for|von meinem|envoy[ée] de mon|enviado d(?:esde|o) m"
_END = re.compile(
    r"^(?:--[ \t]?"  # The standard mark above a signature.
    rf"|{ORIGINAL_MESSAGE}"
    r"|(?:from|von|de) ?: .*\n(?:sent|date|gesendet|envoyé|enviado(?: el)?) ?: .*"
    rf"|(?:{_DEVICES}).{{0,40}})$",
    re.I | re.M,
)
_CLOSING = re.compile(rf"^(?:{CLOSINGS})[,.!]?$(?=\s*(.*))", re.I | re.M)
# Quoted lines, and above them a line such as "On 3 May, Ann wrote:", known in any language by its date.
_QUOTE = re.compile(r"^(?:(?=.*\d).{0,200}:\n)?(?:>(?:[ >].*)?(?:\n|$))+", re.M)
SIGNATURE_LINE_WORDS = 8


def own_words(text: str) -> str:
    """`text` has no empty or indented lines. It stays whole where too little would be left."""
    if "\n" not in text:
        return text
    end = _END.search(text)
    own = _QUOTE.sub("", text[: end.start()] if end else text)
    for closing in _CLOSING.finditer(own):
        # A name follows a closing. After a mere "Thanks" the message may go on.
        following = closing[1]
        if len(following.split()) <= SIGNATURE_LINE_WORDS and not following.endswith((".", "?", ":")):
            own = own[: closing.start()]
            break
    return own.strip() if len(own.split()) >= LEAST_WORDS else text
