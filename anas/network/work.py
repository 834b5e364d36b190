"""What a worker runs. Importing this module is cheap: Keras loads on first use."""

import ctypes
import gc
import logging
import os
import platform
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from anas.clock import Stopwatch
from anas.features.corpus import Corpus
from anas.jobs import Distillation, Export, Job, Result


@cache
def warm_up() -> None:
    """Load Keras and TensorFlow without their log noise."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow turns oneDNN on for recent Intel processors only, though AMD's gain from it too.
    if platform.machine() in ("x86_64", "AMD64"):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    _keep_freed_memory()
    # TensorFlow's C++ code writes to the descriptor before it has read its log level.
    with tempfile.TemporaryFile() as noise:
        stderr = os.dup(2)
        os.dup2(noise.fileno(), 2)
        try:
            import tensorflow as tf

            import anas.network.protocols  # noqa: F401

            tf.config.list_logical_devices()
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
    tf.config.experimental.enable_op_determinism()
    for library in ("tensorflow", "tf2onnx"):
        logging.getLogger(library).setLevel(logging.ERROR)


def _keep_freed_memory() -> None:
    """glibc hands large arrays back to the kernel, and each step would then pay to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 256 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)


def perform(
    job: Job,
    data: Path,
    beat: Callable[[], None],
    on_epoch: Callable[[dict[str, float]], None] | None = None,
) -> Result:
    """Run a job on the corpus saved in `data`, calling `beat` at each step. A failure is a result too."""
    warm_up()
    corpus = _corpus(data)
    clock = Stopwatch()
    try:
        if isinstance(job, Export):
            from anas.network.export import export

            return Result(files=export(job, corpus))
        from anas.network.protocols import distil, train

        if isinstance(job, Distillation):
            return distil(job, corpus, beat)
        return train(job, corpus, beat, on_epoch)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return Result(error=f"{type(error).__name__}: {cause}", seconds=clock())
    finally:
        # A Keras model is full of cycles, and Python seldom looks for them beside so many lasting objects.
        gc.collect()
        gc.freeze()


_corpus = lru_cache(maxsize=1)(Corpus.load)
