"""A model's fine-tuned bi-encoder as a folder for Sentence Transformers, with its card."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from anas.data import catalogue, hub
from anas.data.pretrained.conversion import encoder_graph
from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.saving import save_sentence_model
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder, open_tokenizer
from anas.features.encoder_settings import EncoderSettings
from anas.features.pieces import InputFormat
from anas.model.card import CARD_FILE, code, credit, front_matter, read_facts
from anas.model.exporting import check_export
from anas.model.manifest import Manifest, Member
from anas.model.transformer_scorer import GRAPH, SETTINGS, TOKENIZER, TransformerMember
from anas.tools.files import replacing

CHECKING_TEXTS = ("How do I reset my password?", "Order 1032 arrived late, and the box was open.", "Été")
LEAST_COSINE = 0.95
"""Between a text's two vectors. The rounding in an int8 member costs up to about 0.02."""


def write_sentence_transformer(
    out: Path, manifest: Manifest, member: Member, *, model: Path, members: Path
) -> float:
    """Write `member`, whose files are in `members`. Returns the least cosine of duplicates."""
    from anas.data.pretrained.stored_graph import StoredGraph

    check_export(out, manifest, model)
    files = {
        suffix: (members / (member.name + suffix)).read_bytes() for suffix in (GRAPH, TOKENIZER, SETTINGS)
    }
    settings = json.loads(files[SETTINGS])
    reading = InputFormat(**settings["reading"])
    start = _starting_model(member.blueprint["model"])
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch:
        scratch.mkdir()
        save_sentence_model(
            scratch,
            start,
            StoredGraph(files[GRAPH]).trained_weights(),
            open_tokenizer(files[TOKENIZER], members),
            prompt=reading.prompt,
            most_pieces=reading.tokens // 2,
        )
        if not _answers_alike(scratch, TransformerMember(files, member.name), reading):
            raise AnasError(
                f"{start.pipeline.name} is no longer the model that the bi-encoder was fine-tuned from, "
                "so the export would give other vectors."
            )
        card = _card(manifest, member, settings, read_facts(model))
        (scratch / CARD_FILE).write_text(card, encoding="utf-8", errors="replace")
    return _least_cosine(manifest, member, settings)


def _starting_model(name: str) -> Pretrained:
    try:
        return Pretrained.open(hub.locate_model(name, catalogue.Form.WEIGHTS))
    except AnasError as error:
        raise AnasError(
            f"This export needs the model that the bi-encoder was fine-tuned from. {error}"
        ) from None


def _answers_alike(folder: Path, member: TransformerMember, reading: InputFormat) -> bool:
    settings = EncoderSettings(prompt=reading.prompt, most_pieces=reading.tokens // 2)
    written = Pretrained.open(folder)
    try:
        encoder = SentenceEncoder(encoder_graph(written) + settings.stamp, written.tokenizer, folder)
    except AnasError:  # The weights do not fit together.
        return False
    vectors = encoder.encode(CHECKING_TEXTS)
    expected = member.vectors(CHECKING_TEXTS)
    return vectors.shape == expected.shape and bool(
        np.all(np.sum(vectors * expected, axis=1) >= LEAST_COSINE)
    )


def _decides_alone(manifest: Manifest, member: Member) -> bool:
    return len(manifest.members) == 1 and member.weight > 0


def _least_cosine(manifest: Manifest, member: Member, line: dict[str, Any], scarcity: float = 1.0) -> float:
    """Where the threshold lies on the member's `line` from a cosine to a logit."""
    threshold = min(max(manifest.threshold, 1e-9), 1 - 1e-9)
    logit = math.log(scarcity * threshold / (1 - threshold))
    if _decides_alone(manifest, member):
        logit = (logit - manifest.intercept) / member.weight
    return float(np.clip((logit - line["shift"]) / line["scale"], -1, 1))


def _card(manifest: Manifest, member: Member, settings: dict[str, Any], facts: dict[str, Any]) -> str:
    start = credit(member.blueprint["model"])
    cosine = _least_cosine(manifest, member, settings)
    lines = front_matter(
        {
            "library_name": "sentence-transformers",
            "pipeline_tag": "sentence-similarity",
            "tags": ["sentence-transformers", "anas"],
            "base_model": start["name"] if start["licence"] else None,
        }
    )
    lines += ["# A sentence encoder that finds duplicates", ""]
    lines.append(
        f"anas fine-tuned it from {code(start['name'])} ({start['licence'] or 'see its own licence'})."
    )
    data = facts.get("data")
    if data:
        lines.append(
            f"It learned from {data['train']:,} of the {data['pairs']:,} pairs of {code(data['name'])}."
        )
    lines += ["", "## Threshold", "", f"Two texts are duplicates from a cosine of {cosine:.3f}."]
    if not _decides_alone(manifest, member):
        lines.append(
            "That is an estimate from its training pairs, since the threshold was chosen for a model in "
            "which this encoder is one member. Check it on some of your own pairs."
        )
    if manifest.scarcity != 1:
        raised = _least_cosine(manifest, member, settings, manifest.scarcity)
        lines.append(
            f"Among the neighbours in a whole collection, of which fewer are duplicates, use {raised:.3f}."
        )
    lines += [
        *("", "## Use", "", "```python"),
        "from sentence_transformers import SentenceTransformer",
        "",
        'model = SentenceTransformer(".")  # This folder.',
        'first, second = model.encode(["first text", "second text"])',
        f"print(first @ second >= {cosine:.3f})",
        *("```", ""),
        f"It reads the first {settings['reading']['tokens'] // 2} word pieces of a text.",
        "Unlike anas, it does not take markup, quoted replies and boilerplate out of a text first.",
    ]
    return "\n".join(lines) + "\n"
