"""What a search tries: a family's name and that family's settings, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_OF_WORDS_ALONE = frozenset(
    {"width", "both_orders", "shared_encoder", "offsets", "convolution", "alignments"}
    | {"pooling", "symmetric", "overlap", "token_dropout", "word_scale"}
)


@dataclass(frozen=True)
class Candidate:
    """`candidate["units"]` is one of its settings. Its JSON form is called a blueprint."""

    family: str
    settings: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> frozenset[tuple[str, Any]]:
        return frozenset(self.to_dict().items())

    def replace(self, **settings: Any) -> "Candidate":
        return Candidate(self.family, {**self.settings, **settings})

    def gentler(self, share: float) -> "Candidate":
        """For a training that starts from trained weights: with that share of its learning rate."""
        changes = {"learning_rate": share * self.settings.get("learning_rate", 0), "schedule": "linear"}
        return self.replace(**{name: value for name, value in changes.items() if name in self.settings})

    def to_dict(self) -> dict[str, Any]:
        return {"family": self.family, **self.settings}

    @classmethod
    def from_dict(cls, blueprint: Mapping[str, Any]) -> "Candidate":
        settings = dict(blueprint)
        if "family" in settings:
            return cls(settings.pop("family"), settings)
        # Format 1 named no family: it had word networks, which were feature networks at a width of 0.
        if settings.get("width") != 0:
            return cls("words", {"word_scale": 1.0} | settings)
        return cls("features", {name: settings[name] for name in settings if name not in _OF_WORDS_ALONE})
