"""A fast model that learns from the chosen ensemble, and joins the finalists."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anas.ensemble.choosing import quick_finalists
from anas.ensemble.distillation import Teaching
from anas.ensemble.options import Assembler, ExportError, export
from anas.ensemble.pool import Finalist, PerformAll, answers_of
from anas.ensemble.selection import Ensemble
from anas.families.base import Family
from anas.tools.memory import return_freed_memory

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudentTrainer:
    """Distils an ensemble into a student.

    `pool` holds the finalists as they were judged. Those at the places `exported` have files.
    """

    teaching: Teaching
    pool: Sequence[Finalist]
    exported: Sequence[int]
    assembler: Assembler
    perform_all: PerformAll

    def train(self, teacher: Ensemble) -> Finalist | None:
        """Train and export the student, whose place comes after the pool's. None if there can be none."""
        corpus = self.assembler.encoded.corpus
        model, start = self._starting_point(teacher)
        if model is None:
            return None
        log.info(f"Distilling the ensemble into a fast student: {model.describe()}.")
        common = int(answers_of(self.pool, corpus).common.sum())
        job = self.teaching.job(
            model,
            start,
            self.assembler.voter(self.pool, teacher),
            corpus,
            held_out=self.teaching.held_out if len(corpus.folds) else common,
            seed=self.assembler.dataset.settings.seed,
        )
        return_freed_memory()
        [result] = self.perform_all([job])
        if result.error:
            log.warning(f"Going on without a student: its training failed with {result.error}.")
            return None
        student = Finalist(
            model,
            result.checkpoint or b"",
            np.asarray(result.logits),
            result.pairs_seen,
            job=job.training,
            is_student=True,
        )
        try:
            export([*self.pool, student], [len(self.pool)], self.assembler.folder, self.perform_all)
        except ExportError as error:
            log.warning(f"Going on without a student: {error}")
            return None
        return student

    def ensembles(self, student: Finalist) -> list[Ensemble]:
        """The student alone and, if it is a transformer, beside the best cheap finalist."""
        finalists = answers_of([*self.pool, student], self.assembler.encoded.corpus)
        place = len(self.pool)
        partners = self._quick()[:1] if student.model.pretrained else []
        member_lists = [[place], *([place, partner] for partner in partners)]
        return [finalists.ensemble(members) for members in member_lists]

    def _quick(self) -> list[int]:
        quick = quick_finalists(self.pool, self.assembler.encoded.corpus)
        return [place for place in quick if place in self.exported]

    def _starting_point(self, teacher: Ensemble) -> tuple[Family | None, bytes | None]:
        """The student's settings, and the weights that it goes on from, if any."""
        if self.teaching.pretrained and any(self.pool[place].model.pretrained for place in teacher.weights):
            return self.teaching.pretrained, None
        corpus = self.assembler.encoded.corpus
        quick = self._quick()
        if limit := self.assembler.goals.max_latency:
            singles = [answers_of(self.pool, corpus).ensemble([place]) for place in quick]
            quick = list(self.assembler.best_within(limit, self.pool, singles).weights) if singles else []
        if not quick or list(teacher.weights) == quick[:1]:
            return None, None
        finalist = self.pool[quick[0]]
        # A cross-validated finalist has learned some of the pairs that are to judge the student.
        goes_on = finalist.model.continues and not len(corpus.folds)
        return finalist.model, finalist.checkpoint if goes_on else None
