"""Scoring the delivered model on the test pairs, once, and telling whether it was worth training."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anas.data import catalogue
from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.dataset.evaluator import whole_queries
from anas.ensemble.untrained import untrained_shares
from anas.families.transformers.untrained import UntrainedEncoder, logits
from anas.features.feeder import Feeder
from anas.model.card import write_card
from anas.model.manifest import Manifest
from anas.model.voting import Voter
from anas.runs.folder import RunFolder
from anas.tasks import Task
from anas.tools.files import write_json
from anas.version import __version__

log = logging.getLogger(__name__)

SLOW_SAMPLE = 100
"""The number of pairs on which a transformer's training and validation figures are each measured."""
UNTRAINED_SAMPLE = 3000
RIVAL_SAMPLE = 300
"""The number of test pairs for the untrained encoder, where it has to read them for this comparison alone."""
FEW_TRAINING_PAIRS = 1000
FEW_TEST_PAIRS = 100
NEARLY_PERFECT = 0.99
MOST_OF_AN_EPOCH = 0.75
UNTRAINED = {"words": "shared words", "encoder": "the untrained encoder"}


class Answers(NamedTuple):
    """Pairs, and a model's output from 0 to 1 for each."""

    pairs: Pairs
    shares: NDArray[np.float64]

    @classmethod
    def of(cls, model: Voter, pairs: Pairs) -> "Answers":
        return cls(pairs, model.predict_proba(pairs.texts())[:, 1])


def is_slow(manifest: Manifest) -> bool:
    """Whether the model has a transformer, which has time for only a sample of the pairs that it has seen."""
    return any(member.scorer == UntrainedEncoder.scorer for member in manifest.members)


def answers_by_part(
    model: Voter, manifest: Manifest, dataset: Dataset, validation: Answers | None
) -> dict[str, Answers]:
    """Have a model answer the training sample, the validation pairs and the test pairs.

    `validation` holds its answers for that part, where they are known already.
    """
    parts = dataset.evaluator.parts(SLOW_SAMPLE if is_slow(manifest) else None)
    known = {"validation": validation} if validation else {}
    return {name: known.get(name) or Answers.of(model, pairs) for name, pairs in parts.items()}


@dataclass(frozen=True)
class Judge:
    """Measures the run's saved model, and writes its card."""

    run: RunFolder
    dataset: Dataset
    encoded: Encoded
    rival: Mapping[str, bytes] | None
    """The files of the untrained encoder, which stands in for a frozen encoder."""

    def figures(self, answers: Mapping[str, Answers], pairs_seen: int) -> dict[str, Any]:
        """Make the summary's figures from the model's answers for each part.

        `pairs_seen` is the number of pairs that the leading candidate trained on.
        """
        dataset = self.dataset
        threshold = Manifest.load(self.run.model).threshold
        test = answers["test"]
        write_json(self.run.answers, dataset.task.digest(*test, threshold))

        parts = {name: each.pairs for name, each in answers.items()}
        shares = {name: each.shares for name, each in answers.items()}
        figures = dataset.evaluator.figures(parts, shares, threshold)
        feeder = Feeder(self.encoded.featurizer, self.encoded.remembered)
        untrained = _untrained(*test, feeder, dataset.task, self.rival)
        if warning := _warning(figures, untrained, dataset, pairs_seen):
            log.warning(warning)
        return {"task": dataset.task.to_dict(), **figures, "untrained": untrained, "warning": warning}

    def write_card(self, figures: dict[str, Any], learned: Sequence[str]) -> None:
        """Write the model card. `learned` names the parts of the data that the model has learned."""
        facts = _facts(self.dataset, self.encoded, learned)
        write_card(self.run.model, Manifest.load(self.run.model), facts | figures)


