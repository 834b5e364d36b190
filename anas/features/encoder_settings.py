"""How a sentence encoder wants to be used. Its graph carries this, so that every copy keeps it."""

import json
from dataclasses import asdict, dataclass
from typing import Any

METADATA_KEY = "anas.settings"
MAX_PIECES = 256
POOLINGS = ("mean", "cls", "max", "lasttoken")


@dataclass(frozen=True)
class EncoderSettings:
    pooling: str = "mean"
    """How the vectors of word pieces become one: one of `POOLINGS`, or "graph" where the graph gives it."""
    prompt: str = ""
    most_pieces: int = MAX_PIECES

    @classmethod
    def of_session(cls, session: Any) -> "EncoderSettings":
        return cls(**json.loads(session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "{}")))

    @property
    def stamp(self) -> bytes:
        """The metadata to append to a graph. Protocol buffers that follow each other are read as one."""
        if self == EncoderSettings():
            return b""
        import onnx

        settings = asdict(self)
        if self.most_pieces == MAX_PIECES:
            # Stored runs know their encoder by a digest of bytes that have no such key.
            del settings["most_pieces"]
        entry = onnx.StringStringEntryProto(key=METADATA_KEY, value=json.dumps(settings))
        return bytes(onnx.ModelProto(metadata_props=[entry]).SerializeToString())
