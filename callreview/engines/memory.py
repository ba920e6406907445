"""Handing freed memory back to the system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """glibc keeps what has been freed: 300 MB after the models load, which a long call needs."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
