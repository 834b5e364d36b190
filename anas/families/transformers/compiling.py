"""Running a transformer's functions: traced once for batches of every shape, and on two parts at a time."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from anas.features.batches import Batch
from anas.training.backend import ON_JAX, Tensor, on_gpu

if ON_JAX:
    import jax
else:
    import tensorflow as tf


def splits_batches() -> bool:
    """JAX and a GPU are faster on a whole batch."""
    return not (ON_JAX or on_gpu())


def split(batch: Batch, most_pieces: float = math.inf) -> list[Batch]:
    """Split a batch's rows into two parts, or into four or more where those would exceed `most_pieces`.

    Most of a step's operations are too small to share among cores, but two parts can run side by side.
    """
    if not splits_batches():
        return [batch]
    rows, length = batch["sides"].shape
    count = 2
    while rows * length / count > most_pieces:
        count *= 2
    parts = np.array_split(np.arange(rows), min(count, rows))
    return [{name: values[part] for name, values in batch.items()} for part in parts]


def value_and_gradient(function: Callable[[Any], Tensor], inputs: Any) -> tuple[Tensor, Any]:
    """For use within a compiled function. `inputs` are a tensor, or a dictionary of them."""
    if ON_JAX:
        result: tuple[Tensor, Any] = jax.value_and_grad(function)(inputs)
        return result
    value = function(inputs)
    gradients = tf.gradients(value, tf.nest.flatten(inputs), unconnected_gradients="zero")
    return value, tf.nest.pack_sequence_as(inputs, gradients)


class Compiled:
    """A function of `held` tensors, which keep their shapes, and a batch, whose rows and length are free."""

    def __init__(self, function: Callable[[Any, Batch], Any]) -> None:
        self._function = jax.jit(function) if ON_JAX else function
        self._traced: Any = None
        # On one core, a second part would only hold memory while it waits.
        self._threads = ThreadPoolExecutor(1 if os.environ.get("TF_NUM_INTEROP_THREADS") == "1" else 2)

    def __call__(self, held: Any, batches: Sequence[Batch]) -> list[Any]:
        """Give its result for each of the batches."""
        if ON_JAX:
            return [self._function(held, batch) for batch in batches]
        held, batches = tf.nest.map_structure(tf.convert_to_tensor, (held, batches))
        if self._traced is None:
            self._traced = self._trace(held, batches[0])
        # A lone batch gains nothing from another thread, which would also lack the caller's device scope.
        map_function = self._threads.map if len(batches) > 1 else map
        with _without_graph_optimizer():
            return list(map_function(partial(self._traced, held), batches))

    def _trace(self, held: Any, batch: Batch) -> Any:
        free = {
            name: tf.TensorSpec([*[None, None][: each.ndim], *each.shape[2:]], each.dtype)
            for name, each in batch.items()
        }
        return tf.function(self._function, autograph=False).get_concrete_function(held, free)


@contextmanager
def _without_graph_optimizer() -> Iterator[None]:
    """It takes seconds on a transformer's graph, and makes no step faster."""
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})
