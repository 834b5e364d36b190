"""Batch normalisation folded away, so that an exported graph has less to do."""

from dataclasses import replace

import numpy as np

from anas.families.networks.architecture import plain
from anas.families.networks.architecture.network import Network


def without_batch_normalization(network: Network) -> Network:
    """The same function, with each block's normalisation folded into the Dense that follows it."""
    settings = network.settings
    if settings.normalization != "batch" or settings.residual:
        return network
    folded = Network(replace(settings, normalization="none"), network.sizes)
    folded.reader = network.reader
    folded.overlap = network.overlap
    scale = np.ones(1)
    shift = np.zeros(len(([*network.blocks, network.verdict])[0].kernel.numpy()))
    for own, source in zip([*folded.blocks, folded.verdict], [*network.blocks, network.verdict], strict=True):
        kernel, bias, *normalization = source.get_weights()
        own.set_weights([kernel * scale[:, None], bias + shift @ kernel])
        if normalization:
            gamma, beta, mean, variance = normalization
            scale = gamma / np.sqrt(variance + plain.EPSILON)
            shift = beta - mean * scale
    return folded
