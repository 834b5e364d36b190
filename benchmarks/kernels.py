"""Each Numba kernel beside its `keras.ops` form, and the fast learner beside the general one.

ANAS_TEST_DATA=DIR python -m benchmarks.kernels

A kernel is timed forwards and backwards on the arrays that it gets in a real Quora batch, on one thread as in
a worker. The two forms take turns.
"""

import os
import time
from functools import partial
from inspect import getmembers, isfunction
from statistics import median
from types import SimpleNamespace

from anas.families.networks.words import WordNetwork
from anas.runs.jobs import Budget, Training
from anas.training.loading import warm_up
from anas.workers.hardware import worker_environment
from benchmarks.common import quora_corpus, save

TURNS = 9


def milliseconds(actions):
    """The median for each, after a warm-up."""
    seconds = {name: [] for name in actions}
    for _ in range(2 + TURNS):
        for name, action in actions.items():
            started = time.perf_counter()
            action()
            seconds[name].append(time.perf_counter() - started)
    return {name: round(1000 * median(each[2:]), 2) for name, each in seconds.items()}


def kernel_calls(network, batch):
    """By kernel: the arguments of each call in one training pass."""
    import tensorflow as tf

    from anas.families.networks.architecture import plain
    from anas.families.networks.architecture.layers import Pass
    from anas.families.networks.fast import fused

    calls = {}

    def record(name, *arguments):
        calls.setdefault(name, []).append(list(map(tf.convert_to_tensor, arguments)))
        return getattr(plain, name)(*arguments)

    steps = {name: partial(record, name) for name, _ in getmembers(plain, isfunction) if hasattr(fused, name)}
    run = Pass(SimpleNamespace(**steps), tf.constant(network.settings.dropout), 0.9, tf.constant(1))
    network.answer(tf.nest.map_structure(tf.constant, batch), run)
    return calls


def both_ways(kernel, calls):
    import tensorflow as tf

    def run(calls):
        found = []
        for arguments in calls:
            outputs = tf.nest.flatten(kernel(*arguments))
            # Marks and masks need no gradient, and neither do rates.
            sources = [
                each for each in arguments[:1] + arguments[4:5] if each.dtype.is_floating and each.shape.rank
            ]
            gradients = tf.gradients(outputs, sources, grad_ys=outputs)
            found += [*outputs, *map(tf.convert_to_tensor, gradients)]
        return found

    return partial(tf.function(run, autograph=False), calls)


def measure(settings, corpus):
    from anas.families.networks.architecture import plain
    from anas.families.networks.fast import fused
    from anas.families.networks.training import equip
    from anas.training.learner import KerasLearner

    job = Training(candidate=settings.candidate, budget=Budget(pairs=len(corpus.train)), seed=0)
    fast, feed = equip(settings, job, corpus)
    batches = feed.epoch(20 * settings.batch_size, settings.batch_size)
    pairs = sorted(batches, key=lambda each: corpus.texts.lengths[each[:, :2]].mean())[len(batches) // 2]
    step = feed.for_training(pairs), corpus.targets(pairs), 0.001
    parts = {
        name: milliseconds(
            {"plain": both_ways(getattr(plain, name), calls), "numba": both_ways(getattr(fused, name), calls)}
        )
        for name, calls in kernel_calls(feed.network, step[0]).items()
    }
    general = KerasLearner(feed.network, settings.recipe, corpus.max_tokens)
    # Keras traces again for the second shape that it meets, and then for any shape.
    general.step(feed.for_training(pairs[:9]), corpus.targets(pairs[:9]), 0.001)
    return parts | {
        "step": milliseconds({"plain": partial(general.step, *step), "numba": partial(fast.step, *step)})
    }


def main():
    os.environ.update(worker_environment(threads=1, gpu=None))
    warm_up()
    corpus = quora_corpus()
    networks = {"paper": WordNetwork(), "aligner": WordNetwork.starters(corpus.profile)[0]}
    figures = {name: measure(settings, corpus) for name, settings in networks.items()}
    save("kernels", {"networks": figures})
    print(figures)


if __name__ == "__main__":
    main()
