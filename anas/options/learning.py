"""The options of `search`, `train`, `baselines` and `benchmark`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from anas.errors import AnasError
from anas.options.declaring import option
from anas.options.reading import FilePath, GradedPairOptions, KnownDuplicateOptions, PairOptions

Duration = str | float
"""Like "10m", or a number of seconds."""


@dataclass(frozen=True, kw_only=True)
class SplitOptions(PairOptions):
    heading = "Splitting the pairs"

    split: Literal["random", "unseen"] = option("random", "unseen keeps the parts free of shared questions.")
    validation: Any = option(None, "Your own validation pairs.", metavar="FILE", parsed_as=str)
    test: Any = option(None, "Your own test pairs.", metavar="FILE", parsed_as=str)
    seed: int = option(0, "Decides the split and all other draws.", metavar="N", minimum=0, maximum=2**32 - 1)


@dataclass(frozen=True, kw_only=True)
class CandidateOptions:
    plugin: FilePath | Sequence[FilePath] | None = option(
        None, "A Python file with families or a strategy of your own.", metavar="FILE", parsed_as=list[Path]
    )
    embeddings: FilePath = option(
        "auto",
        "Word vectors: auto, corpus, glove.6B, glove.840B, or a vector file.",
        metavar="NAME|PATH",
        parsed_as=str,
    )

    @property
    def plugin_files(self) -> list[Path]:
        if isinstance(self.plugin, str | os.PathLike):
            return [Path(self.plugin)]
        return [Path(file) for file in self.plugin or ()]


@dataclass(frozen=True, kw_only=True)
class RunOptions(CandidateOptions, SplitOptions, GradedPairOptions):
    """What `search` and `train` share."""

    out: FilePath | None = option(
        None, "The run folder.", metavar="DIR", parsed_as=Path, shown_default="new, under runs/"
    )
    encoder: FilePath | None = option(
        "auto",
        "A frozen sentence encoder: auto, none, all-MiniLM-L6-v2, or a folder.",
        metavar="NAME|PATH",
        parsed_as=str,
    )
    max_tokens: int | None = option(
        None,
        "Longer texts are cut.",
        metavar="N",
        minimum=1,
        maximum=4096,
        shown_default="what leaves 99.5% whole, within 25 to 256; paper: 25",
    )
    metric: Literal["accuracy", "f1"] | None = option(
        None, "What the threshold is chosen for.", shown_default="f1 if under 20% are duplicates"
    )
    min_precision: float | None = option(
        None, "Choose the threshold for the most recall at this precision.", metavar="P"
    )
    device: Literal["auto", "cpu", "gpu"] = option("auto", "Where models train. auto takes any usable GPU.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(RunOptions, KnownDuplicateOptions):
    time: Duration | None = option(
        None,
        "The wall clock of the whole search, downloads aside. With none, it ends by itself.",
        metavar="30m|none",
        parsed_as=str,
        shown_default="30m; 2m for demo",
    )
    resume: bool = option(False, "Carry on the run in --out, or start it.")
    start: FilePath | None = option(
        None, "An earlier run whose model learns these pairs.", flag="--from", metavar="RUN", parsed_as=str
    )
    final: bool = option(False, "In the end, learn the test pairs too. No figure then describes the model.")
    max_latency: str | None = option(
        None, "The most that the model may take for one pair, like 2ms.", metavar="TIME"
    )
    families: str | type | Sequence[str | type] | None = option(
        None,
        "The kinds of model to try: cross-encoder, bi-encoder, features, trees, words.",
        metavar="A,B",
        parsed_as=str,
        shown_default="all that suit the data",
    )
    space: FilePath | Mapping[str, Any] | None = option(
        None, "The candidates to choose from.", metavar="wide|paper|FILE", parsed_as=str, shown_default="wide"
    )
    strategy: str | type | None = option(
        None,
        "How candidates are chosen: guided, grid-random, evolution, random or tpe.",
        metavar="NAME",
        parsed_as=str,
        shown_default="guided, or a plugin's",
    )
    predictor: Literal["svm", "gbdt", "tree", "forest"] = option(
        "svm", "The learner that guides the strategy."
    )
    candidates: int = option(2000, "How many candidates to generate.", metavar="N", minimum=1, maximum=10**6)
    epochs: int = option(50, "The most that a candidate trains.", metavar="N", minimum=1)
    preset: Literal["paper"] | None = option(
        None, "The published protocol: every candidate in full. Takes weeks."
    )
    baselines: bool = option(
        True, "End by comparing with the baselines and the paper's network, in the wide space."
    )
    workers: int | None = option(
        None, "Candidates at a time.", metavar="N", minimum=1, shown_default="what fits"
    )
    cluster: str | None = option(None, "A Dask scheduler to train on.", metavar="ADDRESS")
    track: Literal["mlflow"] | None = option(
        None, "Log the result there, with a nested run for each trial. MLflow's own settings say where."
    )


@dataclass(frozen=True, kw_only=True)
class TrainOptions(RunOptions):
    config: str = option(
        "paper",
        "What to train: a blueprint such as a run's best.json, or a whole model.",
        metavar="paper|FILE|MODEL",
    )
    epochs: int | None = option(
        None,
        "All of them run, and the best is kept.",
        metavar="N",
        minimum=1,
        shown_default="the blueprint's, or 50",
    )
    batch_size: int | None = option(None, "Replaces the blueprint's.", metavar="N", minimum=2)


@dataclass(frozen=True, kw_only=True)
class BaselineOptions(SplitOptions):
    run: FilePath | None = option(
        None,
        "A finished run. Its data, split and vectors are used, and its summary and report get the rows.",
        metavar="DIR",
        parsed_as=Path,
    )
    features: Literal["engineered", "paper"] = option(
        "engineered", "Overlap and vector features, or padded token ids."
    )
    time: Duration | None = option(
        None,
        "End within this time, by training on a sample.",
        metavar="2m|none",
        parsed_as=str,
        shown_default="none",
    )
    embeddings: FilePath = option(
        "auto",
        "Word vectors: auto, which downloads none, corpus, glove.6B, glove.840B, or a vector file.",
        metavar="NAME|PATH",
        parsed_as=str,
    )

    def __post_init__(self) -> None:
        if self.features not in ("engineered", "paper"):
            raise AnasError(f'--features must be engineered or paper, but is "{self.features}".')


@dataclass(frozen=True, kw_only=True)
class BenchmarkOptions(CandidateOptions, GradedPairOptions):
    config: FilePath = option(
        "paper",
        "What to time: a blueprint such as a run's best.json, or a whole model.",
        metavar="paper|FILE|MODEL",
        parsed_as=str,
    )
    time: Duration | None = option(
        "1m", "About how long each device trains. The rest is projected.", metavar="1m|none", parsed_as=str
    )
    epochs: int | None = option(
        None, "Those of a whole training.", metavar="N", minimum=1, shown_default="the blueprint's, or 50"
    )
    repeats: int = option(3, "Epochs to time, after one to warm up.", metavar="N", minimum=1)
    chart: FilePath | None = option(
        None, "Also draw the chart in a .png, .svg or .pdf file.", metavar="FILE", parsed_as=Path
    )

    def __post_init__(self) -> None:
        if self.epochs is not None:
            _check_count("epochs", self.epochs)
        _check_count("repeats", self.repeats)


def _check_count(name: str, number: object) -> None:
    if not isinstance(number, Integral) or int(number) < 1:
        raise AnasError(f"{name} takes a whole number from 1, but is {number!r}.")
