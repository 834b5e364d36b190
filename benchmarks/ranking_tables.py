"""Tables I and II of Sun et al., measured with `PairwiseRanker` and set beside the published figures.

    anas fetch pri
    python -m benchmarks.ranking_tables

The data is read from `$ANAS_TEST_DATA/pri` if that variable is set. A stopped run carries on where it was.
"""

import argparse
import json
import os
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from anas import PairwiseRanker
from anas.data.cache import cache_folder
from anas.data.downloads import cached
from anas.ranking import LEARNERS
from anas.tools.files import write_json
from benchmarks.common import save

PROTOCOLS = ("regression", "pairwise", "g1", "g2")
# Per cent of test pairs in the right order, for each of PROTOCOLS.
PUBLISHED = {
    "cifar10": {
        "svm": (47.91, 65.59, 48.02, 63.28),
        "gbdt": (55.48, 60.65, 43.33, 58.38),
        "tree": (40.79, 54.77, 43.67, 49.21),
        "forest": (50.11, 63.25, 41.36, 62.40),
    },
    "cifar100": {
        "svm": (39.68, 64.81, 53.73, 64.49),
        "gbdt": (51.94, 58.16, 51.66, 55.61),
        "tree": (49.69, 54.96, 50.21, 53.33),
        "forest": (52.46, 55.39, 47.77, 55.19),
    },
}


def data_folder() -> Path:
    folder = Path(root) / "pri" if (root := os.environ.get("ANAS_TEST_DATA")) else cached("pri")
    if folder is None or not folder.is_dir():
        sys.exit("The authors' data is missing. Run `anas fetch pri`, or set ANAS_TEST_DATA.")
    return folder


def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    table = np.loadtxt(path, delimiter=",")
    return table[:, :-1], table[:, -1]


def measure(ranker: PairwiseRanker, dataset: str) -> dict[str, float]:
    started = time.process_time()
    ranker.fit(*read(data_folder() / f"{dataset}_train.txt"))
    accuracy = ranker.score(*read(data_folder() / f"{dataset}_test.txt"))
    return {"percent": 100 * accuracy, "seconds": time.process_time() - started}


def measure_all(seeds: int, draws: int) -> tuple[np.ndarray, float]:
    """Per cent by data set, learner, protocol and seed, and the CPU seconds that they took."""
    progress = cache_folder() / f"ranking-tables-{draws}-draws.json"
    progress.parent.mkdir(parents=True, exist_ok=True)
    done = json.loads(progress.read_text()) if progress.exists() else {}
    cells = []
    for seed, dataset, learner, protocol in product(range(seeds), PUBLISHED, LEARNERS, PROTOCOLS):
        key = f"seed {seed} {dataset} {learner} {protocol}"
        if key not in done:
            ranker = PairwiseRanker(learner, protocol=protocol, tuning_draws=draws, random_state=seed)
            done[key] = measure(ranker, dataset)
            write_json(progress, done)
            print(f"{key}: {done[key]['percent']:.2f}", file=sys.stderr)
        cells.append(done[key])
    progress.unlink()
    percent = np.reshape([cell["percent"] for cell in cells], (seeds, -1, len(LEARNERS), len(PROTOCOLS)))
    return np.moveaxis(percent, 0, -1), sum(cell["seconds"] for cell in cells)


def table_row(percent: np.ndarray, published: np.ndarray) -> dict[str, dict]:
    return {
        protocol: {
            "mean": round(by_seed.mean(), 2),
            "sd": round(by_seed.std(ddof=1), 2),
            "by_seed": by_seed.round(2).tolist(),
            "published": round(figure, 2),
        }
        for protocol, by_seed, figure in zip(PROTOCOLS, percent, published, strict=True)
    }


def table(dataset: str, percent: np.ndarray) -> dict[str, dict]:
    published = np.array([PUBLISHED[dataset][learner] for learner in LEARNERS])
    rows = {learner: table_row(percent[row], published[row]) for row, learner in enumerate(LEARNERS)}
    return rows | {"mean": table_row(percent.mean(axis=0), published.mean(axis=0))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--draws", type=int, default=4, help="random settings tried beside the defaults")
    options = parser.parse_args()
    if options.seeds < 2 or options.draws < 0:
        parser.error("a spread needs --seeds 2 or more, and --draws cannot be negative")
    with threadpool_limits(1):
        percent, seconds = measure_all(options.seeds, options.draws)
    tables = {dataset: table(dataset, part) for dataset, part in zip(PUBLISHED, percent, strict=True)}
    save(
        "ranking_tables",
        {
            "unit": "per cent of test pairs in the right order",
            "seeds": options.seeds,
            "tuning_draws": options.draws,
            "max_pairs": PairwiseRanker().max_pairs,
            "cpu_seconds": round(seconds),
            "tables": tables,
        },
        range(options.seeds),
    )
    for dataset, rows in tables.items():
        print(f"\n{dataset:9}" + "".join(f"{protocol + ' (published)':>25}" for protocol in PROTOCOLS))
        for learner, row in rows.items():
            cells = ("{mean:.2f} ± {sd:.2f} ({published:.2f})".format(**cell) for cell in row.values())
            print(f"{learner:9}" + "".join(f"{cell:>25}" for cell in cells))


if __name__ == "__main__":
    main()
