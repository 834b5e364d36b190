"""The figures of `anas label`.

    python -m benchmarks.labelling [replay] [next_month] [speed] [kills]

The first two need the matchers of `python -m benchmarks.matcher held_out`.
"""

import json
import sys

from benchmarks.common import save
from benchmarks.labelling import replay, server

PARTS = {
    "replay": replay.replay,
    "next_month": replay.next_month,
    "speed": server.speed,
    "kills": server.kills,
}

for part in sys.argv[1:] or PARTS:
    result = PARTS[part]()
    print(json.dumps(result, indent=2))
    save("labelling", {part: result}, replay.SEEDS if part in ("replay", "next_month") else [0])