def _facts(dataset: Dataset, encoded: Encoded, learned: Sequence[str]) -> dict[str, Any]:
    settings = dataset.settings
    encoder = dataset.settings.encoder
    if encoder == "auto":
        encoder = catalogue.ENGLISH if dataset.outline.english else catalogue.MULTILINGUAL
    labels = settings.origin or _meaning(dataset)
    if "test" in learned:
        labels += " The figures are from before it learned the validation and test pairs."
    return {
        "version": __version__,
        "data": {
            "name": Path(settings.data).name if isinstance(settings.data, str) else settings.name,
            "pairs": len(dataset.pairs),
            "train": sum(len(getattr(dataset.split, part)) for part in learned),
            "digest": dataset.digest,
        },
        "labels": labels,
        "encoder": (Path(encoder).name if Path(encoder).exists() else encoder) if encoded.encoder else None,
    }


def _meaning(dataset: Dataset) -> str:
    reading = dataset.settings.reading
    if reading.grades:
        return f"The labels were the grades {', '.join(reading.grade_words)}, which count from 0."
    if scale := dataset.task.scale:
        return "The labels were scores from {:g} to {:g}.".format(*scale)
    if reading.positive_at is not None:
        return f"A label of {reading.positive_at:g} or more meant duplicate."
    if reading.positive is not None:
        return f'The label "{reading.positive}" meant duplicate.'
    return "The labels said duplicate or not."


def _untrained(
    test: Pairs, shares: NDArray[np.float64], feeder: Feeder, task: Task, rival: Mapping[str, bytes] | None
) -> dict[str, dict[str, float]]:
    """Score the baselines that need no labels, each with the model's `gain` over it on the same pairs."""
    rows = whole_queries(test, UNTRAINED_SAMPLE)
    prepared = feeder.prepare(test.take(rows).texts())
    answers = {name: (rows, each) for name, each in untrained_shares(prepared.texts, prepared.pairs).items()}
    if rival and "encoder" not in answers:
        rows = whole_queries(test, RIVAL_SAMPLE)
        pairs = feeder.featurizer.reader.pairs(test.take(rows).texts())
        answers["encoder"] = (rows, expit(logits(rival, pairs)))
    baselines = {}
    key = task.ranking[0]
    for name, (rows, own) in answers.items():
        theirs, ours = (task.figures(test.take(rows), each, 0.5) for each in (own, shares[rows]))
        if theirs[key] is not None:
            baselines[name] = {each: theirs[each] for each in task.ranking}
            baselines[name]["gain"] = (ours[key] or 0) - theirs[key]
    return baselines


def _warning(
    figures: dict[str, Any], untrained: dict[str, dict[str, float]], dataset: Dataset, pairs_seen: int
) -> str | None:
    """A warning with its likely cause, if the model is not clearly better than a baseline."""
    task = dataset.task
    test = figures["test"]
    key = dataset.task.ranking[0]
    best = min(untrained, key=lambda name: untrained[name]["gain"], default=None)
    if not task.beats_a_constant(test):
        rival = "always giving the same answer"
    elif best and test[key] is not None and test[key] - test[f"{key}_interval"][0] >= untrained[best]["gain"]:
        ours, theirs = (task.brief.format(**each) for each in (test, untrained[best]))
        rival = f"{UNTRAINED[best]} ({ours} against {theirs})"
    else:
        return None
    if best and untrained[best][key] >= NEARLY_PERFECT:
        advice = "These pairs are so easy that no training can gain much."
    elif len(dataset.split.train) < FEW_TRAINING_PAIRS or test.get("queries", test["pairs"]) < FEW_TEST_PAIRS:
        advice = "The likely cause is too few labels, to learn from or to show a gain. Label more pairs."
    elif pairs_seen < MOST_OF_AN_EPOCH * len(dataset.split.train):
        advice = "Its training ended before it had seen all pairs. Give it more --time."
    elif task.beats_a_constant(figures["train"]):
        advice = (
            "It did learn its training pairs, so the labels may be noisy. Read the mistakes in the report."
        )
    else:
        advice = "It did not learn even its training pairs. Give it more --time, and check the label column."
    return f"On the test pairs, the model is not clearly better than {rival}. {advice}"
