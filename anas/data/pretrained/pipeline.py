"""What Sentence Transformers does before and after a model's transformer, as the model's folder says."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from anas.errors import AnasError

WEIGHTS_FILE = "model.safetensors"
_WITHOUT_EFFECT = ("Transformer", "Normalize", "Dropout")
"""On the direction of a vector, once the transformer has run."""
_ACTIVATIONS = {
    "torch.nn.modules.activation.Tanh": "tanh",
    "torch.nn.modules.activation.GELU": "gelu",
    "torch.nn.modules.activation.ReLU": "relu",
    "torch.nn.modules.linear.Identity": "identity",
}
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True, kw_only=True)
class Dense:
    """A dense layer after the pooling."""

    folder: Path
    outputs: int
    has_bias: bool
    activation: str


@dataclass(frozen=True, kw_only=True)
class SentencePipeline:
    name: str
    """Of the model, for messages."""
    prompt: str
    lower_case: bool
    most_pieces: int | None
    """In one text, where the model declares a limit."""
    pooling: str | None
    """That of a sentence model. Modes whose vectors are joined have a + between them."""
    dense: tuple[Dense, ...]
    unsupported: tuple[str, ...]
    """Its other modules, as in "has ...". Only a graph that holds them can reproduce the model."""

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        name = model_name(folder)
        modules = _modules(folder)
        own = read_json(folder / "config_sentence_transformers.json")
        transformer = read_json(folder / "sentence_bert_config.json")
        pooling = _pooling_settings(name, modules)
        prompt = _prompt(folder, own)
        if prompt and not pooling.get("include_prompt", True):
            raise cannot_reproduce(name, "leaves its prompt out of its pooling")
        if own.get("truncate_dim"):
            raise cannot_reproduce(name, "cuts its vectors short (truncate_dim)")
        # Newer saves keep the limit with the tokenizer alone.
        tokenizer_limit = read_json(folder / "tokenizer_config.json").get("model_max_length")
        dense, unsupported = _after_pooling(modules)
        mode = _pooling(pooling) if pooling else None
        # It differs from the mean in length alone, to which only a dense layer is sensitive.
        if mode == "mean_sqrt_len_tokens" and not dense:
            mode = "mean"
        return cls(
            name=name,
            prompt=prompt,
            lower_case=transformer.get("do_lower_case", False),
            most_pieces=transformer.get("max_seq_length") or tokenizer_limit,
            pooling=mode,
            dense=tuple(dense),
            unsupported=tuple(unsupported),
        )

    def check(self, poolings: Collection[str], *, allow_dense: bool) -> None:
        """Refuse a model that is more than a transformer, one of these poolings and dense layers."""
        if self.unsupported:
            raise cannot_reproduce(self.name, self.unsupported[0])
        if self.pooling and self.pooling not in poolings:
            raise cannot_reproduce(self.name, f"pools its word pieces by {self.pooling}")
        if self.dense and not allow_dense:
            raise AnasError(
                f"The ONNX graph of {self.name} lacks the model's Dense module. "
                f"Name a folder that has its {WEIGHTS_FILE}."
            )

    def limit(self, most: int) -> int:
        return min(self.most_pieces or most, most)

    def tokenizer(self, path: Path) -> bytes:
        """The content of a tokenizer.json, with the model's lower-casing made part of it."""
        if not self.lower_case:
            return path.read_bytes()
        tokenizer = read_json(path)
        steps = [{"type": "Lowercase"}, *filter(None, [tokenizer.get("normalizer")])]
        return json.dumps(tokenizer | {"normalizer": {"type": "Sequence", "normalizers": steps}}).encode()


def model_name(folder: Path) -> str:
    """`owner/name` for a folder of the hub's cache, and else the path."""
    repository = folder.parent.parent.name
    if folder.parent.name == "snapshots" and repository.startswith("models--"):
        return repository.removeprefix("models--").replace("--", "/")
    return str(folder)


def read_json(path: Path) -> dict[str, Any]:
    """Empty where there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise AnasError(f"{path} is not a JSON object: {error}") from None


def cannot_reproduce(name: str, trait: str) -> AnasError:
    """Make the error that refuses a model by its name."""
    return AnasError(f"{name} {trait}, which anas cannot reproduce. Choose another model.")


def _modules(folder: Path) -> list[tuple[str, Path]]:
    """Each module's class and folder. Without modules.json, folders like 1_Pooling tell them."""
    path = folder / "modules.json"
    if not path.is_file():
        return [(each.name[2:], each) for each in sorted(folder.glob("[1-9]_*")) if each.is_dir()]
    try:
        return [(_class_name(each["type"]), folder / each["path"]) for each in json.loads(path.read_bytes())]
    except (ValueError, TypeError, KeyError) as error:
        raise AnasError(f"{path} is not a list of modules: {error}") from None


def _pooling_settings(name: str, modules: list[tuple[str, Path]]) -> dict[str, Any]:
    """Empty for a model without a pooling."""
    folder = dict(modules).get("Pooling")
    if folder is None:
        return {}
    settings = read_json(folder / "config.json")
    if not settings:
        raise AnasError(f"{name} is incomplete: it lacks {folder.name}/config.json.")
    return settings


def _after_pooling(modules: list[tuple[str, Path]]) -> tuple[list[Dense], list[str]]:
    """The dense layers, and in words what else would change a vector."""
    dense = []
    unsupported = []
    before: list[str] = []
    for kind, folder in modules:
        if kind == "Dense":
            settings = read_json(folder / "config.json")
            activation = settings.get("activation_function", "torch.nn.modules.activation.Tanh")
            ends = {settings.get(f"module_{end}_name") or "sentence_embedding" for end in ("input", "output")}
            if "out_features" not in settings or not (folder / WEIGHTS_FILE).is_file():
                unsupported.append(f"has a Dense module without its config.json and {WEIGHTS_FILE}")
            elif "Pooling" not in before or "Normalize" in before or ends != {"sentence_embedding"}:
                unsupported.append("has a Dense module that does not follow its pooling")
            elif settings.get("use_residual"):
                unsupported.append("has a Dense module with a residual connection")
            elif activation not in _ACTIVATIONS:
                unsupported.append(f"has a Dense module with the activation {activation}")
            else:
                layer = Dense(
                    folder=folder,
                    outputs=settings["out_features"],
                    has_bias=settings.get("bias", True),
                    activation=_ACTIVATIONS[activation],
                )
                dense.append(layer)
        elif kind not in ("Pooling", *_WITHOUT_EFFECT):
            unsupported.append(f"has a {kind} module")
        before.append(kind)
    return dense, unsupported


def _class_name(reference: str) -> str:
    """A class of the model's own code keeps its whole name, and so is never taken for a known one."""
    return reference.rpartition(".")[2] if reference.startswith("sentence_transformers.") else reference


def _prompt(folder: Path, settings: dict[str, Any]) -> str:
    """Models that tell queries from documents are told to read two texts of one kind as queries."""
    prompts = settings.get("prompts") or {}
    if prompt := prompts.get(settings.get("default_prompt_name") or "query"):
        return str(prompt)
    # The E5 models name their prompt only in their model cards.
    names = Path(model_name(folder)).name, read_json(folder / "config.json").get("_name_or_path", "")
    return "query: " if any(re.search(r"\be5-(small|base|large)", name) for name in names) else ""


def _pooling(settings: dict[str, Any]) -> str:
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if settings.get(flag)]
    modes = settings.get("pooling_mode") or flagged or "mean"
    return modes if isinstance(modes, str) else "+".join(modes)
