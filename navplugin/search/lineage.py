"""What meshes share: the lock under which they are built and searched, and their landmarks."""

from typing import Annotated, Any, Final

from navplugin.native.dialect import Readable, struct
from navplugin.search.landmarks import Guidance

STINT: Final = 64  # how much of its budget a search spends between looks for waiters


@struct
class Waiters:
    """The threads that need a lock at once."""

    count: int


class MeshLock:
    """Work in slices takes `slices`, and cuts a slice short if there are `waiters`. All else uses `with`."""

    slices: Annotated[Any, "a threading.Lock"]
    waiters: Waiters

    def __init__(self, lock: object) -> None:
        self.slices = lock

    def __enter__(self) -> None:
        """Take the lock, as soon as another thread's slice can be stopped."""
        self.waiters.count += 1
        try:
            self.slices.acquire()
        finally:
            self.waiters.count -= 1

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        """Release it."""
        self.slices.release()


class Lineage:
    """What a mesh shares with all that are derived from it."""

    lock: Readable[MeshLock]
    serials: int  # how many have been given out
    guidance: Guidance
    measured: Annotated[Any, "the LandmarkBuild that the guidance is from, or None"]
    measuring: Annotated[Any, "one that is under way, or None"]
    builds: int  # how many have been begun

    def __init__(self, lock: MeshLock) -> None:
        self.lock = lock
