"""Tells Python whether the kernels may have more memory."""

from typing import Final

from navplugin.native.dialect import Readable, allow_memory, has_memory, memory_held

CHUNKS_PER_CHECK: Final = 32
BYTES_PER_CHECK: Final[Readable[float]] = 32e6  # more than that many of the most intricate chunks take


def can_have_memory(more: float) -> bool:
    """Say whether kernels may go on, and take some bytes more."""
    return has_memory(more)


def memory_in_use() -> float:
    """Return the bytes that all kernels of the process hold."""
    return memory_held()


def limit_memory(total: float) -> None:
    """Tell the kernels how many bytes the process may have."""
    allow_memory(total)
