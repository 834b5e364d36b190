"""A tiny but real sentence encoder: an ONNX graph and its tokenizer."""

from pathlib import Path
from string import ascii_lowercase, digits, punctuation

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from anas.retrieval.encoders.base import PieceEncoder

DIMENSIONS = 16
INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def write_tiny_encoder(
    folder: Path, *, inputs: tuple[str, ...] = INPUTS, pooled: bool = False, integers: int = TensorProto.INT64
) -> Path:
    """Write model.onnx and tokenizer.json, and return `folder`. Texts of like letters get like vectors."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    random = np.random.default_rng(0)
    table = random.normal(size=(tokenizer.get_vocab_size(), DIMENSIONS)).astype(np.float32)
    constants = {"table": table, "across": np.array([1])}
    nodes = [
        helper.make_node("Gather", ["table", inputs[0]], ["pieces"]),
        # As in a transformer, each piece sees the others, so any padding would show.
        helper.make_node("ReduceMean", ["pieces", "across"], ["context"]),
        helper.make_node("Add", ["pieces", "context"], ["last_hidden_state"]),
    ]
    outputs = {"last_hidden_state": ["texts", "pieces", DIMENSIONS]}
    if pooled:
        nodes.append(helper.make_node("ReduceMax", ["pieces", "across"], ["sentence_embedding"], keepdims=0))
        outputs["sentence_embedding"] = ["texts", DIMENSIONS]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(name, integers, ["texts", "pieces"]) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in outputs.items()],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    save(model, folder / "model.onnx")
    return folder


def encoded_texts(monkeypatch) -> list[str]:
    """A list that gets each text that a collection's encoder reads from now on."""
    encoded = []
    codes = PieceEncoder._codes

    def noting(encoder, texts):
        encoded.extend(texts)
        return codes(encoder, texts)

    monkeypatch.setattr(PieceEncoder, "_codes", noting)
    return encoded


def _tokenizer() -> Tokenizer:
    letters = ascii_lowercase + digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *punctuation, *(f"##{one}" for one in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    # The published all-MiniLM-L6-v2 comes with these settings too.
    tokenizer.enable_padding(length=128)
    tokenizer.enable_truncation(128)
    return tokenizer
