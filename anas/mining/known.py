"""Known duplicates: from a list of pairs, and with the names of their groups."""

import re
from collections.abc import Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

from anas.data.pairs import Pairs
from anas.errors import AnasError


def groups_of_pairs(pairs: Pairs) -> tuple[list[str], list[list[int]]]:
    """The distinct texts, and the groups that chains of these duplicates make of them."""
    if pairs.labels is not None and not pairs.labels.all():
        raise AnasError(
            "--all-positive says that every pair is a duplicate, but some are labelled otherwise."
        )
    whole = [pair for pair in pairs.texts() if all(text.strip() for text in pair)]
    numbers = {
        text: number for number, text in enumerate(dict.fromkeys(text for pair in whole for text in pair))
    }
    sets = DisjointSet(numbers.values())
    for left, right in whole:
        sets.merge(numbers[left], numbers[right])
    return list(numbers), [sorted(group) for group in sets.subsets() if len(group) > 1]


def with_group_names(
    texts: Sequence[str], groups: Sequence[list[int]], names: Mapping[int, str]
) -> tuple[list[str], list[list[int]]]:
    """The texts and the groups, with each name as one more example: `card_arrival` as "card arrival".

    `names` go by a group's first text. One with a digit, or of under three letters, is a code and no example.
    """
    examples = list(texts)
    taken = {" ".join(text.casefold().split()) for text in texts}
    named = []
    for group in groups:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_./-]", " ", names.get(group[0], ""))
        name = " ".join(spaced.casefold().split())
        if sum(map(str.isalpha, name)) < 3 or any(map(str.isdigit, name)) or name in taken:
            named.append(group)
            continue
        taken.add(name)
        named.append([*group, len(examples)])
        examples.append(name)
    return examples, named
