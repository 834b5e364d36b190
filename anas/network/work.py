"""What a worker runs. Importing this module is cheap: Keras loads on first use."""

import logging
import os
import tempfile
import time
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from anas.features.corpus import Corpus
from anas.jobs import Export, Job, Result


@cache
def warm_up() -> None:
    """Load Keras and TensorFlow without their log noise."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    # TensorFlow's C++ code writes to the descriptor before it has read its log level.
    with tempfile.TemporaryFile() as noise:
        stderr = os.dup(2)
        os.dup2(noise.fileno(), 2)
        try:
            import tensorflow as tf

            import anas.network.training  # noqa: F401

            tf.config.list_logical_devices()
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
    tf.config.experimental.enable_op_determinism()
    for library in ("tensorflow", "tf2onnx"):
        logging.getLogger(library).setLevel(logging.ERROR)


def perform(
    job: Job,
    data: Path,
    beat: Callable[[], None],
    on_epoch: Callable[[dict[str, float]], None] | None = None,
) -> Result:
    """Run a job on the corpus saved in `data`, calling `beat` at each step. A failure is a result too."""
    warm_up()
    corpus = _corpus(data)
    started = time.monotonic()
    try:
        if isinstance(job, Export):
            from anas.network.export import export

            return Result(files=export(job, corpus))
        from anas.network.training import train

        return train(job, corpus, beat, on_epoch)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return Result(error=f"{type(error).__name__}: {cause}", seconds=time.monotonic() - started)


_corpus = lru_cache(maxsize=1)(Corpus.load)
