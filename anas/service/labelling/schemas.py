"""What the labelling routes take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from anas.service.schemas import Deciding

Word = Literal["same", "different", "unsure"]
Threshold = Annotated[float, Field(ge=0.05, le=1)]
Interval = Annotated[tuple[float, float, float], Field(description="Low, middle and high of a 90% interval.")]


class TabRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    tab: str = Field("", max_length=100, description="A name for the sender, who alone can undo the change.")


class WriteRequest(TabRequest):
    seen: str | None = Field(
        None, description="From the reply that showed the rows. If they have changed since, the reply is 409."
    )


class AnswerRequest(WriteRequest):
    left: str | int = Field(description="An id.")
    right: str | int
    answer: Word


class ConfirmRequest(WriteRequest):
    rows: list[int]


class TakeOutRequest(WriteRequest):
    row: int
    threshold: Threshold


class ShownRow(BaseModel):
    id: str
    text: str
    lines: str = Field(description="The text with a line break between its columns.")
    row: int = Field(description="From 0. The right file's rows follow the left one's.")
    file: Literal["left", "right"] | None = Field(description="Null where there is one file.")
    fields: list[tuple[str, str]] = Field(description="The names and values of its other columns.")


class ExplainedRow(ShownRow):
    deciding: Deciding


class GroupMember(ExplainedRow):
    reason: str | None = Field(description="Why it is with the group's representative, which has none.")


class MarkedRow(ExplainedRow):
    marks: list[tuple[str, bool]] = Field(description="The lines in runs, and whether the other lacks each.")


class ProgressReply(BaseModel):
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
    reason: str | None = Field(description="What the matcher weighs most in the pair.")
    seen: str | None
    progress: ProgressReply


class Undone(Question):
    undone: str = Field(description="What was taken back, in words.")


class GivenAnswer(BaseModel):
    left: ShownRow
    right: ShownRow
    answer: Word
    overruled: bool = Field(description="Whether later answers contradict it.")
    seen: str


class AnswersReply(BaseModel):
    total: int
    overruled: int = Field(description="Of all answers, found by the search or not.")
    answers: list[GivenAnswer] = Field(description="The newest first.")


class ReviewedGroup(BaseModel):
    size: int
    rows: list[GroupMember] = Field(description="A large group is cut short.")
    certainty: float
    confirmed: bool
    confirmed_rows: int = Field(description="How many rows answers tie to the first, which counts too.")
    seen: str


class ReviewReply(BaseModel):
    threshold: float
    suggested: float
    two_files: bool
    seen: str = Field(description="For the download.")
    total: int
    groups: list[ReviewedGroup] = Field(description="The least certain first.")
    counts: list[tuple[float, int, int]] = Field(
        description="Each threshold, its groups, and the rows in them."
    )
