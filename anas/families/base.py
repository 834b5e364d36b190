"""The contract that every kind of model meets. Importing a family loads no training library."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from anas.dataset.corpus import Corpus, DataProfile
from anas.errors import AnasError
from anas.families.settings import check, searched_values
from anas.features.feeder import Prepared
from anas.model.manifest import Member
from anas.runs.candidate import Candidate
from anas.runs.jobs import Result, Training
from anas.training.recipe import Recipe
from anas.training.trainer import SCORING_COST, Monitor

USUAL_COST = 3e-4


class Box(NamedTuple):
    """One step in the report's picture of a model."""

    title: str
    detail: str = ""


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Settings:
    """Makes each subclass a frozen dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Family(_Settings):
    """A kind of model. The class says what can be searched, and an instance is one candidate.

    A subclass has a `name`, declares its settings with `anas.setting`, and gives a Keras model in `build`.
    All else has a default. Settings with the names `learning_rate`, `batch_size`, `epochs`, `schedule`,
    `optimizer`, `weight_decay` and `averaging` steer its training.

    Example:
        >>> class Linear(anas.Family):
        ...     name = "linear"
        ...     learning_rate: float = anas.setting(0.01, {"low": 0.001, "high": 0.1, "log": True})
        ...
        ...     def build(self, inputs):
        ...         import keras
        ...
        ...         return keras.Model(inputs["overlap"], keras.layers.Dense(1)(inputs["overlap"]))
        >>> Linear(learning_rate=0.02).describe()
        'linear, learning rate 0.02'
    """

    name: ClassVar[str]
    grid: ClassVar[str | None] = None
    """The setting, if any, whose every value `grid-random` covers evenly."""
    scorer: ClassVar[str] = "graph"
    """Which of a model folder's scorers runs its export."""
    pretrained: ClassVar[bool] = False
    """Whether it fine-tunes a pretrained model, and so is too costly for more than a few candidates."""
    continues: ClassVar[bool] = False
    """Whether its `train` can go on from a checkpoint. Otherwise a refit trains it afresh."""
    gives_vectors: ClassVar[bool] = False
    """Whether its export gives each text a vector, by which a collection can be searched."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            check(declared, getattr(self, declared.name))

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        """Whether a search on this data should try it unasked."""
        return True

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        """Known-good candidates, which every strategy tries first."""
        return [cls()]

    @classmethod
    def fixed_by(cls, data: DataProfile) -> dict[str, Any]:
        """The settings in which this data leaves no choice."""
        return {}

    @classmethod
    def usual_on(cls, data: DataProfile) -> dict[str, Any]:
        """What replaces some settings' entries in its space on this data, unless a space file has others."""
        return {}

    @classmethod
    def precedence(cls, data: DataProfile) -> int:
        """Of the pretrained families, the one with the highest gets the time first."""
        return 0

    @property
    def downloads(self) -> Sequence[str]:
        """The pretrained models that it starts from."""
        return ()

    def cost(self, data: DataProfile) -> float:
        """Rough seconds of one core for one training pair. In a short trial, cost limits the pairs."""
        return USUAL_COST

    def scoring_cost(self, data: DataProfile) -> float:
        """The same for scoring one pair."""
        return SCORING_COST * self.cost(data)

    def as_student(self, data: DataProfile) -> Self | None:
        """For a pretrained family: a form of it that answers a pair in about 2 ms, if there is one."""
        return None

    def build(self, inputs: Mapping[str, Any]) -> Any:
        """A Keras model from some of `inputs`, which are `keras.Input`s by name, to one logit for a pair."""
        raise AnasError(f"the family {self.name} has no build method.")

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        """Train from the job's seed, or on from the checkpoint `start`, and score the validation pairs."""
        from anas.training import general

        return general.train(self.build, self.recipe, job, corpus, monitor, start)

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        """A member's files, by suffix. JAX writes no `.onnx`."""
        from anas.training import general

        return general.export(self.build, checkpoint, corpus)

    @classmethod
    def missing_graph(cls, member: Path, prepared: Prepared) -> bytes:
        """The `.onnx` file that JAX could not write. `member` is the path of the others, without a suffix."""
        from anas.training import general

        return general.missing_graph(member, prepared)

    @property
    def recipe(self) -> Recipe:
        return Recipe.of(vars(self))

    @property
    def is_symmetric(self) -> bool:
        """Whether the order of a pair's texts is all the same to it."""
        return True

    @property
    def reads_encoder(self) -> bool:
        """Whether it has a use for the frozen sentence encoder."""
        return True

    @property
    def canonical(self) -> Hashable:
        """Equal for candidates that differ only in settings which have no effect."""
        return self.candidate

    def describe(self) -> str:
        return describe_settings(self.candidate)

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        """Rows of boxes between the texts and the answer. A row of two treats each text by itself."""
        return [[Box(self.describe())]]

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.name, dict(vars(self)))

    def as_member(self, name: str, weight: float) -> Member:
        blueprint = self.candidate.to_dict()
        return Member(
            name=name,
            weight=weight,
            blueprint=blueprint,
            symmetric=self.is_symmetric,
            scorer=self.scorer,
            reads_encoder=self.reads_encoder,
        )

    @classmethod
    def space(cls) -> dict[str, Any]:
        """What is searched for each setting, in the form of a space file."""
        return {declared.name: searched_values(declared) for declared in fields(cls)}

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        known = [declared.name for declared in fields(cls)]
        if unknown := [name for name in settings if name not in known]:
            raise AnasError(
                f'the family {cls.name} has no field "{unknown[0]}". Its fields are {", ".join(known)}.'
            )
        return cls(**settings)


def describe_settings(candidate: Candidate) -> str:
    """For a family that has no words of its own, or is not at hand."""
    values = {
        name: f"{each:.2g}" if type(each) is float else each for name, each in candidate.settings.items()
    }
    return ", ".join(
        [candidate.family, *(f"{name.replace('_', ' ')} {each}" for name, each in values.items())]
    )
