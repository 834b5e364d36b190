"""The figures of `anas label`.

    python -m benchmarks.labelling replay SET
    python -m benchmarks.labelling peer SET PYTHON    # a Python that has `dedupe`
    python -m benchmarks.labelling speed
    python -m benchmarks.labelling kills

The sets are those of `sets.NAMES`. The encoder's vectors stay in the cache, so only a first replay is slow.
"""

import json
import sys

from benchmarks.common import save
from benchmarks.labelling import replay, server

PARTS = {"replay": replay.replay, "peer": replay.peer, "speed": server.speed, "kills": server.kills}

part, *arguments = sys.argv[1:]
print(json.dumps(result := PARTS[part](*arguments), indent=2))
save("labelling", {" ".join([part, *arguments[:1]]): result}, replay.SEEDS if part == "replay" else [0])
