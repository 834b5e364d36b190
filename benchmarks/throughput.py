"""Training pairs a second of `--config paper` on Quora, against the same network in stock Keras layers.

ANAS_TEST_DATA=DIR python -m benchmarks.throughput

The two take turns in one process, on all cores, after a warm-up. Batch preparation counts for both.
"""

import time
from statistics import median

from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Training
from anas.training.loading import warm_up
from benchmarks.common import quora_corpus, save

ROUNDS = 3
LITERAL_STEPS, FAST_STEPS = 6, 60


def main():
    warm_up()
    from anas.training.folds import train
    from harness.literal import literal_network

    corpus, blueprint = quora_corpus(), Blueprint()
    model = literal_network(blueprint, corpus.table, corpus.texts.ids.shape[1])

    def literal(pairs):
        rows = corpus.train[:pairs]
        texts = [corpus.texts.ids[rows[:, side]] for side in (0, 1)]
        model.fit(texts, rows[:, 2], batch_size=blueprint.batch_size, verbose=0)

    def fast(pairs):
        budget = Budget(pairs=pairs, validation_pairs=100)
        train(Training(blueprint=blueprint, budget=budget, seed=0), corpus, beat=lambda: None)

    def speed(run, steps):
        started = time.perf_counter()
        run(steps * blueprint.batch_size)
        return round(steps * blueprint.batch_size / (time.perf_counter() - started))

    speed(literal, 2), speed(fast, 2)
    rounds = [
        {"literal": speed(literal, LITERAL_STEPS), "fast": speed(fast, FAST_STEPS)} for _ in range(ROUNDS)
    ]
    figures = {name: median(each[name] for each in rounds) for name in ("literal", "fast")}
    figures |= {"ratio": round(figures["fast"] / figures["literal"], 1), "rounds": rounds}
    save("throughput", figures)
    print(figures)


if __name__ == "__main__":
    main()
