"""What the `transformers` library answers for the tiny models.

Tests read the stored answers. To renew them, install the `peers` extra and run
`python -m tests.transformers_reference`.
"""

import json
import tempfile
from pathlib import Path

from tests.transformers import INFERENCE, KINDS, write_tiny_transformer

ANSWERS = Path(__file__).with_suffix(".json")
PAIRS = [("How do I learn Go?", "What is the best way to learn Go 2?"), ("A cat.", "Été à Paris")]
TEXTS = [text for pair in PAIRS for text in pair]
LONG_TEXT = "Distances of over a hundred pieces share their terms, so a long text must be tried as well. " * 2
SENTENCE_MODELS = {
    "bert-mean": {"kind": "bert", "pooling": "mean"},
    "bert-cls-prompt": {"kind": "bert", "pooling": "cls", "prompt": "query: "},
    "roberta-max": {"kind": "roberta", "pooling": "max"},
    "xlm-roberta-mean": {"kind": "xlm-roberta", "pooling": "mean"},
    "camembert-mean": {"kind": "camembert", "pooling": "mean"},
    "distilbert-mean": {"kind": "distilbert", "pooling": "mean"},
    "mpnet-cls": {"kind": "mpnet", "pooling": "cls"},
    "deberta-max": {"kind": "deberta-v2", "pooling": "max"},
    "deberta-unshared": {
        "kind": "deberta-v2",
        "pooling": "cls",
        "config": {
            "share_att_key": False,
            "pos_att_type": "p2c",
            "position_buckets": -1,
            "max_relative_positions": 20,
            "norm_rel_ebd": "none",
            "position_biased_input": True,
            "type_vocab_size": 2,
        },
    },
}
CLASSIFIERS = {
    "bert-relevance": {"kind": "bert", "labels": ("LABEL_0",)},
    **{f"{kind}-inference": {"kind": kind, "labels": INFERENCE} for kind in KINDS},
}


def answers(name):
    """A unit vector for each of TEXTS, or a classifier's logits for each of PAIRS."""
    return json.loads(ANSWERS.read_text())[name]


def long_answer(name):
    """A sentence model's unit vector for LONG_TEXT."""
    return answers(f"{name}, long")[0]


def _ask(folder, options, texts):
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
    vectors = [pool(model(**tokenizer(prompt + text, **asked)).last_hidden_state[0]) for text in texts]
    return torch.nn.functional.normalize(torch.stack(vectors))


if __name__ == "__main__":
    questions = {name: (options, TEXTS) for name, options in (SENTENCE_MODELS | CLASSIFIERS).items()}
    questions |= {f"{name}, long": (each, [LONG_TEXT.strip()]) for name, each in SENTENCE_MODELS.items()}
    lines = []
    for name, (options, texts) in questions.items():
        with tempfile.TemporaryDirectory() as scratch:
            rows = _ask(write_tiny_transformer(Path(scratch), **options), options, texts).tolist()
        lines.append(f'"{name}": {json.dumps([[round(value, 6) for value in row] for row in rows])}')
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
