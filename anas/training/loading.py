"""Loading Keras, on the backend that is asked for. Importing this module loads neither."""

import logging
import os
import platform
import tempfile
from functools import cache
from importlib.util import find_spec

from anas.errors import AnasError
from anas.tools.memory import keep_freed_memory


def backend_name() -> str:
    """JAX where KERAS_BACKEND asks for it. A choice in Keras's own settings file is meant for other work."""
    return "jax" if os.environ.get("KERAS_BACKEND") == "jax" else "tensorflow"


def device_names() -> list[str]:
    """Those that Keras can use in this process, the CPU first."""
    warm_up()
    from anas.training.backend import devices

    return devices()


@cache
def warm_up() -> None:
    """Load Keras and its backend without their log noise."""
    name = backend_name()
    if find_spec(name) is None:
        raise AnasError(f"this needs {name}, which is not installed. Run: pip install {name}")
    os.environ["KERAS_BACKEND"] = name
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow turns oneDNN on for recent Intel processors only, though AMD's gain from it too.
    if platform.machine() in ("x86_64", "AMD64"):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # oneDNN's own allocator never returns memory, so a worker would stay as large as its largest job.
    os.environ.setdefault("TF_ONEDNN_USE_SYSTEM_ALLOCATOR", "1")
    keep_freed_memory()
    # TensorFlow's C++ code writes to the descriptor before it has read its log level.
    with tempfile.TemporaryFile() as noise:
        stderr = os.dup(2)
        os.dup2(noise.fileno(), 2)
        try:
            from anas.training.backend import ON_JAX, on_gpu

            has_gpu = on_gpu()
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
    # On a GPU, repeatable sums of gradients would have to be taken one by one.
    if not ON_JAX and not has_gpu:
        import tensorflow as tf

        tf.config.experimental.enable_op_determinism()
    for library in ("tensorflow", "tf2onnx"):
        logging.getLogger(library).setLevel(logging.ERROR)
