"""Tiny but real pretrained models, in the files that the hub serves."""

import json
from string import ascii_lowercase, digits, punctuation

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

WIDTH, INNER_WIDTH, LAYERS, HEADS, POSITIONS = 32, 64, 2, 4, 512
INFERENCE = ("contradiction", "entailment", "neutral")


def write_tiny_transformer(folder, kind="bert", *, pooling="mean", labels=(), prompt="", most_tokens=128):
    """Write a sentence model, a classifier of `labels`, or without either a bare encoder; return `folder`.

    Its pieces are letters, so texts of like letters get like vectors.
    """
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _word_pieces() if kind == "bert" else _bytes()
    tokenizer.save(str(folder / "tokenizer.json"))
    family = {"bert": "Bert", "roberta": "Roberta", "xlm-roberta": "XLMRoberta"}[kind]
    config = {
        "architectures": [family + ("ForSequenceClassification" if labels else "Model")],
        "model_type": kind,
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "layer_norm_eps": 1e-5,
        "max_position_embeddings": POSITIONS + 2 * (kind != "bert"),
        "pad_token_id": int(kind != "bert"),
        "type_vocab_size": 2 if kind == "bert" else 1,
        "vocab_size": tokenizer.get_vocab_size(),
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


def _weights(config, classes):
    # The old generator's numbers never change, and stored reference outputs depend on them.
    random, weights = np.random.RandomState(0), {}
    on_bert = config["model_type"] == "bert"
    prefix = ("bert." if on_bert else "roberta.") if classes else ""

    def dense(name, inputs, outputs):
        weights[f"{name}.weight"] = random.normal(0, 0.7 * inputs**-0.5, (outputs, inputs))
        weights[f"{name}.bias"] = random.normal(0, 0.05, outputs)

    def norm(name):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.05, WIDTH)

    for name, size, spread in [
        ("word", "vocab_size", 0.1),
        ("position", "max_position_embeddings", 0.02),
        ("token_type", "type_vocab_size", 0.02),
    ]:
        weights[f"{prefix}embeddings.{name}_embeddings.weight"] = random.normal(
            0, spread, (config[size], WIDTH)
        )
    norm(f"{prefix}embeddings")
    for number in range(LAYERS):
        layer = f"{prefix}encoder.layer.{number}"
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            dense(f"{layer}.attention.{name}", WIDTH, WIDTH)
        dense(f"{layer}.intermediate.dense", WIDTH, INNER_WIDTH)
        dense(f"{layer}.output.dense", INNER_WIDTH, WIDTH)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    if classes:
        dense("bert.pooler.dense" if on_bert else "classifier.dense", WIDTH, WIDTH)
        dense("classifier" if on_bert else "classifier.out_proj", WIDTH, classes)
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
