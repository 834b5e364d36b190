"""The options of `anas pairs`."""

from dataclasses import dataclass

from anas.options.declaring import option
from anas.options.reading import FileOptions, TrackerOptions


@dataclass(frozen=True, kw_only=True)
class MiningOptions(TrackerOptions, FileOptions):
    heading = "Drawing pairs"

    per_group: int = option(30, "The most pairs from one group.", metavar="N", minimum=1)
    negatives: int = option(4, "Non-duplicates for each pair of duplicates.", metavar="N", minimum=1)
    to_label: int = option(500, "With no links, how many pairs to write.", metavar="N", minimum=1)
    seed: int = option(0, "The same seed gives the same file.", metavar="N")
