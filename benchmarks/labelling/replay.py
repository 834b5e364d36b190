"""The questions of `anas label`, answered from the truth. Each set gets a matcher that never saw it."""

import tempfile
from dataclasses import replace
from pathlib import Path

from anas.labelling.knowledge import knowledge_of
from anas.labelling.label_file import LabelFile, locate
from anas.labelling.session import Session
from anas.matching.pipeline import Knowledge
from benchmarks.labelling import sets
from benchmarks.matcher.held_out import without
from benchmarks.matcher.pools import SETS

SEEDS = range(5)
FEW = 50
MANY = 200


def replay():
    return _for_each_set(_replay)


def next_month():
    return _for_each_set(_next_month)


def _for_each_set(measure):
    found = {}
    for name in SETS:
        with without(name), tempfile.TemporaryDirectory() as folder:
            runs = list(measure(name, folder))
        found[name] = {key: [round(float(run[key]), 2) for run in runs] for key in runs[0]}
    return found


def _replay(name, folder):
    truth = sets.whole(name, folder)
    untaught = truth.scored.decide(Knowledge())
    for seed in SEEDS:
        session = _session(truth, folder, seed)
        run = {"none": truth.figures(untaught)["f1"]}

        _answer(session, truth, FEW)
        knowledge = knowledge_of(session.labels, truth.rows)
        run["few"] = truth.figures(truth.scored.decide(knowledge))["f1"]
        run["few_untaught"] = truth.figures(replace(untaught, constraints=knowledge.constraints))["f1"]

        _answer(session, truth, MANY - FEW)
        figures = truth.figures(truth.scored.decide(knowledge_of(session.labels, truth.rows)))
        run["many"] = figures["f1"]
        for figure, interval in session.progress.estimate._asdict().items():
            run[f"{figure}_error"] = 100 * interval.middle - figures[figure]
            run[f"{figure}_covered"] = interval.low <= figures[figure] / 100 <= interval.high
        yield run


def _next_month(name, folder):
    earlier, later = sets.halves(name, folder)
    untaught = later.figures(later.scored.decide(Knowledge()))["f1"]
    for seed in SEEDS:
        session = _session(earlier, folder, seed)
        _answer(session, earlier, FEW)
        knowledge = knowledge_of(locate(session.file.read(), later.rows), later.rows)
        yield {"none": untaught, "few": later.figures(later.scored.decide(knowledge))["f1"]}


def _session(truth, folder, seed):
    return Session(truth.rows, truth.scored, LabelFile(Path(folder, f"labels-{seed}.csv")), seed)


def _answer(session, truth, count):
    for _ in range(count):
        pair = session.next_pair()
        session.answer(pair, int(truth.is_same(pair)))
