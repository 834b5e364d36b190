"""Changing an index. A small change is made where it stands; a large one makes the database anew."""

import logging
import os
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from anas.index import archive
from anas.index.building import add_entries, build
from anas.index.database import Database, State
from anas.index.entries import Entry
from anas.index.folder import IndexFolder, Version
from anas.index.losses import check_mirror, check_replacements
from anas.index.searching import Searcher
from anas.index.teaching import lesson_for
from anas.matching.inputs import Model, as_matcher
from anas.matching.pipeline import Answer
from anas.model.matcher import Matcher, opening
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.encoders.choice import EncoderName, check_encoder
from anas.retrieval.progress import MapFunction
from anas.retrieval.retrievers.vectors import Codes
from anas.retrieval.vector_cache import cached_vectors
from anas.tools.wording import counted

log = logging.getLogger(__name__)

REBUILD_SHARE = 0.25
"""Once changes reach this share of the size at the last build, what was learned then is learned again."""


@dataclass(frozen=True)
class Mirror:
    """Remove all that is not among a request's entries, which are the usable rows of a file."""

    skipped: Collection[str] = ()
    """Ids that the file's other rows may have. Their entries stay."""
    damage: str | None = None
    """Why the file may have further entries that cannot be told."""


@dataclass(frozen=True, kw_only=True)
class UpdateRequest:
    entries: Sequence[Entry] = ()
    """A `numbered` one gets its id here, unless the index has its text already. Empty texts are left out."""
    remove: Sequence[str] = ()
    mirror: Mirror | None = None
    force: bool = False
    """Go ahead even where texts seem to be lost by mistake."""
    model: Model | None = None
    encoder: EncoderName | None = None
    """For these two, None keeps what the index has."""
    answers: Sequence[Answer] = ()
    """They replace what earlier ones have taught."""
    settings: dict[str, Any] = field(default_factory=dict)
    map_function: MapFunction = map
    remember: bool = False
    """Whether vectors come from the user's cache, and go there."""

    def encode(self, encoder: Encoder, texts: Sequence[str]) -> Codes:
        if self.remember:
            return cached_vectors(encoder, texts, self.map_function)
        return encoder.encode(texts, self.map_function)


@dataclass(frozen=True)
class UpdateResult:
    ids: list[str | None]
    """What each of the request's entries is called in the index."""
    added: int
    replaced: int
    removed: int
    size: int
    has_model: bool


@dataclass
class _Plan:
    highest: int
    ids: list[str | None] = field(default_factory=list)
    given: dict[str, Entry] = field(default_factory=dict)
    old: dict[str, Entry] = field(default_factory=dict)
    """What the index has under the ids of `given`."""
    removed: set[str] = field(default_factory=set)

    @property
    def written(self) -> list[Entry]:
        # A row that has only moved in its file is no change.
        return [
            new
            for id, new in self.given.items()
            if id not in self.old or replace(self.old[id], origin=new.origin) != new
        ]


def update(folder: IndexFolder, request: UpdateRequest) -> UpdateResult:
    # What cannot be opened must neither spoil a working index nor leave a new folder behind.
    matcher = as_matcher(request.model)
    if request.encoder is not None:
        check_encoder(request.encoder)
    with archive.locked(folder.path):
        version = folder.read(lambda version: version) if archive.is_index(folder.path) else None
        settings = _settings(
            folder.path, version.settings if version else archive.Settings(), request, matcher
        )
        before = version.settings if version else settings
        # An index that goes by a model's vectors follows its model.
        has_vectors = matcher and (
            matcher.has_bi_encoder or (before.model and before.encoder == before.model)
        )
        if request.encoder is None and settings.model != before.model and has_vectors:
            request = replace(request, encoder="auto")
        if version and isinstance(version.snapshot, Searcher):
            plan, size = _change(folder.path, version, version.snapshot, settings, request)
        else:
            entries = version.snapshot.all_entries() if version else []
            plan = _plan(request, _highest([each.id for each in entries]), _finder(entries), entries)
            entries = _applied(plan, entries)
            size = len(entries)
            # An index of format 1 has no encoder, and keeps what it has like any other.
            encoder = request.encoder or ("none" if version else "auto")
            build(folder.path, settings, entries, plan.highest, None, {}, encoder, request.encode)
            if version and not request.encoder:
                log.info("The index now has the newest format. To match by meaning too, add --encoder auto.")
        if request.answers:
            folder.read(partial(_teach, folder.path, request.answers))
    return UpdateResult(
        plan.ids,
        len(plan.given) - len(plan.old),
        len(plan.old),
        len(plan.removed),
        size,
        settings.model is not None,
    )


def _teach(folder: Path, answers: Sequence[Answer], version: Version) -> None:
    assert isinstance(version.snapshot, Searcher)
    if version.matcher and version.matcher.scale:
        log.warning("The labels are not used, since a graded model's scores keep their scale.")
        return
    taught = replace(version.settings.untuned(), lesson=dict(lesson_for(version, answers)))
    archive.write(folder, taught, version.snapshot.centroids)
    log.info(f"The index has learned from {counted(len(answers), 'label')}.")
    if version.settings.threshold is not None:
        log.warning("The saved threshold no longer holds. `anas evaluate --save` chooses a new one.")


