"""What Sentence Transformers does before and after a model's transformer, as the model's folder says."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from anas.errors import AnasError

_WITHOUT_EFFECT = ("Transformer", "Normalize", "Dropout")
"""On the direction of a vector, once the transformer has run."""
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    name: str
    """Of the model, for messages."""
    prompt: str
    lower_case: bool
    most_pieces: int | None
    """In one text, where the model declares a limit."""
    pooling: str | None
    """That of a sentence model. Modes whose vectors are joined have a + between them."""
    further_modules: tuple[str, ...]

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        name = model_name(folder)
        modules = _modules(folder)
        own = read_json(folder / "config_sentence_transformers.json")
        transformer = read_json(folder / "sentence_bert_config.json")
        pooling = read_json(modules["Pooling"] / "config.json") if "Pooling" in modules else {}
        prompt = _prompt(folder, own)
        if "Pooling" in modules and not pooling:
            raise AnasError(f"{name} is incomplete: it lacks {modules['Pooling'].name}/config.json.")
        if prompt and not pooling.get("include_prompt", True):
            raise _cannot_reproduce(name, "leaves its prompt out of its pooling")
        if own.get("truncate_dim"):
            raise _cannot_reproduce(name, "cuts its vectors short (truncate_dim)")
        # Newer saves keep the limit with the tokenizer alone.
        tokenizer_limit = read_json(folder / "tokenizer_config.json").get("model_max_length")
        return cls(
            name=name,
            prompt=prompt,
            lower_case=transformer.get("do_lower_case", False),
            most_pieces=transformer.get("max_seq_length") or tokenizer_limit,
            pooling=_pooling(pooling) if pooling else None,
            further_modules=tuple(kind for kind in modules if kind not in ("Pooling", *_WITHOUT_EFFECT)),
        )

    def check(self, poolings: Collection[str]) -> None:
        """Refuse a model that is more than a transformer and one of these poolings."""
        if self.further_modules:
            raise _cannot_reproduce(self.name, f"has a {self.further_modules[0]} module")
        if self.pooling and self.pooling not in poolings:
            raise _cannot_reproduce(self.name, f"pools its word pieces by {self.pooling}")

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


def _modules(folder: Path) -> dict[str, Path]:
    """Each module's class and folder. Without modules.json, folders like 1_Pooling tell them."""
    path = folder / "modules.json"
    if not path.is_file():
        return {each.name[2:]: each for each in sorted(folder.glob("[1-9]_*")) if each.is_dir()}
    try:
        return {_class_name(each["type"]): folder / each["path"] for each in json.loads(path.read_bytes())}
    except (ValueError, TypeError, KeyError) as error:
        raise AnasError(f"{path} is not a list of modules: {error}") from None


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
    joined = modes if isinstance(modes, str) else "+".join(modes)
    # It differs from the mean in length alone.
    return "mean" if joined == "mean_sqrt_len_tokens" else joined


def _cannot_reproduce(name: str, trait: str) -> AnasError:
    return AnasError(f"{name} {trait}, which anas cannot reproduce. Choose another model.")
