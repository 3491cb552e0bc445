"""Refuses work for which there is not enough memory, before a kernel runs out of it."""

import contextlib
from collections.abc import Iterator

from navplugin._kernels import can_have_memory
from navplugin.errors import NavError


def out_of_memory(what: str) -> NavError:
    """Return the error for something that is too large for this machine."""
    return NavError(f"there is not enough memory for {what}; use a smaller level, a larger cell_size or fewer agents")


def check_memory(what: str, more: float = 0) -> None:
    """Refuse to go on unless there is room for some more bytes, and a margin."""
    if not can_have_memory(more):
        raise out_of_memory(what)


@contextlib.contextmanager
def memory_for(what: str) -> Iterator[None]:
    """Give the same error if Python or numpy runs out of memory within."""
    try:
        yield
    except MemoryError:
        raise out_of_memory(what) from None
