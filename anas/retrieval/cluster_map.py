"""Where the encoding and scoring of a collection run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from anas.retrieval.progress import MapFunction
from anas.tools.installation import require_extra


@contextmanager
def cluster_map(address: str | None) -> Iterator[MapFunction]:
    """In this process, or on the Dask cluster at `address`."""
    if address is None:
        yield map
        return
    require_extra("cluster", needed_by="--cluster")
    from anas.retrieval.cluster import Cluster

    with closing(Cluster(address)) as cluster:
        cluster.check()
        yield cluster.map
