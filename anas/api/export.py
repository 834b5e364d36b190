"""`anas export`: a model folder that can also be used where anas is not installed."""

import os
import shutil
from pathlib import Path

import anas
from anas.ensemble.frontier import frontier_manifest
from anas.errors import AnasError
from anas.features.encoder import GRAPH_FILE, TOKENIZER_FILE
from anas.features.featurizer import VECTORS_FILE, VOCABULARY_FILE
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest
from anas.model.matcher import opening
from anas.model.writing import write_model
from anas.runs.folder import RunFolder

FEED_PACKAGE = "anas_feed"


def export(model: Path, out: Path, frontier: int | None) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise AnasError(f"{out} already exists, and is never overwritten. --out takes a new or empty folder.")
    out = out.resolve()
    with opening(model) as folder:
        manifest, networks = Manifest.load(folder), folder
        incomplete = bool(manifest.lacking_graphs)
        if frontier is not None:
            networks = RunFolder(model).finalists
            manifest = frontier_manifest(networks, frontier)

        def copy_features(target: Path) -> None:
            for name in (VOCABULARY_FILE, VECTORS_FILE, GRAPH_FILE, TOKENIZER_FILE):
                if (folder / name).exists():
                    shutil.copyfile(folder / name, target / name)
            if incomplete:
                _write_graphs(manifest, networks, target)

        out.parent.mkdir(parents=True, exist_ok=True)
        write_model(out, manifest, networks, copy_features)
    _write_feed(out / FEED_PACKAGE)


def _write_graphs(manifest: Manifest, networks: Path, target: Path) -> None:
    from anas.training.loading import warm_up

    os.environ["KERAS_BACKEND"] = "tensorflow"
    warm_up()
    from anas.families.networks.export import missing_graph

    feeder = Feeder.load(target)
    for member in manifest.members:
        (target / f"{member.name}.onnx").write_bytes(missing_graph(networks, member.name, feeder))


def _write_feed(package: Path) -> None:
    """The very modules that feed the networks in anas, as a package of their own. anas never imports it."""
    source = Path(anas.__file__).parent
    shutil.copytree(source / "features", package / "features", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(source / "errors.py", package / "errors.py")
    (package / "__init__.py").write_text("from .features.feeder import Feeder\n", encoding="utf-8")
