"""What a student learns: the ensemble's probabilities for look-alikes among the user's own texts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.base import Family
from anas.features.texts import key_of
from anas.model.voting import Voter
from anas.runs.jobs import Budget, Distillation, Training
from anas.tools.clock import Stopwatch
from anas.training.folds import held_out_rows

STUDENT_LATENCY = 0.003
"""The most seconds that a student may take for one pair."""
LABELLING_SHARE = 0.2
EXPORT_SHARE = 0.05
NEIGHBOURS = 2
RETRIEVED_A_LABEL = 0.5
"""The most retrieved pairs for each labelled one. Most are easy, and a student has time for few pairs."""
TEXTS_A_SECOND = 600
"""The number of texts among which look-alikes are sought, for each second that a student gets."""
MOST_TEXTS = 50_000
FIRST_BATCH = 64
FURTHER_EPOCHS = 2
"""The epochs of a student that starts from trained weights."""

LookAlikes = Callable[[Sequence[str], int], NDArray[np.int32]]
"""From texts and a count to the positions of each one's nearest others, with -1 where it has fewer."""
Rows = NDArray[np.int32]


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """What a search has set aside for its student."""

    pretrained: Family | None
    """A small transformer. Without one, the student is of the best cheap finalist's kind."""
    seconds: float
    spare_seconds: Callable[[], float] = lambda: 0.0
    """Gives the seconds that the search has left. The student gets those, if they exceed `seconds`."""
    held_out: int
    """How many pairs judge the student, where the other finalists were cross-validated."""
    look_alikes: LookAlikes

    def job(
        self,
        student: Family,
        start: bytes | None,
        teacher: Voter,
        corpus: Corpus,
        *,
        held_out: int,
        seed: int,
    ) -> Distillation:
        """Have the teacher label pairs, and make the job in which the student learns them.

        The retrieved pairs come first. If time remains, the teacher's answers replace the training labels.
        """
        clock = Stopwatch()
        allowed = max(self.seconds, self.spare_seconds())
        random = np.random.default_rng(seed)
        judged_rows, lent = held_out_rows(corpus, held_out)
        labelled = random.permutation(np.delete(corpus.train, lent, axis=0))
        # The teacher may have learned the held-out pairs, and must not pass their labels on.
        texts = np.setdiff1d(labelled[:, :2], corpus.judged[judged_rows, :2])
        most_texts = int(min(MOST_TEXTS, TEXTS_A_SECOND * allowed))
        retrieved = self._retrieved(random.permutation(texts)[:most_texts], corpus)
        retrieved = retrieved[: int(RETRIEVED_A_LABEL * len(labelled))]

        asked = np.concatenate([retrieved, labelled[:, :2]])
        answers = _answers(teacher, asked, corpus, lambda: clock() < LABELLING_SHARE * allowed)
        unanswered = labelled[max(0, len(answers) - len(retrieved)) :]
        pairs = np.concatenate([asked[: len(answers)], unanswered[:, :2]])
        targets = np.concatenate([answers, corpus.targets(unanswered)])

        epochs = FURTHER_EPOCHS if start else student.recipe.epochs or FURTHER_EPOCHS
        seconds = max(1.0, (1 - EXPORT_SHARE) * allowed - clock())
        budget = Budget(
            pairs=epochs * len(pairs),
            seconds=seconds if math.isfinite(seconds) else None,
            held_out=len(judged_rows),
        )
        training = Training(candidate=student.candidate, budget=budget, seed=seed)
        return Distillation(
            training=training, start=start, pairs=pairs, targets=targets, judged_rows=judged_rows
        )

    def _retrieved(self, texts: Rows, corpus: Corpus) -> Rows:
        """Unlabelled pairs of these texts: each with its nearest, and then each with its second nearest."""
        if len(texts) < 2:
            return corpus.train[:0, :2]
        nearest = self.look_alikes([corpus.strings[text] for text in texts.tolist()], NEIGHBOURS)
        ranks, rows = np.nonzero(nearest.T >= 0)
        pairs = np.column_stack([texts[rows], texts[nearest[rows, ranks]]])
        keys, firsts = np.unique(key_of(pairs), return_index=True)
        is_new = ~np.isin(keys, key_of(corpus.train))
        return pairs[np.sort(firsts[is_new])]


def _answers(
    teacher: Voter, pairs: Rows, corpus: Corpus, has_time: Callable[[], bool]
) -> NDArray[np.float32]:
    """The teacher's probabilities for as many of the first pairs as there is time for."""
    answers: list[float] = []
    while len(answers) < len(pairs) and has_time():
        # Batches grow, so that a quick teacher gets large ones and a slow one overruns little.
        size = max(FIRST_BATCH, len(answers) // 8)
        batch = pairs[len(answers) :][:size].tolist()
        texts = [(corpus.strings[left], corpus.strings[right]) for left, right in batch]
        answers += teacher.predict_proba(texts)[:, 1].tolist()
    return np.array(answers, np.float32)
