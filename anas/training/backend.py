"""The few things that `keras.ops` cannot say for both TensorFlow and JAX."""

from collections.abc import Callable
from typing import Any

import keras

from anas.tools.cores import multiplies_bfloat16 as multiplies_bfloat16

Tensor = Any
Product = Callable[[Tensor, Tensor], Tensor]
"""Multiplies two matrices."""
ON_JAX = keras.backend.backend() == "jax"
if ON_JAX:
    import jax
else:
    import tensorflow as tf


def devices() -> list[str]:
    """Such as cpu:0 and gpu:0, the CPU first."""
    if ON_JAX:
        found = dict.fromkeys([*jax.devices("cpu"), *jax.devices()])
        return [f"{device.platform}:{device.id}" for device in found]
    return [device.name.removeprefix("/device:").lower() for device in tf.config.list_logical_devices()]


def on_gpu() -> bool:
    return any(name.startswith("gpu") for name in devices())


def matmul_transposed(left: Tensor, right: Tensor) -> Tensor:
    """Multiply by the transpose of the matrix `right`, without making that transpose."""
    return left @ right.T if ON_JAX else tf.linalg.matmul(left, right, transpose_b=True)


def compile_with_xla(function: Callable[..., Any]) -> Callable[..., Any]:
    """Once for each set of shapes that it is called with."""
    compiled: Callable[..., Any] = (
        jax.jit(function) if ON_JAX else tf.function(function, jit_compile=True, autograph=False)
    )
    return compiled
