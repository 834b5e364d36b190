"""`anas baselines` and `anas benchmark` on Quora, as a user runs them.

ANAS_TEST_DATA=DIR python -m benchmarks.commands [engineered] [paper] [devices]
"""

import json
import subprocess
import sys
import time

from benchmarks.common import GLOVE_300, data_file, save

COMMANDS = {
    "engineered": ["baselines", "--features", "engineered"],
    "paper": ["baselines", "--features", "paper"],
    "devices": ["benchmark"],
}

if __name__ == "__main__":
    for name in sys.argv[1:] or COMMANDS:
        data = ["--data", data_file("quora.tsv.gz"), "--embeddings", data_file(GLOVE_300), "--json"]
        started = time.monotonic()
        result = json.loads(subprocess.check_output([sys.executable, "-m", "anas", *COMMANDS[name], *data]))
        save("commands", {name: result | {"wall_seconds": round(time.monotonic() - started)}})
