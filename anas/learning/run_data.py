"""The data of a finished run, read again."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from anas.data.options import ReadOptions
from anas.dataset.dataset import DataSettings
from anas.ensemble.earlier import EarlierRun
from anas.errors import AnasError


def data_of_run(settings: dict[str, Any], data: DataSettings) -> DataSettings:
    """The run's own data and split, but for the files and the reading options that `data` names anew."""
    given = settings["given"]
    if given["data"] in ("-", None) and not data.data:
        raise AnasError("the run did not read its pairs from a file. Name them with --data.")
    reading = {name: given.get(name) if each is None else each for name, each in asdict(data.reading).items()}
    # What the earlier model had learned decided the split.
    earlier = EarlierRun(Path(given["from"])) if given.get("from") else None
    if earlier and earlier.digest != settings["from"]:
        raise AnasError(f"the run went on from {earlier.path}, which now holds another model.")
    return DataSettings(
        earlier=earlier,
        reading=ReadOptions(**reading),
        **{name: getattr(data, name) or given[name] for name in ("data", "validation", "test")},
        **{name: settings[name] for name in ("split", "seed")},
    )
