"""The parts of a message that its writer did not write for it: the mail that it answers, and the signature.

A line goes only if it is recognised itself. A closing or a `--` above it is not enough.
"""

import re
from itertools import dropwhile

import regex

from .small_talk import SMALL_TALK

CLOSINGS = (
    r"(?:(?:kind|best|warm|with)\s+)?regards|best wishes|(?:yours\s+)?(?:sincerely|faithfully)|cheers"
    r"|(?:many\s+)?thanks|thank you|(?:mit\s+)?(?:freundlichen?|viele|beste)\s+gr[üu](?:ß|ss)en?"
    r"|(?:bien\s+)?cordialement|(?:un\s+)?saludos?(?:\s+cordiales)?|atentamente|atenciosamente"
    r"|cordiali saluti|met vriendelijke groet(?:en)?|с уважением"
)
ORIGINAL_MESSAGE = (
    r"-{2,} ?(?:original message|ursprüngliche nachricht|message d'origine|mensaje original) ?-{2,}"
)
SIGNATURE_MARK = "--"
LEAST_WORDS = 3
LONGEST_NAME_LINE = 200

_SIGN_OFF = re.compile(rf"(?:{CLOSINGS})[,.!]?|{SIGNATURE_MARK}", re.I)
_DEVICE = re.compile(
    r"(?:sent from|get outlook for|von meinem|envoy[ée] de(?:puis)? mon|enviado d(?:esde|e|o) m(?:i|eu))"
    r"(?: my)?(?: (?:i?phone|ipad|ios|android|samsung|galaxy|blackberry|mobile|smartphone|tablet|device"
    r"|mail|outlook|for|windows|10|gesendet))+\.?",
    re.I,
)
_SITE = r"(?:https?://|www\.)[\w.-]+/?"
_NAME_WORD = r"(?:Ma?c|O')?\p{Lu}\p{Ll}+(?:-\p{Lu}\p{Ll}+)?|\p{Lu}\.|\p{Lu}{2,3}|GmbH"
_NAME = regex.compile(rf"(?:{_NAME_WORD})(?: (?:(?:of|&|van|von|de) )?(?:{_NAME_WORD})){{0,3}}")
_CONTACT = re.compile(
    rf"(?:(?:e-?mail|web|[ew])[.:]? )?(?:{_SITE}|[\w.+-]+@[\w.-]+)"
    r"|(?:(?:tel|phone|mobile|fax|[tm])[.:]* \+?|\+)[\d ()/-]{7,}",
    re.I,
)
_ENDS_IN_A_SITE = re.compile(rf"\. [^.]* {_SITE}$")
_OF_THIS_MAIL = re.compile(
    r"\b(?:this|diese|ce|este) (?:e-?mail|message|communication|nachricht|mensaje)", re.I
)
_LEGAL = re.compile(r"confiden[tc]i[ae]l|privileged|protected by law|intended recipient|vertraulich", re.I)
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|ich|mein\w*|je|mon|mi)\b", re.I)

# As in "On 3 May, Ann wrote:", with the quoted lines below it.
_ATTRIBUTED_QUOTE = re.compile(
    r"^(?:on|am|le|el|em|il|op) (?=.{0,60}\d)(?!line\b).{0,200}"
    r"\b(?:wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef)\b.{0,100}:\n(?:>.*(?:\n|$))+",
    re.I | re.M,
)
_EARLIER_MAIL = re.compile(
    rf"^(?:{ORIGINAL_MESSAGE}$"
    r"|(?:from|von|de) ?: .*\n(?:sent|date|gesendet|envoyé|enviado(?: el)?) ?: .*\n"
    r"(?:(?:to|cc|an|à|para) ?: .*\n){0,2}(?:subject|betreff|objet|asunto) ?:)",
    re.I | re.M,
)
_POINTS_ONWARDS = re.compile(r":$|\b(?:below|following|forward\w*|fwd?|fyi|unten|weitergeleitet\w*)\b", re.I)


def own_words(text: str) -> str:
    """`text` has no empty or indented lines. It stays whole where too little would be left."""
    if "\n" not in text:
        return text
    earlier = _EARLIER_MAIL.search(text)
    reply = _ATTRIBUTED_QUOTE.sub("", text[: earlier.start()] if earlier else text).strip()
    own = _without_signature(reply if stands_alone(reply) else text)
    return own if len(own.split()) >= LEAST_WORDS else text


def stands_alone(reply: str) -> bool:
    """Whether a reply says something without what it quotes, as "Please see below" does not."""
    own = _without_signature(reply)
    words = re.findall(r"\w+", own.lower())
    return len(words) >= LEAST_WORDS and not SMALL_TALK.issuperset(words) and not _POINTS_ONWARDS.search(own)


def _without_signature(text: str) -> str:
    blocks: list[list[str]] = [[]]
    for line in text.split("\n"):
        if _SIGN_OFF.fullmatch(line):
            blocks.append([line])
        elif not _DEVICE.fullmatch(line):
            blocks[-1].append(line)
    message, *signed = blocks
    return "\n".join(message + [line for block in signed for line in _beyond_signature(block)])


def _beyond_signature(block: list[str]) -> list[str]:
    """What the message still says in `block`, which starts with a sign-off."""
    sign_off, *lines = block
    if lines and not _is_name_or_contact(lines[0]):
        return block
    rest = dropwhile(_is_name_or_contact, lines)
    return [line for line in rest if not _is_notice(line, sign_off)]


def _is_name_or_contact(line: str) -> bool:
    parts = re.split(r", | [|·•] ", line)
    is_short = len(line) <= LONGEST_NAME_LINE
    return is_short and all(_NAME.fullmatch(part) or _CONTACT.fullmatch(part) for part in parts)


def _is_notice(line: str, sign_off: str) -> bool:
    """A disclaimer or, below the standard mark, sentences that lead up to the sender's web site."""
    is_disclaimer = _OF_THIS_MAIL.search(line) and _LEGAL.search(line)
    is_advert = sign_off == SIGNATURE_MARK and _ENDS_IN_A_SITE.search(line)
    return bool(is_disclaimer or is_advert) and not _FIRST_PERSON.search(line)
