"""A copy of a model that can also be used where anas is not installed."""

import shutil
from collections.abc import Callable
from pathlib import Path

from anas.errors import AnasError
from anas.model.card import PARTS, read_facts, write_card
from anas.model.checksums import check_files
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.model.writing import write_model
from anas.tools.files import is_empty_folder

FEED_PACKAGE = "anas_feed"


def write_export(
    out: Path,
    manifest: Manifest,
    *,
    model: Path,
    members: Path,
    complete: Callable[[Path], None] = lambda folder: None,
) -> None:
    """`members` holds the members' files, and `model` all else. `complete` may add files."""
    stored = check_export(out, manifest, model)
    shared = stored.sizes.keys() - {MANIFEST_FILE, *(file.name for file in stored.files_in(model))}

    def copy_features(target: Path) -> None:
        for name in shared:
            shutil.copyfile(model / name, target / name)
        complete(target)

    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    write_model(out, manifest, members, copy_features)
    _write_feed(out / FEED_PACKAGE)
    facts = read_facts(model)
    if manifest.members != stored.members:
        # The figures are those of the delivered model alone.
        facts |= dict.fromkeys([*PARTS, "warning"])
    write_card(out, manifest, facts)


def check_export(out: Path, manifest: Manifest, model: Path) -> Manifest:
    """Refuse a folder `out` that is in use, and a damaged `model`. Returns that model's own manifest."""
    if out.exists() and not is_empty_folder(out):
        raise AnasError(f"{out} already exists, and is never overwritten. Name a new or empty folder.")
    stored = Manifest.load(model)
    # The copy gets new checksums or none, which would hide any damage.
    check_files(model, manifest.checksums or stored.checksums)
    return stored


def _write_feed(package: Path) -> None:
    """The very modules that feed the members in anas, as a package of their own. anas never imports it."""
    source = Path(__file__).parents[1]
    for name in ("features", "text"):
        shutil.copytree(source / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(source / "errors.py", package / "errors.py")
    (package / "__init__.py").write_text("from .features.feeder import Feeder\n", encoding="utf-8")
