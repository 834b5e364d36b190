"""What the labelling routes take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Word = Literal["same", "different", "unsure"]
Threshold = Annotated[float, Field(ge=0.05, le=1)]
Interval = Annotated[tuple[float, float, float], Field(description="Low, middle and high of a 90% interval.")]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class AnswerRequest(Request):
    left: str | int = Field(description="An id.")
    right: str | int
    answer: Word


class ConfirmRequest(Request):
    rows: list[int]


class TakeOutRequest(Request):
    row: int
    threshold: Threshold


class Row(BaseModel):
    id: str
    text: str
    row: int = Field(description="From 0. The right file's rows follow the left one's.")
    file: Literal["left", "right"] | None = Field(description="Null where there is one file.")
    fields: list[tuple[str, str]] = Field(description="The names and values of its other columns.")


class MarkedRow(Row):
    marks: list[tuple[str, bool]] = Field(description="The text in runs, and whether the other lacks each.")


class Progress(BaseModel):
    same: int
    different: int
    unsure: int
    precision: Interval | None
    recall: Interval | None
    recent_change: float | None = Field(description="The share of duplicates that the last answers changed.")
    settled: bool = Field(description="Whether more answers have stopped helping.")


class Question(BaseModel):
    left: MarkedRow | None = Field(description="Null once there is nothing left to ask.")
    right: MarkedRow | None
    progress: Progress


class GivenAnswer(BaseModel):
    left: Row
    right: Row
    answer: Word
    overruled: bool = Field(description="Whether later answers contradict it.")


class Answers(BaseModel):
    total: int
    answers: list[GivenAnswer] = Field(description="The overruled first, then the newest.")


class Group(BaseModel):
    size: int
    rows: list[Row] = Field(description="A large group is cut short.")
    certainty: float
    confirmed: bool


class Review(BaseModel):
    threshold: float
    suggested: float
    two_files: bool
    total: int
    groups: list[Group] = Field(description="The least certain first.")
    counts: list[tuple[float, int, int]] = Field(
        description="Each threshold, its groups, and the rows in them."
    )
