"""What every peer is given alike: the models that anas starts from, and pairs to tune a threshold on."""

import numpy as np

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"
TUNING_PAIRS = 500


def split(data, seed):
    """The rows to train on, and the pairs and labels to tune on. Scores need no threshold."""
    pairs, labels = data.read("train")
    order = np.random.default_rng(seed).permutation(len(pairs))
    tuning, train = np.split(order, [0 if data.figure == "Spearman" else TUNING_PAIRS])
    rows = [{"left": pairs[n][0], "right": pairs[n][1], "label": labels[n] / labels.max()} for n in train]
    return rows, ([pairs[n] for n in tuning], labels[tuning])


def tuned(data, score, pairs, labels):
    if data.figure == "Spearman":
        return score
    scores = score(pairs)
    threshold = max(scores, key=lambda cut: data.judge(labels, scores >= cut))
    return lambda asked: score(asked) >= threshold
