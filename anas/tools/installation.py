"""What to say where an install lacks a library."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from anas.errors import AnasError

TRAINING_LIBRARIES = frozenset(
    """cloudpickle jinja2 keras lightgbm llvmlite matplotlib numba optuna psutil sklearn tensorflow tf2onnx
    threadpoolctl""".split()  # noqa: SIM905
)
"""With pyarrow, these are the modules that `pip install .` has and `pip install ./light` lacks."""
EXTRAS = {
    "serve": ("FastAPI and uvicorn", ["fastapi", "uvicorn"]),
    "cluster": ("Dask", ["distributed"]),
    "track": ("MLflow", ["mlflow"]),
}
"""What each extra adds: the libraries' names, and their modules."""


def _install_line(extra: str) -> str:
    """The command that adds an extra, for those who have a clone and for those who do not."""
    return f'pip install ".[{extra}]" in a clone of anas, or pip install "anas[{extra}] @ git+URL"'


def require_extra(extra: str, needed_by: str) -> None:
    """Refuse a command or option whose extra is not installed, with the line to run."""
    libraries, modules = EXTRAS[extra]
    if not all(map(find_spec, modules)):
        raise AnasError(f"{needed_by} needs {libraries}. Run: {_install_line(extra)}")


def cuda_install_line(backend: str) -> str:
    """The command that gives a Keras back end its CUDA libraries."""
    return 'pip install "jax[cuda]"' if backend == "jax" else _install_line("gpu")


@contextmanager
def naming_what_to_install() -> Iterator[None]:
    """Turn the lack of a library that the light install leaves out into an error with the line to run."""
    try:
        yield
    except ModuleNotFoundError as error:
        name = (error.name or "").partition(".")[0]
        if name == "pyarrow":
            raise AnasError("a Parquet file needs pyarrow. Run: pip install pyarrow") from None
        if name not in TRAINING_LIBRARIES:
            raise
        raise AnasError(
            f"this needs {name}, which is not installed. In your clone of anas, run: pip install ."
        ) from None
