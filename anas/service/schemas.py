"""What requests and replies hold, and the limits on requests. The OpenAPI description comes from here."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from anas.service.marks import Run

MAX_BODY_BYTES = 2_000_000
MAX_PAIRS = 1000
MAX_EXPLAINED_PAIRS = 10
MAX_TEXT_CHARACTERS = 100_000
MAX_QUERIES = 100
MAX_TOP = 100
MAX_CHANGES = 1000

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Name = Annotated[str, Field(max_length=1000)]
Id = Annotated[Name, Field(pattern=r"\S")] | int
Scale = Annotated[tuple[float, float] | None, Field(description="Only with a graded model: its two ends.")]
ScoreKind = Annotated[str, Field(description='"probability", or "graded" with a graded model.')]
Deciding = Annotated[list[Run], Field(description="The text in runs, each 'for' a match, 'against' or null.")]
Pair = Annotated[
    list[Text], Field(min_length=2, max_length=2, examples=[["Is Go hard?", "Is Go difficult?"]])
]


class _Request(BaseModel):
    # A misspelt key would otherwise pass unnoticed, and so would `true` as a number.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class ScoreRequest(_Request):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)
    threshold: float | None = Field(
        None, description="Replaces the model's: 0 to 1, or on a graded model's scale."
    )
    explain: bool = Field(False, description=f"Add `explanation`, for up to {MAX_EXPLAINED_PAIRS} pairs.")


class WordEffectReply(BaseModel):
    word: str
    text: int = Field(description="Which text has it: 1 or 2.")
    effect: float = Field(description="How far the score falls when the word is taken out of that text.")


class VoteReply(BaseModel):
    member: str
    family: str
    weight: float
    log_odds: float = Field(description="What it adds to the model's log-odds, its weight included.")


class ExplanationReply(BaseModel):
    words: list[WordEffectReply] = Field(description="The strongest first.")
    votes: list[VoteReply]
    intercept: float
    deciding: list[Deciding] = Field(description="For each of the two texts.")


class Verdict(BaseModel):
    probability: float = Field(description="That the two texts mean the same.")
    is_duplicate: bool = Field(description="Whether the probability reaches the threshold.")
    score: float | None = Field(None, description="Only from a graded model: on its labels' scale.")
    grade: str | None = Field(None, description="Only where those labels have names.")
    truncated: bool | None = Field(None, description="Only where a text is longer than the model reads.")
    explanation: ExplanationReply | None = Field(None, description="Only on request.")


class ScoreReply(BaseModel):
    results: list[Verdict] = Field(description="One for each pair, in order.")
    threshold: float
    scale: Scale = None


class QueryRequest(_Request):
    text: Text | None = Field(None, description="The text to look up, unless there are `texts`.")
    texts: list[Text] | None = Field(None, max_length=MAX_QUERIES, description="Many, in place of `text`.")
    top: int = Field(5, ge=1, le=MAX_TOP, description="The most matches to return.")
    id: Text | int | None = Field(None, description="The text's own id, which is then never a match.")
    ids: list[Text | int | None] | None = Field(
        None, max_length=MAX_QUERIES, description="The same, for each of `texts`."
    )
    where: dict[Name, Name | list[Name]] = Field({}, description="The values that stored columns must have.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="Return only matches that reach this score."
    )
    reasons: bool = Field(True, description="False leaves each `reason` null, and is quicker.")

    @property
    def queries(self) -> list[tuple[str, str | int | None]]:
        """Each text to look up, with its own id."""
        if self.texts is None:
            return [(self.text or "", self.id)]
        return list(zip(self.texts, self.ids or [None] * len(self.texts), strict=True))


class QueryMatch(BaseModel):
    rank: int = Field(description="From 1.")
    match_id: str
    score: float = Field(description="The probability of a match, by which they are ranked and judged.")
    match_text: str
    match_lines: list[str] = Field(description="The same text, with each of its columns on a new line.")
    similarity: float = Field(description="Of the wording and, if the index has an encoder, the meaning.")
    probability: float | None = Field(description="The model's own; null for an index made with no model.")
    match_group: str | None = Field(description="The intent or FAQ entry, in an index with groups.")
    is_duplicate: bool = Field(description="Whether the match is good enough.")
    differs_in: str | None = Field(description="With no model: a number, date, version, negation or marks.")
    reason: str | None = Field(description="What moved the score most, in plain words.")
    deciding: Deciding


class Found(BaseModel):
    matches: list[QueryMatch] = Field(description="Best first.")
    truncated: bool = Field(False, description="Only where a text is longer than the model reads.")


class QueryReply(Found):
    score_kind: ScoreKind
    scale: Scale = None


class ManyQueriesReply(BaseModel):
    results: list[Found] = Field(description="One for each of `texts`, in order.")
    score_kind: ScoreKind
    scale: Scale = None


class NewText(_Request):
    text: Annotated[Text, Field(pattern=r"\S")]
    id: Id | None = Field(None, description="Default: the number after the highest id.")
    group: Name | None = None
    columns: dict[Name, Name] = Field({}, description="Values for queries to filter on.")


class AddRequest(_Request):
    texts: list[NewText] = Field(min_length=1, max_length=MAX_CHANGES)
    force: bool = Field(False, description="Overwrite even unrelated texts that have the same ids.")


class AddReply(BaseModel):
    ids: list[str | None] = Field(description="One for each text, in order.")
    indexed: int = Field(description="How many texts the index now holds.")


class RemoveRequest(_Request):
    ids: list[Id] = Field(max_length=MAX_CHANGES)


class RemoveReply(BaseModel):
    removed: int = Field(description="How many of the ids the index held.")
    indexed: int = Field(description="How many texts it now holds.")


class Health(BaseModel):
    status: str = Field(description='Always "ok".')
    version: str = Field(description="Of anas.")
    threshold: float | None = Field(
        description="The model's lowest probability of a duplicate, if it has one."
    )
    indexed: int | None = Field(description="How many texts the index holds; null with no index.")
    needs_token: bool = Field(default=False, description="Only where the other routes need a token.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong with the request.")
