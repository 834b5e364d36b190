"""Where the encoding and scoring of a collection run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec

from anas.errors import AnasError
from anas.retrieval.progress import MapFunction
from anas.tools.installation import install_line


@contextmanager
def cluster_map(address: str | None) -> Iterator[MapFunction]:
    """In this process, or on the Dask cluster at `address`."""
    if address is None:
        yield map
        return
    if find_spec("distributed") is None:
        raise AnasError(f"--cluster needs Dask. Run: {install_line('cluster')}")
    from anas.retrieval.cluster import Cluster

    with closing(Cluster(address)) as cluster:
        cluster.check()
        yield cluster.map
