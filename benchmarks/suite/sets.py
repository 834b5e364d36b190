"""The suite's data sets, and the figure by which each is judged."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import data_file

RESAMPLES = 1000


@dataclass(frozen=True)
class DataSet:
    name: str
    figure: str
    """accuracy or F1 for labels, Spearman for scores, or top-1 for groups."""
    english: bool = True

    def path(self, part):
        return data_file(f"suite/{self.name}/{part}.csv")

    def read(self, part):
        """Pairs with their labels or scores, or texts with their groups."""
        with Path(self.path(part)).open(encoding="utf-8", newline="") as file:
            _, *rows = csv.reader(file)
        if self.figure == "top-1":
            return [text for text, _ in rows], np.array([group for _, group in rows])
        return [(left, right) for left, right, _ in rows], np.array([float(row[2]) for row in rows])

    def judge(self, truth, answers):
        if self.figure == "Spearman":
            return float(spearmanr(truth, answers).statistic)
        if self.figure == "F1":
            return float(2 * np.sum(truth * answers) / max(truth.sum() + answers.sum(), 1))
        return float(np.mean(truth == answers))

    def interval(self, truth, answers):
        """Of 95%, by the bootstrap over the test rows."""
        draws = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
        return np.quantile(
            [self.judge(truth[rows], answers[rows]) for rows in draws], [0.025, 0.975]
        ).tolist()


SETS = {
    each.name: each
    for each in [
        DataSet("mrpc", "accuracy"),
        DataSet("paws", "accuracy"),
        DataSet("medical", "accuracy"),
        DataSet("korean", "accuracy", english=False),
        DataSet("abt-buy", "F1"),
        DataSet("stsb", "Spearman"),
        DataSet("stsb-zh", "Spearman", english=False),
        DataSet("banking", "top-1"),
    ]
}
