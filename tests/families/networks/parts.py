"""Between them, these use every part of the wide space."""

ALIGNER = {
    "width": 12,
    "shared_encoder": True,
    "offsets": 4,
    "convolution": True,
    "alignments": 2,
    "symmetric": True,
    "overlap": True,
    "normalization": "layer",
    "optimizer": "muon",
    "weight_decay": 0.1,
    "token_dropout": 0.02,
}
UNSHARED = {"shared_encoder": False, "symmetric": False, "pooling": "attention", "residual": True}
AVERAGER = {"width": 12, "pooling": "mean", "normalization": "none"}
POOLER = ALIGNER | {"alignments": 1, "word_scale": 0.3}
