"""Rebuild the general matcher, and the ones without some sets by which those sets are judged.

ANAS_TEST_DATA=DIR python -m benchmarks.matcher [shipped] [held_out]

The drawn collections and their vectors wait in runs/matcher, so that a stopped run goes on. Delete the folder
`drawn` there after a change to a comparator or to the candidates.
"""

import json
import pickle
import sys
from functools import partial
from random import Random

from threadpoolctl import threadpool_limits

from anas.matching.scorers import general
from benchmarks.matcher import dense, drawing
from benchmarks.matcher.edits import crowded_pools, edited_pools, message_pool
from benchmarks.matcher.fitting import fit_networks
from benchmarks.matcher.held_out import FOLDER, FOLDS, file_without
from benchmarks.matcher.made_up import made_up_pools
from benchmarks.matcher.pools import public_pools


def drawn_collections():
    (FOLDER / "drawn").mkdir(parents=True, exist_ok=True)
    vectors = FOLDER / "vectors.pickle"
    if vectors.exists():
        drawing.VECTORS.update(pickle.loads(vectors.read_bytes()))
    drawn = []
    pools = [*public_pools(), *made_up_pools(), *edited_pools(), *crowded_pools(), message_pool()]
    for number, draw in enumerate([*(partial(drawing.draw, pool) for pool in pools), *dense.DRAWS]):
        file = FOLDER / "drawn" / f"{number}.pickle"
        if not file.exists():
            file.write_bytes(pickle.dumps(list(draw(Random(number)))))
            vectors.write_bytes(pickle.dumps(drawing.VECTORS))
            print(f"Drew part {number + 1}.", flush=True)
        drawn += pickle.loads(file.read_bytes())
    return drawn


def write(drawn, file):
    # More threads are no faster on matrices of this size.
    with threadpool_limits(1):
        networks = {name: network.to_dict() for name, network in fit_networks(drawn).items()}
    file.write_text(json.dumps(networks, separators=(",", ":")) + "\n")
    print(f"Wrote {file}.", flush=True)


def main(parts):
    drawn = drawn_collections()
    if "shipped" in parts:
        write(drawn, general.FILE)
    if "held_out" in parts:
        for sources in FOLDS:
            write([each for each in drawn if each.source not in sources], file_without(sources[0]))


if __name__ == "__main__":
    main(sys.argv[1:] or ["shipped"])
