"""The pipeline that `dedupe` and `link` both open."""

from collections.abc import Iterator
from contextlib import contextmanager

from anas.matching.inputs import Model, as_matcher, duplicate_threshold
from anas.matching.pipeline import Pipeline
from anas.options.matching import MatchOptions
from anas.retrieval.cluster_map import cluster_map


@contextmanager
def open_pipeline(model: Model | None, options: MatchOptions, *, remember: bool) -> Iterator[Pipeline]:
    """Load the model, and connect to the cluster if one is named. With `remember`, the cache is used."""
    matcher = as_matcher(model)
    threshold = duplicate_threshold(options.threshold, matcher)
    with cluster_map(options.cluster) as map_function:
        yield Pipeline(
            encoder=options.encoder,
            matcher=matcher,
            threshold=threshold,
            ignore_numbers=options.ignore_numbers,
            remember=remember,
            map_function=map_function,
        )