def _change(
    folder: Path, version: Version, index: Searcher, settings: archive.Settings, request: UpdateRequest
) -> tuple[_Plan, int]:
    with index.transaction() as database:
        state = database.state()
        everything = [each.entry for each in database.stored()] if request.mirror else []
        plan = _plan(request, int(state.highest), partial(_find_stored, database), everything)
        written = plan.written
        changes = state.changes + len(written) + len(plan.removed)
        size = state.size + len(plan.given) - len(plan.old) - len(plan.removed)
        # A new model and new texts must appear in one step, and only a new database allows that.
        is_both = changes > state.changes and settings != version.settings
        is_old = version.settings.format < archive.FORMAT
        if request.encoder is not None or is_both or is_old or changes > REBUILD_SHARE * state.fitted:
            stored = database.stored()
            known = (
                dict(zip((each.folded for each in stored), database.vectors(stored), strict=True))
                if index.encoder
                else {}
            )
            entries = _applied(plan, [each.entry for each in stored])
            del stored
            build(
                folder, settings, entries, plan.highest, index.encoder, known, request.encoder, request.encode
            )
            return plan, size
    if settings != version.settings:
        archive.write(folder, settings, index.centroids)
    if changes > state.changes:
        folded = [index.folded(entry.text) for entry in written]
        codes = index.encode([entry.text for entry in written], request.encode)
        with index.transaction(write=True) as database:
            for id in (*plan.removed, *(entry.id for entry in written)):
                if old := database.find("id", id):
                    database.remove(old)
            add_entries(database, written, folded, codes, index.centroids, size)
            database.set_state(State(size, state.fitted, changes, str(plan.highest)))
    return plan, size


def _settings(
    folder: Path, settings: archive.Settings, request: UpdateRequest, matcher: Matcher | None
) -> archive.Settings:
    if request.model is not None and matcher is not None:
        name = archive.keep(folder, "model", partial(_copy_model, request.model))
        if name != settings.model:
            settings = replace(settings.untuned(), model=name, model_influence=matcher.influence)
    if settings.group_column is None and any(entry.group for entry in request.entries):
        settings = replace(settings, group_column="group")
    columns = dict.fromkeys(
        [*settings.stored_columns, *(name for each in request.entries for name in each.fields)]
    )
    return replace(settings, format=archive.FORMAT, stored_columns=list(columns), **request.settings)


def _copy_model(model: Model, copy: Path) -> None:
    if not isinstance(model, str | os.PathLike):
        return model.save(copy)
    with opening(model) as source:
        shutil.copytree(source, copy, copy_function=shutil.copyfile)
    # The source may be read-only, and the copy must be removable.
    for path in (copy, *filter(Path.is_dir, copy.rglob("*"))):
        path.chmod(path.stat().st_mode | 0o700)


def _plan(
    request: UpdateRequest,
    highest: int,
    find: Callable[[str, str], Entry | None],
    everything: Sequence[Entry],
) -> _Plan:
    """`everything` is needed only for a mirror."""
    plan = _Plan(max(highest, _highest([entry.id for entry in request.entries if not entry.numbered])))
    held_texts = set()
    for number, entry in enumerate(request.entries, plan.highest + 1):
        held = find(*(("text", entry.text) if entry.numbered else ("id", entry.id))) if entry.text else None
        if entry.numbered and held:
            held_texts.add(entry.text)
            plan.ids.append(held.id)
            if (entry.group or entry.fields) and (entry.group, entry.fields) != (held.group, held.fields):
                plan.given[held.id] = replace(held, group=entry.group, fields=entry.fields)
                plan.old[held.id] = held
        elif entry.text:
            if entry.numbered:
                entry = replace(entry, id=str(number))
                plan.highest = number
            if held:
                # An update of the text alone keeps the group and the stored columns.
                group = held.group if entry.group is None else entry.group
                entry = replace(entry, group=group, fields={**held.fields, **entry.fields})
                plan.old[entry.id] = held
            plan.given[entry.id] = entry
            plan.ids.append(entry.id)
        else:
            plan.ids.append(None)
    plan.removed = {id for id in request.remove if find("id", id)}
    plan.removed -= plan.given.keys()
    if not request.force:
        check_replacements([(old, plan.given[id]) for id, old in plan.old.items()])
    if request.mirror:
        accounted = {*plan.given, *plan.removed, *request.mirror.skipped}
        lacking = [each for each in everything if each.id not in accounted and each.text not in held_texts]
        if not request.force:
            damage = request.mirror.damage or _cut_short(request.entries[-1], plan, lacking)
            check_mirror(len(lacking), len(everything), damage)
        plan.removed |= {entry.id for entry in lacking}
    return plan


def _cut_short(last: Entry, plan: _Plan, lacking: Sequence[Entry]) -> str | None:
    """A file that was cut within a text ends in the beginning of one that the index holds."""
    held = lacking if last.numbered else [plan.old.get(last.id, last)]
    if last.text and any(each.text != last.text and each.text.startswith(last.text) for each in held):
        return "the file ends in the middle of a text"
    return None


def _applied(plan: _Plan, entries: Sequence[Entry]) -> list[Entry]:
    return list(
        ({entry.id: entry for entry in entries if entry.id not in plan.removed} | plan.given).values()
    )


def _finder(entries: Sequence[Entry]) -> Callable[[str, str], Entry | None]:
    tables = {"id": {each.id: each for each in entries}, "text": {each.text: each for each in entries}}
    return lambda kind, name: tables[kind].get(name)


def _find_stored(database: Database, kind: str, name: str) -> Entry | None:
    return stored.entry if (stored := database.find(kind, name)) else None


def _highest(ids: Sequence[str]) -> int:
    return max((int(id) for id in ids if id.isdecimal() and len(id) < 100), default=0)
