"""What a transformer is trained to lower. Each loss includes the cross-entropy, which calibrates it."""

from collections.abc import Mapping

from keras import ops

from anas.data.pretrained.operations import UNSEEN
from anas.training.backend import Tensor

LABELS = frozenset({"targets", "offsets", "texts", "groups"})
"""What a loss reads of a batch."""
SHARPNESS = 20.0
"""Of the softmax over cosines, as in sentence-transformers."""


def loss(name: str, outputs: Mapping[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor:
    """`outputs` has each pair's `logits`, and for `in-batch` its `vectors`: (pairs, 2, dimensions)."""
    logits = outputs["logits"] + batch["offsets"]
    targets = batch["targets"]
    entropy = ops.mean(ops.softplus(logits) - targets * logits)
    if name == "ranking":
        return entropy + _ranking(logits, targets)
    if name == "in-batch":
        return entropy + _in_batch(outputs["vectors"], batch["texts"], batch["groups"])
    return entropy


def _ranking(logits: Tensor, targets: Tensor) -> Tensor:
    """Of any two pairs, the one with the higher target should have the higher logit."""
    lead = ops.relu(targets[:, None] - targets[None])
    return ops.sum(lead * ops.softplus(logits[None] - logits[:, None])) / (ops.sum(lead) + 1e-6)


def _in_batch(vectors: Tensor, texts: Tensor, groups: Tensor) -> Tensor:
    """Each text should be nearer to those of its group than to any other in the batch."""
    vectors = ops.reshape(vectors, (-1, vectors.shape[-1]))
    texts = ops.reshape(texts, (-1,))
    groups = ops.reshape(groups, (-1,))
    others = ops.cast(ops.not_equal(texts[:, None], texts[None]), "float32")
    kin = ops.cast(ops.equal(groups[:, None], groups[None]), "float32") * others
    scores = SHARPNESS * ops.matmul(vectors, ops.transpose(vectors)) + UNSEEN * (1 - others)
    counts = ops.sum(kin, axis=1)
    surprise = -ops.sum(kin * ops.log_softmax(scores), axis=1) / ops.maximum(counts, 1.0)
    return ops.sum(surprise) / ops.maximum(ops.sum(ops.minimum(counts, 1.0)), 1.0)
