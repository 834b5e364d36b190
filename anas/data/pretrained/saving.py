"""A fine-tuned model in the files that Sentence Transformers loads, written without PyTorch."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.operations import Weights
from anas.data.pretrained.pipeline import WEIGHTS_FILE
from anas.errors import AnasError
from anas.tools.files import write_json

_OF_THE_START_ALONE = ("_name_or_path", "architectures", "id2label", "label2id", "dtype", "torch_dtype")
_POOLER = ("pooler.dense.weight", "pooler.dense.bias")


def save_sentence_model(
    folder: Path, start: Pretrained, changed: Weights, tokenizer: Any, *, prompt: str, most_pieces: int
) -> None:
    """Write `start` with the table and kernels of `changed`, up to the last layer that has any.

    The files are in the oldest form, which every release of Sentence Transformers reads.
    """
    _save_transformer(folder, start, changed)
    _save_tokenizer(folder, tokenizer, start.backbone.config.get("pad_token_id") or 0, most_pieces)
    _save_modules(folder, start)
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": most_pieces, "do_lower_case": False})
    settings: dict[str, Any] = {"similarity_fn_name": "cosine"}
    if prompt:
        # Duplicates are texts of one kind, so a document gets the query's prompt.
        settings |= {"prompts": {"query": prompt, "document": prompt}, "default_prompt_name": "query"}
    write_json(folder / "config_sentence_transformers.json", settings)


def _save_transformer(folder: Path, start: Pretrained, changed: Weights) -> None:
    from safetensors.numpy import save

    layers = sum(name.endswith("/query/kernel") for name in changed)
    config, tensors = start.backbone.saved(start.read, layers, changed)
    # Nothing uses BERT's pooler, but transformers warns of a model that lacks it.
    with suppress(AnasError):
        tensors |= start.read({name: name for name in _POOLER})
    contiguous = {name: np.ascontiguousarray(values) for name, values in tensors.items()}
    (folder / WEIGHTS_FILE).write_bytes(save(contiguous, {"format": "pt"}))
    write_json(folder / "config.json", {key: config[key] for key in config if key not in _OF_THE_START_ALONE})


def _save_tokenizer(folder: Path, tokenizer: Any, padding_id: int, most_pieces: int) -> None:
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    settings = {
        # The class of an architecture would rebuild parts of the tokenizer. This one takes it as it is.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "pad_token": tokenizer.id_to_token(padding_id),
        "model_max_length": most_pieces,
        "model_input_names": ["input_ids", "attention_mask"],
    }
    write_json(folder / "tokenizer_config.json", settings)


def _save_modules(folder: Path, start: Pretrained) -> None:
    pooling = start.pipeline.pooling or "mean"
    settings = {
        "word_embedding_dimension": start.backbone.width,
        "pooling_mode_cls_token": pooling == "cls",
        "pooling_mode_mean_tokens": pooling == "mean",
        "pooling_mode_max_tokens": pooling == "max",
    }
    (folder / "1_Pooling").mkdir()
    write_json(folder / "1_Pooling" / "config.json", settings)
    for number, dense in enumerate(start.pipeline.dense, 2):
        (folder / f"{number}_Dense").mkdir()
        for name in ("config.json", WEIGHTS_FILE):
            shutil.copyfile(dense.folder / name, folder / f"{number}_Dense" / name)
    kinds = ["Transformer", "Pooling", *["Dense"] * len(start.pipeline.dense), "Normalize"]
    modules = [
        {
            "idx": number,
            "name": str(number),
            "path": f"{number}_{kind}" if number else "",
            "type": f"sentence_transformers.models.{kind}",
        }
        for number, kind in enumerate(kinds)
    ]
    write_json(folder / "modules.json", modules)
