"""How a sentence encoder wants to be used, as its Sentence Transformers files say."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from ..errors import AnasError

METADATA_KEY = "anas.settings"
Pooling = Literal["mean", "cls", "max", "lasttoken", "graph"]
_POOLINGS: tuple[Pooling, ...] = ("mean", "cls", "max", "lasttoken")


@dataclass(frozen=True)
class EncoderSettings:
    pooling: Pooling = "mean"
    """How the vectors of word pieces become one. With "graph", the graph gives that one too."""
    prompt: str = ""

    @classmethod
    def of_folder(cls, folder: Path) -> "EncoderSettings":
        pooling = read_json(folder / "1_Pooling" / "config.json")
        flags = [key.removeprefix("pooling_mode_") for key, value in pooling.items() if value is True]
        named = [str(pooling.get("pooling_mode")), *flags]
        modes = [mode for mode in _POOLINGS if any(name.startswith(mode) for name in named)]
        own = read_json(folder / "config_sentence_transformers.json")
        prompt = (own.get("prompts") or {}).get(own.get("default_prompt_name"), "")
        # The E5 models name their prompt only in their model cards.
        origin = read_json(folder / "config.json").get("_name_or_path")
        name = f"{folder.name} {folder.parent.parent.name} {origin}"
        return cls(
            modes[0] if modes else "mean",
            prompt or "query: " * bool(re.search(r"\be5-(small|base|large)", name)),
        )

    @classmethod
    def of_session(cls, session: Any) -> "EncoderSettings":
        return cls(**json.loads(session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "{}")))

    def stamped(self, graph: bytes) -> bytes:
        """The graph with the settings in its metadata, so that every copy of it keeps them."""
        if self == EncoderSettings():
            return graph
        import onnx

        entry = onnx.StringStringEntryProto(key=METADATA_KEY, value=json.dumps(asdict(self)))
        # Protocol buffers that follow each other are read as one.
        return graph + bytes(onnx.ModelProto(metadata_props=[entry]).SerializeToString())


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise AnasError(f"{path} is not a JSON object: {error}") from None
