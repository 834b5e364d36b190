"""Where downloads and parsed vector files are kept, and whether downloads are allowed."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("ANAS_CACHE") or user_cache_path("anas")).expanduser()


def hub_cache_folder() -> Path | None:
    """None stands for the hub client's own cache, which other programs share."""
    moved = os.environ.get("ANAS_CACHE") and not {"HF_HOME", "HF_HUB_CACHE"} & os.environ.keys()
    return cache_folder() / "hub" if moved else None


def offline_setting() -> str | None:
    """The name of the environment variable that forbids downloads, if one does."""
    for name in ("ANAS_OFFLINE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        if os.environ.get(name, "").lower() not in ("", "0", "false", "no", "off"):
            return name
    return None
