"""One exported candidate as a model of its own, to score it or to time it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from anas.families.base import Family
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest
from anas.model.matcher import open_scorers
from anas.model.voting import Voter


def open_export(family: Family, files: Mapping[str, bytes], featurizer: Featurizer) -> Voter:
    """The uncalibrated model whose one member has these files, by suffix."""
    member = family.as_member("member", weight=1.0)
    manifest = Manifest(members=[member], intercept=0.0, threshold=0.5)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for suffix, content in files.items():
            Path(folder, member.name + suffix).write_bytes(content)
        return Voter(manifest, Feeder(featurizer), open_scorers(Path(folder), manifest))
