"""The settings files that Sentence Transformers saves around the tiny model, and what it then answers.

Tests read the stored ones. To renew them, install the `peers` extra and run
`python -m tests.saved_pipelines`.
"""

import json
import tempfile
from pathlib import Path

from tests.transformers import WIDTH, dense_weights, write_dense_weights, write_tiny_transformer

STORED = Path(__file__).with_suffix(".json")
TEXTS = ["How do I learn Go, and how long will it take?", "A cat."]
PROMPT = {"prompts": {"ask": "ask: "}, "default_prompt_name": "ask"}
REPRODUCED = {
    "short": {"limit": 12},
    "cls-prompt": {"pooling": {"pooling_mode": "cls"}, "model": PROMPT},
    "square-root": {"pooling": {"pooling_mode": "mean_sqrt_len_tokens"}},
    "dense": {"dense": [{}]},
    "two-dense": {"dense": [{"activation": "GELU"}, {"activation": "Identity", "bias": False}]},
}
REFUSED = {
    "dense-sigmoid": {"dense": [{"activation": "Sigmoid"}]},
    "dense-after-square-root": {"dense": [{}], "pooling": {"pooling_mode": "mean_sqrt_len_tokens"}},
    "dense-after-normalize": {"dense": [{}], "normalize_first": True},
    "weighted": {"pooling": {"pooling_mode": "weightedmean"}},
    "joined": {"pooling": {"pooling_mode": ["cls", "mean"]}},
    "without-prompt": {"pooling": {"include_prompt": False}, "model": PROMPT},
    "truncated": {"model": {"truncate_dim": 8}},
}


def write_saved(folder, name):
    """Write the tiny model with those files, and return its unit vectors for TEXTS."""
    stored = json.loads(STORED.read_text())[name]
    write_tiny_transformer(folder, pooling=None)
    for file, content in stored["files"].items():
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_text(json.dumps(content))
    write_dense_weights(folder)
    return stored["vectors"]


def _dense(inputs, outputs, activation="Tanh", bias=True):
    import torch
    from sentence_transformers.models import Dense

    layer = Dense(inputs, outputs, bias, getattr(torch.nn, activation)())
    weights = dense_weights(inputs, outputs, bias)
    layer.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    return layer


def _save(scratch, limit=None, pooling=None, dense=(), normalize_first=False, model=None):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.models import Normalize, Pooling, Transformer

    transformer = Transformer(
        str(write_tiny_transformer(scratch / "tiny", pooling=None)), max_seq_length=limit
    )
    layers = [_dense(WIDTH >> number, WIDTH >> number + 1, **each) for number, each in enumerate(dense)]
    modules = [
        transformer,
        Pooling(WIDTH, **pooling or {}),
        *[Normalize()] * normalize_first,
        *layers,
        Normalize(),
    ]
    folder = scratch / "saved"
    SentenceTransformer(modules=modules, **model or {}).save(str(folder), create_model_card=False)
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.json"))}
    del files["config.json"], files["tokenizer.json"]
    vectors = SentenceTransformer(str(folder)).encode(TEXTS).tolist()
    return {
        "files": {name: json.loads(path.read_text()) for name, path in files.items()},
        "vectors": [[round(value, 6) for value in row] for row in vectors],
    }


if __name__ == "__main__":
    lines = []
    for name, options in (REPRODUCED | REFUSED).items():
        with tempfile.TemporaryDirectory() as scratch:
            lines.append(f'"{name}": {json.dumps(_save(Path(scratch), **options))}')
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
