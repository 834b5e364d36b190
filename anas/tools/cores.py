"""How many cores this process may use, and what they can do."""


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    import joblib

    return int(joblib.cpu_count())


def multiplies_bfloat16() -> bool:
    """By the processor's features. A timing could differ between runs, and with it their results."""
    from llvmlite.binding import get_host_cpu_features

    return bool(get_host_cpu_features().get("avx512bf16"))
