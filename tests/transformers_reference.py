"""What the `transformers` library answers for the tiny models.

Tests read the stored answers. To renew them, install the `peers` extra and run
`python -m tests.transformers_reference`.
"""

import json
import tempfile
from pathlib import Path

from tests.transformers import INFERENCE, write_tiny_transformer

ANSWERS = Path(__file__).with_suffix(".json")
PAIRS = [("How do I learn Go?", "What is the best way to learn Go 2?"), ("A cat.", "Été à Paris")]
TEXTS = [text for pair in PAIRS for text in pair]
SENTENCE_MODELS = {
    "bert-mean": {"kind": "bert", "pooling": "mean"},
    "bert-cls-prompt": {"kind": "bert", "pooling": "cls", "prompt": "query: "},
    "roberta-max": {"kind": "roberta", "pooling": "max"},
    "xlm-roberta-mean": {"kind": "xlm-roberta", "pooling": "mean"},
}
CLASSIFIERS = {
    "bert-relevance": {"kind": "bert", "labels": ("LABEL_0",)},
    "roberta-inference": {"kind": "roberta", "labels": INFERENCE},
}


def answers(name):
    """A unit vector for each of TEXTS, or a classifier's logits for each of PAIRS."""
    return json.loads(ANSWERS.read_text())[name]


def _ask(folder, options):
    import torch
    from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    asked = {"return_tensors": "pt", "return_token_type_ids": True}
    if "labels" in options:
        classifier = AutoModelForSequenceClassification.from_pretrained(folder)
        return torch.cat([classifier(**tokenizer(*pair, **asked)).logits for pair in PAIRS])
    model, prompt = AutoModel.from_pretrained(folder), options.get("prompt", "")
    pool = {"mean": lambda x: x.mean(0), "cls": lambda x: x[0], "max": lambda x: x.amax(0)}[
        options["pooling"]
    ]
    vectors = [pool(model(**tokenizer(prompt + text, **asked)).last_hidden_state[0]) for text in TEXTS]
    return torch.nn.functional.normalize(torch.stack(vectors))


if __name__ == "__main__":
    lines = []
    for name, options in (SENTENCE_MODELS | CLASSIFIERS).items():
        with tempfile.TemporaryDirectory() as scratch:
            rows = _ask(write_tiny_transformer(Path(scratch), **options), options).tolist()
        lines.append(f'"{name}": {json.dumps([[round(value, 6) for value in row] for row in rows])}')
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
