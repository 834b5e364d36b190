"""The parts of a message that its writer did not write for it: quoted replies and the signature."""

import re

_CLOSINGS = (
    r"(?:(?:kind|best|warm|with)\s+)?regards|best wishes|(?:yours\s+)?(?:sincerely|faithfully)|cheers"
    r"|(?:many\s+)?thanks|thank you|(?:mit\s+)?(?:freundlichen?|viele|beste)\s+gr[üu](?:ß|ss)en?"
    r"|(?:bien\s+)?cordialement|(?:un\s+)?saludos?(?:\s+cordiales)?|atentamente|atenciosamente"
    r"|cordiali saluti|met vriendelijke groet(?:en)?|с уважением"
)
_DEVICES = r"sent from (?:my|mail|outlook)|get outlook for|von meinem|envoy[ée] de mon|enviado d(?:esde|o) m"
_END = re.compile(
    r"^(?:--[ \t]?"  # The standard mark above a signature.
    r"|-{2,} ?(?:original message|ursprüngliche nachricht|message d'origine|mensaje original) ?-{2,}"
    r"|(?:from|von|de) ?: .*\n(?:sent|date|gesendet|envoyé|enviado(?: el)?) ?: .*"
    rf"|(?:{_DEVICES}).{{0,40}})$",
    re.I | re.M,
)
_CLOSING = re.compile(rf"^(?:{_CLOSINGS})[,.!]?$", re.I | re.M)
# Quoted lines, and above them a line such as "On 3 May, Ann wrote:", known in any language by its date.
_QUOTE = re.compile(r"^(?:(?=.*\d).{0,200}:\n)?(?:>(?:[ >].*)?(?:\n|$))+", re.M)
LEAST_WORDS = 3
SIGNATURE_LINE_WORDS = 8


def own_words(text: str) -> str:
    """`text` has no empty or indented lines. It stays whole where too little would be left."""
    if "\n" not in text:
        return text
    end = _END.search(text)
    own = _QUOTE.sub("", text[: end.start()] if end else text)
    for closing in _CLOSING.finditer(own):
        # A name follows a closing. After a mere "Thanks" the message may go on.
        following = own[closing.end() :].strip().partition("\n")[0]
        if len(following.split()) <= SIGNATURE_LINE_WORDS and not following.endswith((".", "?", ":")):
            own = own[: closing.start()]
            break
    return own.strip() if len(own.split()) >= LEAST_WORDS else text
