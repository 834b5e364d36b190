"""Training pairs a second of `--config paper` on Quora, against the same network in stock Keras layers.

ANAS_TEST_DATA=DIR python -m benchmarks.throughput

The two take turns in one process, on all cores, after a warm-up. Batch preparation counts for both.
"""

import time
from statistics import median

from anas.families.networks.families import WordNetwork
from anas.runs.jobs import Budget, Training
from anas.training.loading import warm_up
from anas.training.trainer import Monitor
from benchmarks.common import quora_corpus, save

ROUNDS = 3
LITERAL_STEPS, FAST_STEPS = 6, 60


def main():
    warm_up()
    from harness.literal import literal_network

    corpus, settings = quora_corpus(), WordNetwork()
    model = literal_network(settings, corpus.table, corpus.texts.ids.shape[1])

    def literal(pairs):
        rows = corpus.train[:pairs]
        texts = [corpus.texts.ids[rows[:, side]] for side in (0, 1)]
        model.fit(texts, rows[:, 2], batch_size=settings.batch_size, verbose=0)

    def fast(pairs):
        budget = Budget(pairs=pairs, validation_pairs=100)
        settings.train(Training(candidate=settings.candidate, budget=budget, seed=0), corpus, Monitor())

    def speed(run, steps):
        started = time.perf_counter()
        run(steps * settings.batch_size)
        return round(steps * settings.batch_size / (time.perf_counter() - started))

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
