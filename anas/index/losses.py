"""Refusing the changes to an index that would lose texts by mistake."""

from collections.abc import Sequence

from anas.errors import AnasError
from anas.index.entries import Entry
from anas.text.identity import is_same_collection, same_texts
from anas.tools.wording import counted


class LossError(AnasError):
    """A change that has to be forced."""


def check_replacements(replacements: Sequence[tuple[Entry, Entry]]) -> None:
    """Each is what the index holds under an id, and what is to take its place."""
    verdicts = same_texts([(old.text, new.text) for old, new in replacements])
    if is_same_collection(verdicts):
        return
    example = replacements[verdicts.index(False)][0]
    raise LossError(
        f"This would overwrite {counted(verdicts.count(False), 'text')} of the index with unrelated ones, "
        f'as under the id "{example.id:.60}". Nothing was changed. To keep both, give the new texts '
        "other ids, or use another index. "
        'To overwrite them, add --force (force=True in Python, "force": true in a request).'
    )


def check_mirror(lacking: int, size: int, damage: str | None) -> None:
    """The file lacks so many of the index's `size` texts. `damage` is why it may only seem to."""
    if lacking and damage:
        cause = f"but {damage}"
    elif lacking > size / 2:
        cause = "which is most of them"
    else:
        return
    raise LossError(
        f"--sync would remove {lacking:,} of the index's {counted(size, 'text')}, {cause}. "
        "Nothing was changed. Check that the file is whole. To remove them, add --force."
    )
