"""The end of a run: select the members, refit them, write the model and judge it."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.dataset.evaluator import TRAINING_SAMPLE
from anas.ensemble.choosing import Choice, choose, describe_choice
from anas.ensemble.distillation import Teaching
from anas.ensemble.earlier import EarlierRun
from anas.ensemble.frontier import Option, frontier_of, save_frontier
from anas.ensemble.held_out import save_held_out
from anas.ensemble.judging import Answers, Judge, answers_by_part, is_slow
from anas.ensemble.options import Assembler, ExportError, export
from anas.ensemble.pool import Finalist, PerformAll, answers_of
from anas.ensemble.refitting import refit
from anas.ensemble.rival import Rival
from anas.ensemble.selection import Ensemble
from anas.ensemble.student import StudentTrainer
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.evaluation.threshold import check_precision
from anas.families.registry import Families
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest
from anas.model.matcher import OpenScorer, open_scorers
from anas.model.voting import Voter
from anas.model.writing import save_spare_encoder, write_model
from anas.runs.folder import RunFolder
from anas.runs.trials import Trial
from anas.tools.files import replacing, write_json
from anas.tools.memory import return_freed_memory

log = logging.getLogger(__name__)


def seconds_for_each_member(dataset: Dataset) -> float:
    """The seconds to set aside for exporting one member and scoring the run's figures with it."""
    pairs = min(TRAINING_SAMPLE, len(dataset.split.train)) + len(dataset.split.validation)
    return 3 + (pairs + len(dataset.split.test)) / 14_000


@dataclass(frozen=True)
class Written:
    """A model as it was written to the run."""

    pool: list[Finalist]
    chosen: Option
    frontier: list[Option]
    learned: tuple[str, ...] = ("train",)
    """The parts of the data that its members have learned."""


