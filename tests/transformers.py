"""Tiny but real pretrained models, in the files that the hub serves."""

import json
import re
from string import ascii_lowercase, digits, punctuation
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

WIDTH, INNER_WIDTH, LAYERS, HEADS, POSITIONS = 32, 64, 2, 4, 512
INFERENCE = ("contradiction", "entailment", "neutral")

_BERT_LAYER = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "intermediate.dense output.dense attention.output.LayerNorm output.LayerNorm"
)
_ROBERTA = {"max_position_embeddings": POSITIONS + 2, "pad_token_id": 1, "type_vocab_size": 1}


class Kind(NamedTuple):
    """How the `transformers` library saves an architecture."""

    family: str
    prefix: str
    config: dict
    head: str = "classifier.dense classifier.out_proj"
    layer: str = _BERT_LAYER
    layers: str = "encoder.layer"


KINDS = {
    "bert": Kind("Bert", "bert.", {"type_vocab_size": 2}, "bert.pooler.dense classifier"),
    "roberta": Kind("Roberta", "roberta.", _ROBERTA),
    "xlm-roberta": Kind("XLMRoberta", "roberta.", _ROBERTA),
    "camembert": Kind("Camembert", "roberta.", _ROBERTA),
    "distilbert": Kind(
        "DistilBert",
        "distilbert.",
        {"dim": WIDTH, "hidden_dim": INNER_WIDTH, "n_layers": LAYERS, "n_heads": HEADS},
        "pre_classifier classifier",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin ffn.lin1 ffn.lin2 "
        "sa_layer_norm output_layer_norm",
        "transformer.layer",
    ),
    "mpnet": Kind(
        "MPNet",
        "mpnet.",
        {"max_position_embeddings": POSITIONS + 2, "pad_token_id": 1, "relative_attention_num_buckets": 32},
        layer="attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
        "intermediate.dense output.dense attention.LayerNorm output.LayerNorm",
    ),
    "deberta-v2": Kind(
        "DebertaV2",
        "deberta.",
        {
            "relative_attention": True,
            "position_buckets": 16,
            "max_relative_positions": 64,
            "pos_att_type": ["p2c", "c2p"],
            "share_att_key": True,
            "norm_rel_ebd": "layer_norm",
            "position_biased_input": False,
        },
        "pooler.dense classifier",
        re.sub(r"(query|key|value)", r"\1_proj", _BERT_LAYER),
    ),
}


def write_tiny_transformer(
    folder, kind="bert", *, pooling="mean", labels=(), prompt="", most_tokens=128, config=None
):
    """Write a sentence model, a classifier of `labels`, or without either a bare encoder; return `folder`.

    Its pieces are letters, so texts of like letters get like vectors. `config` changes config.json.
    """
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _bytes() if KINDS[kind].config.get("pad_token_id") else _word_pieces()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "architectures": [KINDS[kind].family + ("ForSequenceClassification" if labels else "Model")],
        "model_type": kind,
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "layer_norm_eps": 1e-5,
        "max_position_embeddings": POSITIONS,
        "pad_token_id": 0,
        "vocab_size": tokenizer.get_vocab_size(),
        **KINDS[kind].config,
        **(config or {}),
    }
    files = {"config.json": config | ({"id2label": dict(enumerate(labels))} if labels else {})}
    if pooling and not labels:
        mode = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens"}[pooling]
        files["1_Pooling/config.json"] = {"word_embedding_dimension": WIDTH, f"pooling_mode_{mode}": True}
        files["sentence_bert_config.json"] = {"max_seq_length": most_tokens}
        files["config_sentence_transformers.json"] = {"prompts": {"query": prompt} if prompt else {}}
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    save_file(_weights(config, len(labels)), folder / "model.safetensors", {"format": "pt"})
    return folder


def dense_weights(inputs, outputs, has_bias):
    random = np.random.RandomState(outputs)
    weights = {"linear.weight": random.normal(0, inputs**-0.5, (outputs, inputs))}
    if has_bias:
        weights["linear.bias"] = random.normal(0, 0.1, outputs)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def write_dense_weights(folder):
    """For each dense layer whose settings are there."""
    for path in folder.glob("*_Dense/config.json"):
        settings = json.loads(path.read_text())
        weights = dense_weights(settings["in_features"], settings["out_features"], settings["bias"])
        save_file(weights, path.with_name("model.safetensors"))


def _weights(config, classes):
    # The old generator's numbers never change, and stored reference outputs depend on them.
    random = np.random.RandomState(0)
    weights = {}
    kind = KINDS[config["model_type"]]
    prefix = kind.prefix if classes else ""

    def dense(name, inputs, outputs):
        weights[f"{name}.weight"] = random.normal(0, 0.7 * inputs**-0.5, (outputs, inputs))
        weights[f"{name}.bias"] = random.normal(0, 0.05, outputs)

    def norm(name):
        weights[f"{name}.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.bias"] = random.normal(0, 0.05, WIDTH)

    for name, rows, spread in [
        ("word", config["vocab_size"], 0.1),
        ("position", config["max_position_embeddings"] * config.get("position_biased_input", True), 0.02),
        ("token_type", config.get("type_vocab_size"), 0.02),
    ]:
        if rows:
            weights[f"{prefix}embeddings.{name}_embeddings.weight"] = random.normal(0, spread, (rows, WIDTH))
    norm(f"{prefix}embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        *square, expand, reduce, mix_norm, reduce_norm = (
            f"{prefix}{kind.layers}.{number}.{name}" for name in kind.layer.split()
        )
        for name in square:
            dense(name, WIDTH, WIDTH)
        dense(expand, WIDTH, INNER_WIDTH)
        dense(reduce, INNER_WIDTH, WIDTH)
        norm(mix_norm)
        norm(reduce_norm)
        if not config.get("share_att_key", True):
            for term, role in [("c2p", "key"), ("p2c", "query")]:
                if term in config["pos_att_type"]:
                    dense(f"{prefix}encoder.layer.{number}.attention.self.pos_{role}_proj", WIDTH, WIDTH)
    if "relative_attention_num_buckets" in config:
        weights[f"{prefix}encoder.relative_attention_bias.weight"] = random.normal(0, 1, (32, HEADS))
    if config.get("relative_attention"):
        span = (
            config["position_buckets"] if config["position_buckets"] > 0 else config["max_relative_positions"]
        )
        weights[f"{prefix}encoder.rel_embeddings.weight"] = random.normal(0, 2, (2 * span, WIDTH))
        if config["norm_rel_ebd"] == "layer_norm":
            norm(f"{prefix}encoder.LayerNorm")
    if classes:
        pool, output = kind.head.split()
        dense(pool, WIDTH, WIDTH)
        dense(output, WIDTH, classes)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def _word_pieces():
    letters = ascii_lowercase + digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *punctuation, *(f"##{one}" for one in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    # Published tokenizers come with such settings too.
    tokenizer.enable_padding(length=128)
    tokenizer.enable_truncation(128)
    return tokenizer


def _bytes():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer
