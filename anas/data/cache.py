"""Where downloads and parsed vector files are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("ANAS_CACHE") or user_cache_path("anas")).expanduser()
