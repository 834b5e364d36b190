"""all-MiniLM-L6-v2 fine-tuned on both texts at once, in PyTorch, until the deadline."""

import time

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import has_bfloat16

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH, SORTED_AT_ONCE, MOST_PIECES = 32, 1024, 128
LEARNING_RATE, WARM_UP = 1e-4, 0.1


def by_length(pairs):
    """Batches of positions that need little padding."""
    order = np.argsort([len(left) + len(right) for left, right in pairs])
    return np.array_split(order, -(-len(pairs) // BATCH))


def fit(train, validation, deadline, folder):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=1).train()
    # Few words occur in a batch, and moving the whole table at each step would take much of the time.
    model.get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], fused=True)
    mixed = has_bfloat16()

    def logits(pairs):
        sides = map(list, zip(*pairs, strict=True))
        inputs = tokenizer(*sides, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt")
        with torch.autocast("cpu", enabled=mixed):
            return model(**inputs).logits[:, 0].float()

    def batches(pairs, random):
        for start in range(0, len(pairs), SORTED_AT_ONCE):
            some = by_length(pairs[start : start + SORTED_AT_ONCE])
            yield from (start + some[index] for index in random.permutation(len(some)))

    pairs, started = train.texts(), time.monotonic()
    for rows in batches(pairs, np.random.default_rng(0)):
        if (progress := (time.monotonic() - started) / (deadline - started)) >= 1:
            break
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(
            progress / WARM_UP, (1 - progress) / (1 - WARM_UP)
        )
        labels = torch.tensor(train.labels[rows], dtype=torch.float32)
        torch.nn.functional.binary_cross_entropy_with_logits(
            logits([pairs[row] for row in rows]), labels
        ).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.eval()

    @torch.inference_mode()
    def score(pairs):
        scores = np.zeros(len(pairs))
        for rows in by_length(pairs):
            scores[rows] = logits([pairs[row] for row in rows]).sigmoid().numpy()
        return scores

    return score, 1
