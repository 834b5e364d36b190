"""How many cores this process may use."""


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    import joblib

    return int(joblib.cpu_count())
