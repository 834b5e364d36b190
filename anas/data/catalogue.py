"""The pretrained models that anas knows by name: where each is published, its licence and its size."""

from dataclasses import dataclass
from enum import Enum


class Form(Enum):
    """The file that holds a model's weights. Its tokenizer.json and settings come with it."""

    WEIGHTS = "model.safetensors"
    GRAPH = "onnx/model.onnx"


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str = "main"
    sha256: str | None = None
    """Of the weights. With it, a mirror that holds only the main branch can stand in for the revision."""

    @property
    def revisions(self) -> tuple[str, ...]:
        return (self.revision, "main") if self.sha256 else (self.revision,)


@dataclass(frozen=True)
class BuiltIn:
    licence: str
    layers: int
    width: int
    """With `layers`, it tells what the model costs before it is downloaded."""
    sources: dict[Form, Source]


ENGLISH = "all-MiniLM-L6-v2"
MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "nli-MiniLM2-L6-H768"
LARGER_ENGLISH = "all-MiniLM-L12-v2"
LARGER_MULTILINGUAL = "paraphrase-multilingual-mpnet-base-v2"
ROBERTA = "roberta-base"
MPNET = "all-mpnet-base-v2"
DEBERTA = "nli-deberta-v3-xsmall"
LARGER_DEBERTA = "nli-deberta-v3-base"
_MULTILINGUAL = f"sentence-transformers/{MULTILINGUAL}", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_MPNET = f"sentence-transformers/{MPNET}", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
BUILT_IN = {
    ENGLISH: BuiltIn(
        licence="Apache-2.0",
        layers=6,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{ENGLISH}",
                "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
                "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            ),
            Form.GRAPH: Source(
                f"Xenova/{ENGLISH}",
                "751bff37182d3f1213fa05d7196b954e230abad9",
                "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
            ),
        },
    ),
    MULTILINGUAL: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                *_MULTILINGUAL, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
            ),
            Form.GRAPH: Source(*_MULTILINGUAL),
        },
    ),
    INFERENCE: BuiltIn(
        licence="Apache-2.0",
        layers=6,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"cross-encoder/{INFERENCE}",
                "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
                "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
            )
        },
    ),
    LARGER_ENGLISH: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{LARGER_ENGLISH}",
                "a50ef00143b4d5391434df20ae11632588ac25be",
                "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
            )
        },
    ),
    LARGER_MULTILINGUAL: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{LARGER_MULTILINGUAL}",
                "4328cf26390c98c5e3c738b4460a05b95f4911f5",
                "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a",
            )
        },
    ),
    ROBERTA: BuiltIn(
        licence="MIT",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"FacebookAI/{ROBERTA}",
                "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
                "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
            )
        },
    ),
    MPNET: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(*_MPNET, "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658"),
            Form.GRAPH: Source(*_MPNET),
        },
    ),
    DEBERTA: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"cross-encoder/{DEBERTA}",
                "a150876415327c80daeff35ca6f68f5ed8cf5c24",
                "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
            )
        },
    ),
    LARGER_DEBERTA: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"cross-encoder/{LARGER_DEBERTA}",
                "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
                "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
            )
        },
    ),
}


def built_in_name(name: str) -> str | None:
    """The key of `BUILT_IN` that a short name or a full id stands for."""
    for key, model in BUILT_IN.items():
        if name in (key, model.sources[Form.WEIGHTS].repository):
            return key
    return None
