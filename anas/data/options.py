"""What a user may say about a file, where its content leaves doubt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from anas.errors import AnasError

TASKS = ("auto", "binary", "graded")


@dataclass(frozen=True)
class ReadOptions:
    columns: str | None = None  # "A,B" or "A,B,LABEL": names, or positions from 1; "subject+body" joins two.
    positive: str | None = None  # The label that means duplicate.
    positive_at: float | None = None  # The lowest graded score that means duplicate.
    encoding: str | None = None
    delimiter: str | None = None
    task: str = "binary"  # One of TASKS. "auto" takes scores as they are, where there are enough of them.
    grades: Sequence[str] | None = None  # The words of graded labels, from the least alike to the most.

    @property
    def grade_words(self) -> list[str]:
        words = self.grades.split(",") if isinstance(self.grades, str) else self.grades or ()
        return [str(word).strip() for word in words]

    @property
    def names_duplicates(self) -> bool:
        return self.positive is not None or self.positive_at is not None

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise AnasError(f'There is no task named "{self.task}". Choose from {", ".join(TASKS)}.')
        if self.names_duplicates and (self.task == "graded" or self.grades):
            raise AnasError(
                "--positive and --positive-at cut the labels in two, and --task graded and --grades keep "
                "them as they are. Give one or the other."
            )
        if self.grades is not None:
            words = {word.casefold() for word in self.grade_words} - {""}
            if len(words) < max(2, len(self.grade_words)):
                raise AnasError(
                    "--grades takes different words, the least alike first: unrelated,related,same."
                )
            if self.task == "binary":
                raise AnasError("--grades does not go with --task binary. Name one grade with --positive.")
        if self.positive is not None and self.positive_at is not None:
            raise AnasError("Give --positive for a class or --positive-at for graded scores, not both.")
        if self.positive_at is not None and not math.isfinite(self.positive_at):
            raise AnasError(f"--positive-at takes a finite score, got {self.positive_at}.")


@dataclass(frozen=True)
class TextOptions:
    text: str | Sequence[str] | None = None  # Names, or positions from 1; "subject+body" stands for two.
    id: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    same: str | Sequence[str] = ()  # Columns in which two rows must agree.
    not_text: Sequence[str] = ()  # Names that are no part of the default text, if the table has them.
    prose_only: bool = False  # The default text is a title and a body, or else one column.

    @property
    def text_specs(self) -> list[str]:
        """Empty where the text's columns are not named."""
        return [self.text] if isinstance(self.text, str) else list(self.text or ())

    @property
    def same_specs(self) -> list[str]:
        return [self.same] if isinstance(self.same, str) else list(self.same)
