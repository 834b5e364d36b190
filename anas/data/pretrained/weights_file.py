"""Reading a published model's weights from its safetensors file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.operations import Weights
from anas.errors import AnasError


def read_weights(path: Path, names: Mapping[str, str], prefix: str) -> Weights:
    """Read the weights whose published names are the values of `names`, under its keys."""
    # A mapped file would stay in memory beside the copy that is read from it.
    with _opened(path, prefix, "pread") as (file, stored):
        return {
            own: np.asarray(file.get_tensor(stored[published]), np.float32)
            for own, published in names.items()
        }


class StoredTable:
    """A matrix whose rows are read when they are asked for. A multilingual model's would take 400 MB."""

    def __init__(self, path: Path, name: str, prefix: str) -> None:
        self._path = path
        self._name = name
        self._prefix = prefix
        with self._rows() as rows:
            self.shape: tuple[int, ...] = tuple(rows.get_shape())

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, wanted: slice | Sequence[int]) -> NDArray[np.float32]:
        with self._rows() as rows:
            if isinstance(wanted, slice):
                return np.asarray(rows[slice(*wanted.indices(len(self)))], np.float32)
            return np.array([rows[number] for number in wanted], np.float32)

    @contextmanager
    def _rows(self) -> Iterator[Any]:
        with _opened(self._path, self._prefix, "mmap") as (file, stored):
            yield file.get_slice(stored[self._name])


Table = NDArray[np.float32] | StoredTable


@contextmanager
def _opened(path: Path, prefix: str, backend: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """Yield the open file, and each weight's stored name under its usual published one."""
    import ml_dtypes  # noqa: F401  It gives NumPy the type bfloat16.
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy", backend=backend) as file:
            yield file, {_renewed(name.removeprefix(prefix)): name for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise AnasError(f"{path} is damaged: {error}") from None
    except KeyError as error:
        raise AnasError(f"{path} lacks the weight {error}.") from None


def _renewed(name: str) -> str:
    """The oldest models spell the weights of a norm in another way."""
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
