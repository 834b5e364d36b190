"""Where a job runs: in processes on this machine, or on a Dask cluster."""

from dataclasses import replace

from anas.errors import AnasError
from anas.tools.installation import require_extra
from anas.workers.contract import Routine
from anas.workers.gpus import check_device, use_device
from anas.workers.local import LocalWorkers
from anas.workers.pool import Workers

__all__ = ["Routine", "Workers", "open_workers", "use_device"]

FINE_TUNING_GROWTH_BYTES = 1_150_000_000
"""A worker that fine-tunes keeps a tokenizer, a traced network and its compiled code for the next job."""


def open_workers(
    *,
    count: int | None,
    device: str,
    cluster: str | None,
    routine: Routine | None = None,
    cores_each: int = 1,
) -> Workers:
    """Start workers, which warm up in the background. Use the result in a `with` statement.

    By default, `count` is what this machine can carry with `cores_each` for a worker, or every worker of
    the cluster, and `routine` trains and exports networks.
    """
    check_device(device)
    if count is not None and count < 1:
        raise AnasError(f"--workers must be 1 or more, but is {count}.")
    if routine is None:
        # Imported late, because every worker process loads this package before it can watch its coordinator.
        from anas.training.loading import warm_up
        from anas.workers.work import perform

        routine = Routine(perform=perform, warm_up=warm_up)
        if cores_each > 1:
            # A search begins with a cheap job, whereas a later process may begin with a transformer.
            routine = replace(routine, growth_bytes=FINE_TUNING_GROWTH_BYTES, keeps_baseline=True)
    if cluster is None:
        return LocalWorkers(count=count, device=device, routine=routine, cores_each=cores_each)
    require_extra("cluster", needed_by="--cluster")
    from anas.workers.cluster import ClusterWorkers

    return ClusterWorkers(cluster, count=count, device=device, routine=routine)
