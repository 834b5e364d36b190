"""The few things that `keras.ops` cannot say for both TensorFlow and JAX."""

from collections.abc import Callable
from typing import Any

import keras

from anas.families.networks.architecture.plain import Tensor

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


def compile_with_xla(function: Callable[..., Any]) -> Callable[..., Any]:
    """Once for each set of shapes that it is called with."""
    compiled: Callable[..., Any] = (
        jax.jit(function) if ON_JAX else tf.function(function, jit_compile=True, autograph=False)
    )
    return compiled


def differentiate(
    function: Callable[[list[Tensor]], tuple[Tensor, Any]], weights: list[Tensor]
) -> tuple[tuple[Tensor, Any], list[Tensor]]:
    """What `function` returns, and the gradients of the first part of that."""
    if ON_JAX:
        outputs, gradients = jax.value_and_grad(function, has_aux=True)(weights)
        return outputs, gradients
    with tf.GradientTape() as tape:
        tape.watch(weights)
        outputs = function(weights)
    gradients = tape.gradient(outputs[0], weights, unconnected_gradients="zero")
    return outputs, [tf.convert_to_tensor(gradient) for gradient in gradients]
