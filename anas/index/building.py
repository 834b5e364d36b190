"""Making an index's database from all of its entries, and learning from them what the archive keeps."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.index import archive
from anas.index.database import Database, State, Stored, transaction
from anas.index.entries import Entry
from anas.model.matcher import load
from anas.retrieval.encoders.base import Encode, Encoder
from anas.retrieval.encoders.choice import EncoderName, choose_encoder
from anas.retrieval.progress import parts
from anas.retrieval.retrievers.fusion import weight_of_meaning
from anas.retrieval.retrievers.terms import count_parts, rarity, share_of_codes, terms, weigh
from anas.retrieval.retrievers.vectors import EXAMPLES_A_CELL, Codes, cell_count, restore, with_faiss
from anas.text.folding import fold
from anas.text.preparation import Preparation
from anas.tools.notices import reporting

MOST_IN_ONE_CELL = 8000
"""A query reads about so many vectors in any case."""


def build(
    folder: Path,
    settings: archive.Settings,
    entries: Sequence[Entry],
    highest: int,
    encoder: Encoder | None,
    known: Mapping[str, Codes],
    new_encoder: EncoderName | None,
    encode: Encode,
) -> None:
    """`known` are the vectors that `encoder`, the index's own so far, gave to folded texts."""
    with reporting("Preparing texts"):
        preparation, cleaned = Preparation.learn([entry.text for entry in entries])
        folded = list(map(fold, cleaned))
    if new_encoder is not None:
        matcher = load(folder / settings.model) if settings.model and new_encoder == "auto" else None
        before = encoder
        encoder = choose_encoder(new_encoder, folded, matcher, before)
        is_same = before and encoder and before.digest == encoder.digest
        known = known if is_same and not settings.encodes_folded else {}
        settings = replace(settings, encodes_folded=False)
        name = _keep(folder, encoder, settings) if encoder else None
        if name != settings.encoder:
            settings = replace(settings.untuned(), encoder=name)
    read = folded if settings.encodes_folded else cleaned
    codes = _encode(encoder, read, folded, known, encode) if encoder else None
    del cleaned, read
    centroids = (
        _centroids(codes)
        if codes is not None and len(codes) > MOST_IN_ONE_CELL
        else np.zeros((0, 0), np.float32)
    )
    path = folder / f"texts-{secrets.token_hex(8)}.sqlite"
    _create_as_private_as(path, [folder / name for name in (archive.ARCHIVE_FILE, settings.database) if name])
    with transaction(path, create=True) as database:
        codes_share = add_entries(database, entries, folded, codes, centroids, len(entries))
        database.set_state(State(len(entries), len(entries), 0, str(highest)))
    weight = weight_of_meaning(encoder.trust, codes_share) if encoder else 0
    learned = replace(
        settings,
        database=path.name,
        weight_of_meaning=weight,
        boilerplate=sorted(preparation.boilerplate),
        preparation_version=preparation.version,
    )
    archive.write(folder, learned, centroids)


def add_entries(
    database: Database,
    entries: Sequence[Entry],
    folded: Sequence[str],
    codes: Codes | None,
    centroids: NDArray[np.float32],
    size: int,
) -> float:
    """`size` counts these too. Returns their `share_of_codes`."""
    with reporting("Counting words"):
        vocabulary, counts = count_parts(folded, terms)
        weights = weigh(counts, rarity(database.texts_with(vocabulary) + np.bincount(counts.columns), size))
    cells = np.zeros(len(entries), np.int64)
    if codes is not None and len(centroids):
        for part in parts(len(codes), 4096, "Sorting vectors into cells"):
            cells[part] = (codes[part].astype(np.float32) @ centroids.T).argmax(axis=1)
    first = database.next_row()
    rows = range(first, first + len(entries))
    with reporting("Writing the index"):
        database.add(list(map(Stored, rows, entries, folded, cells.tolist())), vocabulary, weights, codes)
    return share_of_codes(vocabulary, weights)


def _keep(folder: Path, encoder: Encoder, settings: archive.Settings) -> str:
    if settings.model and settings.model.endswith(encoder.digest):
        return settings.model

    def save(copy: Path) -> None:
        copy.mkdir()
        encoder.save(copy)

    return archive.keep(folder, "encoder", save)


def _encode(
    encoder: Encoder, texts: Sequence[str], folded: Sequence[str], known: Mapping[str, Codes], encode: Encode
) -> Codes:
    """Texts that fold alike share a vector."""
    new = {key: text for key, text in zip(folded, texts, strict=True) if key not in known}
    vectors = {**known, **dict(zip(new, encode(encoder, list(new.values())), strict=True))}
    return np.array([vectors[text] for text in folded], np.int8).reshape(-1, encoder.dimensions)


def _centroids(codes: Codes) -> NDArray[np.float32]:
    cells = cell_count(len(codes))

    def cluster(faiss: Any) -> NDArray[np.float32]:
        means = faiss.Kmeans(codes.shape[1], cells, niter=8, spherical=True, min_points_per_centroid=1)
        means.train(restore(codes[:: max(1, len(codes) // (cells * EXAMPLES_A_CELL))]))
        return np.asarray(means.centroids, np.float32)

    with reporting("Clustering vectors"):
        return with_faiss(cluster)


def _create_as_private_as(path: Path, others: list[Path]) -> None:
    modes = [other.stat().st_mode & 0o777 for other in others if other.exists()]
    path.touch()
    if modes:
        path.chmod(modes[0] & modes[-1])
