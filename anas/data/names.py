"""The usual names of a pair file's columns, and of its splits."""

import re

from anas.data.tables.cells import plain_name

_STEM = (
    "question|questions|questiontext|questionstext|q|sentence|sentences|sent|s|text|texts|txt|string|str|query|"
    "phrase|title|summary|doc|document|pair|frage|satz|pregunta|texto|texte|frase|domanda|vraag|вопрос|текст|问题|句子"
)
_SIDES = ("1|a|x|one|left|first", "2|b|y|two|right|second")
_PARTNERS = (
    ("a", "b"),
    ("left", "right"),
    ("first", "second"),
    ("premise", "hypothesis"),
    ("source", "target"),
)

# Most telling first.
CLASS_NAMES = (
    re.compile("(is|are)?(duplicates?|duplicated|dupe?|duplikat|doublon|duplicado|paraphrase)"),
    re.compile("(gold|is)?(label|same|match|similar|equivalent)|quality|标签"),
    re.compile("labels|class|target|y|gold|groundtruth"),
)
SCORE_NAME = re.compile("(similarity|relatedness|sim|gold)?score|similarity|relatedness|sim|rating")
# Numbers that are no label: row numbers, which pandas leaves unnamed, and what `anas predict` itself adds.
NOT_A_LABEL = re.compile(r"|.*(id|idx|index)\d*|unnamed\d+|indexlevel\d+|(input)?(predict.*|probability)")
TRIPLET_NAMES = (
    re.compile("anchor|query"),
    re.compile(r"pos(itives?)?\d*"),
    re.compile(r"(hard)?neg(atives?)?\d*"),
)
SPLIT_NAME = re.compile("(data)?(split|set)|subset|partition")
SPLITS = {
    **dict.fromkeys(("", "train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def text_name(name: str) -> tuple[str, int] | None:
    """For the name of a text column, what it shares with its partner's name, and its side: 0 or 1."""
    name = plain_name(name)
    for side, mark in enumerate(_SIDES):
        if match := re.fullmatch(f"({_STEM})(?:{mark})(?:text)?|(?:{mark})({_STEM})", name):
            return match[1] or match[2], side
    return next(((names[0], names.index(name)) for names in _PARTNERS if name in names), None)


def is_usual_name(name: str) -> bool:
    if len(name) > 40:
        return False
    patterns = (*CLASS_NAMES, SCORE_NAME, SPLIT_NAME, TRIPLET_NAMES[0])
    return text_name(name) is not None or any(pattern.fullmatch(plain_name(name)) for pattern in patterns)
