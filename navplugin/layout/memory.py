"""Refuses work for which there is not enough memory, before a kernel runs out of it."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from navplugin._kernels import can_have_memory, limit_memory
from navplugin.errors import NavError

# By a control group's controller, which version 2 leaves blank: where it is mounted, and the file of its limit.
LIMIT_FILES = {"": ("sys/fs/cgroup", "memory.max"), "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes")}


def container_bytes(root: Path) -> float:
    """Return the least memory limit of the Linux control groups that the process is in. Past it, it is killed."""
    limits = [math.inf]
    with contextlib.suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for mount, name in (LIMIT_FILES[each] for each in controllers.split(",") if each in LIMIT_FILES):
                for folder in (group, *group.parents):  # a container may have its own group mounted as the top one
                    with contextlib.suppress(OSError, ValueError):  # "max" is no limit
                        limits.append(int((root / mount / folder / name).read_bytes()))
    return min(limits)


limit_memory(container_bytes(Path("/")))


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
