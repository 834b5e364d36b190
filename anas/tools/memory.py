"""When freed memory goes back to the system. Only glibc lets a program decide that."""

import ctypes
import platform

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """glibc hands large arrays back at once, and each training step would pay to fault them in again."""
    if _LIBC:
        trim_threshold = -1
        mmap_threshold = -3
        _LIBC.mallopt(trim_threshold, 256 << 20)
        _LIBC.mallopt(mmap_threshold, 32 << 20)


def return_freed_memory() -> None:
    if _LIBC:
        _LIBC.malloc_trim(0)