@dataclass(frozen=True)
class Delivery:
    """Turns the leading trials of a search into the run's saved and judged model."""

    run: RunFolder
    dataset: Dataset
    encoded: Encoded
    families: Families
    goals: Goals
    perform_all: PerformAll
    scorer: OpenScorer | None = None
    """Opens the members in place of their own scorers."""
    rival: Rival | None = None
    refits: bool = False
    """Whether the members learn the validation pairs once they are chosen."""
    earlier: EarlierRun | None = None
    earlier_answers: Mapping[str, Answers] = field(default_factory=dict)
    """What the earlier model says of each part of the data."""
    kept: Sequence[Finalist] = ()
    """Members of the earlier model that compete as they are."""
    teaching: Teaching | None = None
    """The plan for distilling a student. Without it, there is no student."""

    def deliver(self, leaders: Sequence[Trial], most_members: int) -> dict[str, Any]:
        """Write the model, and return what the summary says of it. `leaders` share a rung, best first."""
        written = self.write(leaders, most_members)
        if self._learns_validation and "validation" not in written.learned:
            log.info("The model is chosen. It now learns the validation pairs too.")
            written = self._refitted(written, ("train", "validation"))
        untrained = self.rival.files if self.rival and not self.encoded.encoder else None
        judge = Judge(self.run, self.dataset, self.encoded, untrained)
        validation = self._validation_answers(written.chosen)
        manifest = written.chosen.manifest
        held_out = validation if "validation" in written.learned or is_slow(manifest) else None
        answers = answers_by_part(self._saved_model(), manifest, self.dataset, held_out)

        comparison = None
        if self.earlier:
            comparison = self.earlier.compare(self.earlier_answers, [validation, answers["test"]])
            if comparison["delivered"] == "earlier":
                model = self.earlier.copy_to(self.run)
                save_held_out(self.run.path, self.encoded, np.zeros(0), self.earlier.learned)
                figures = judge.figures(self.earlier_answers, pairs_seen=len(self.dataset.split.train))
                return model | figures | {"earlier": comparison}

        figures = judge.figures(answers, written.pool[0].pairs_seen)
        if self.dataset.is_final:
            log.info("The model is judged. It now learns the validation and test pairs too.")
            written = self._refitted(written, ("train", "validation", "test"))
        judge.write_card(figures, written.learned)
        return self._describe(written) | figures | {"earlier": comparison}

    def write(self, leaders: Sequence[Trial], most_members: int) -> Written:
        """Write the model without its figures. A finalist that cannot be exported leaves it to the others."""
        pool = self._pool(leaders if most_members > 1 else leaders[:1])
        try:
            # A kept member needs no export, so it takes no other's place.
            return self._write(pool, most_members + len(self.kept))
        except ExportError as error:
            failed = error.finalist.trial
            if failed is None:
                log.warning(f"Going on without the untrained encoder: {error}")
                return replace(self, rival=None).write(leaders, most_members)
            if len(leaders) == 1:
                raise
            log.warning(f"Going on without trial {failed.number}: {error}")
            others = [trial for trial in leaders if trial is not failed]
            return self.write(others, most_members)

    def _pool(self, leaders: Sequence[Trial]) -> list[Finalist]:
        corpus = self.encoded.corpus
        pool = [*map(self._finalist, leaders), *self.kept]
        if self.rival and (result := self.rival.challenge(corpus, answers_of(pool, corpus).logits)):
            pool.append(Finalist(self.rival.encoder, result.checkpoint or b"", np.asarray(result.logits)))
            return_freed_memory()
        return pool

    def _finalist(self, trial: Trial) -> Finalist:
        result = self.run.checkpoints.load(trial)
        if result is None:
            log.warning(
                f"The weights of trial {trial.number} are missing or damaged. It trains again from its seed."
            )
            [result] = self.perform_all([trial.job])
            if result.error:
                raise AnasError(f"the training of a finalist failed: {result.error}")
            self.run.checkpoints.save(trial, result)
        model = self.families.configure(trial.candidate)
        pairs_seen = trial.result.pairs_seen if trial.result else 0
        return Finalist(
            model, result.checkpoint or b"", np.asarray(result.logits), pairs_seen, trial, trial.job
        )

    @property
    def _learns_validation(self) -> bool:
        """Whether the model learns the validation pairs before it is tested.

        With --final it learns them afterwards, together with the test pairs.
        """
        return self.refits and not self.dataset.is_final

    def _write(self, judged: list[Finalist], most_members: int) -> Written:
        limit = self.goals.max_latency
        choice = choose(judged, self.encoded.corpus, most_members, offers_all=bool(limit))
        pool = judged
        learned: tuple[str, ...] = ("train",)
        # With a limit, the members are known only once they are exported and timed.
        if self._learns_validation and not limit:
            log.info("The members are chosen. They now learn the validation pairs too.")
            pool = self._refit(judged, choice.places)
            learned = ("train", "validation")

        with replacing(self.run.finalists) as folder:
            folder.mkdir()
            export(pool, choice.places, folder, self.perform_all)
            assembler = Assembler(folder, self.dataset, self.encoded, self.goals, self.scorer)
            student, taught = self._student(judged, choice, assembler)
            pool = [*pool, student] if student else pool
            options = assembler.options(pool, choice.ensembles, taught)
            chosen = options[-1]
            if limit and chosen.latency > limit:
                fitting = assembler.best_within(limit, pool, [each.ensemble for each in options])
                chosen = next(each for each in options if each.ensemble is fitting)
            frontier = frontier_of(options, chosen)
            save_frontier(folder, frontier)
            for outdated in (self.run.summary, self.run.report):
                outdated.unlink(missing_ok=True)
        self._warn_of_missed_goals(chosen)
        self._write_model(pool, chosen)
        save_held_out(
            self.run.path, self.encoded, chosen.shares, self.earlier.learned if self.earlier else None
        )
        write_json(self.run.best, chosen.manifest.members[0].blueprint)
        return Written(pool, chosen, frontier, learned)

    def _refit(self, pool: Sequence[Finalist], places: Sequence[int]) -> list[Finalist]:
        store = self.run.checkpoints
        return refit(
            pool, places, self.encoded.corpus, self.perform_all, store, has_earlier=bool(self.earlier)
        )

    def _write_model(self, pool: Sequence[Finalist], chosen: Option) -> None:
        gives_vectors = any(pool[place].model.gives_vectors for place in chosen.ensemble.weights)
        # Where nothing else does, the untrained encoder gives `model.encode` its vectors.
        needs_spare = not (gives_vectors or self.encoded.encoder)
        spare = self.rival.as_sentence_encoder() if self.rival and needs_spare else None

        def save_features(folder: Path) -> None:
            self.encoded.save(folder)
            if spare:
                save_spare_encoder(spare, folder)

        write_model(self.run.model, chosen.manifest, self.run.finalists, save_features)

    def _refitted(self, written: Written, learned: tuple[str, ...]) -> Written:
        """Write the model and its frontier again, after the chosen members have learned those parts."""
        pool = self._refit(written.pool, list(written.chosen.ensemble.weights))
        with replacing(self.run.finalists) as folder:
            shutil.copytree(self.run.finalists, folder)
            export(pool, written.chosen.ensemble.weights, folder, self.perform_all)
        self._write_model(pool, written.chosen)
        return replace(written, pool=pool, learned=learned)

    def _student(
        self, judged: list[Finalist], choice: Choice, assembler: Assembler
    ) -> tuple[Finalist | None, list[Ensemble]]:
        """Train the student, and return it with the ensembles that it is part of."""
        if self.teaching is None:
            return None, []
        trainer = StudentTrainer(self.teaching, judged, choice.places, assembler, self.perform_all)
        student = trainer.train(choice.ensembles[-1])
        return_freed_memory()
        return student, trainer.ensembles(student) if student else []

    def _saved_model(self) -> Voter:
        manifest = Manifest.load(self.run.model)
        feeder = Feeder(Featurizer.load(self.run.model), self.encoded.remembered)
        return Voter(manifest, feeder, open_scorers(self.run.model, manifest, self.scorer))

    def _validation_answers(self, chosen: Option) -> Answers:
        """The members' probabilities for the validation pairs, from when those were held out."""
        corpus = self.encoded.corpus
        shares = chosen.shares[len(corpus.judged) - len(corpus.validation) :]
        rows = np.flatnonzero(np.isfinite(shares))
        return Answers(self.encoded.written.take(len(corpus.train) + rows), shares[rows])

    def _describe(self, written: Written) -> dict[str, Any]:
        chosen = written.chosen
        members = [written.pool[place] for place in chosen.ensemble.weights]
        return {
            "best": chosen.manifest.members[0].blueprint,
            "description": members[0].model.describe(),
            "families": [each.model.name for each in members],
            "members": len(members),
            "training": self.dataset.evaluator.describe_training(*(each.pairs_seen for each in members)),
            "learned": list(written.learned),
            "threshold": chosen.manifest.threshold,
            "frontier": [each.figures() | {"delivered": each is chosen} for each in written.frontier],
            "selection": describe_choice(written.pool, self.encoded.corpus, chosen.ensemble),
        }

    def _warn_of_missed_goals(self, chosen: Option) -> None:
        if self.goals.min_precision:
            check_precision(chosen.targets, chosen.decisions, self.goals.min_precision)
        if self.goals.max_latency and chosen.latency > self.goals.max_latency:
            hint = (
                " Most of that is the sentence encoder: try --encoder none." if self.encoded.encoder else ""
            )
            log.warning(
                "No model meets --max-latency, so the fastest is delivered. "
                f"It takes {1000 * chosen.latency:.2f} ms.{hint}"
            )
