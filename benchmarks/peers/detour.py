"""Recast, Detour and DetourCrowd, through `driver.cpp`, which is compiled when it is first needed."""

import ctypes
import functools
import os
import subprocess
import weakref
from collections.abc import Sequence
from ctypes import c_char_p, c_double, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.rows import RADIUS, SPEED, Trip

PATH_VOXEL, CROWD_VOXEL = 0.2, 0.1  # metres
SOURCE = Path(__file__).with_name("driver.cpp")
LIBRARY = SOURCE.parents[2] / "build" / "peers" / "driver.so"
HEADERS = "/usr/include/recastnavigation"
SIGNATURES: dict[str, tuple[Any, ...]] = {  # what each returns, and then what it takes
    "level_new": (c_void_p, c_char_p, c_int, c_int, c_double, c_double),
    "level_free": (None, c_void_p),
    "level_build": (c_double, c_void_p),
    "level_rebuild": (c_double, c_void_p, c_double, c_double),
    "level_path": (c_double, c_void_p, c_char_p, c_void_p),
    "crowd_send": (c_double, c_void_p, c_char_p, c_int, c_double),
    "crowd_update": (c_double, c_void_p, c_double),
    "crowd_routed": (c_int, c_void_p),
}


def compile_driver() -> None:
    """Compile the driver, or say what is missing."""
    LIBRARY.parent.mkdir(parents=True, exist_ok=True)
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-O2", "-shared", "-fPIC", f"-I{HEADERS}", str(SOURCE)]
    advice = "this benchmark needs a C++ compiler and Recast; on Debian, run: apt install g++ librecast-dev"
    try:
        subprocess.run([*command, "-o", str(LIBRARY), "-lRecast", "-lDetour", "-lDetourCrowd"], check=True)
    except (OSError, subprocess.CalledProcessError):
        raise SystemExit(advice) from None


@functools.cache
def driver() -> ctypes.CDLL:
    """Return the driver's functions."""
    if not LIBRARY.exists() or LIBRARY.stat().st_mtime < SOURCE.stat().st_mtime:
        compile_driver()
    library = ctypes.CDLL(str(LIBRARY))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class Detour:
    """A navigation mesh of a map. Times are CPU milliseconds, taken inside the driver.

    Attributes:
        build_ms: How long Recast took over it.
    """

    def __init__(self, walkable: NDArray[np.bool_], voxel: float = PATH_VOXEL) -> None:
        rows, columns = walkable.shape
        self._level = driver().level_new(walkable.tobytes(), columns, rows, voxel, RADIUS)
        weakref.finalize(self, driver().level_free, self._level)
        self.build_ms: float = driver().level_build(self._level)
        if self.build_ms < 0:
            raise SystemExit(f"Detour cannot hold a map of {columns} x {rows}")

    def path(self, trip: Trip) -> tuple[float, float | None]:
        """Return the time to find both ends, a corridor and a straight path; and its length, if it is whole."""
        length = c_double()
        spent = driver().level_path(self._level, np.array(trip, float).tobytes(), ctypes.byref(length))
        return spent, length.value if length.value >= 0 else None

    def rebuild(self, x: float, y: float) -> float:
        """Return the time to build the tile at a point again."""
        return float(driver().level_rebuild(self._level, x, y))

    def send(self, trips: Sequence[Trip]) -> float:
        """Return the time to add a crowd and give it its goals."""
        return float(driver().crowd_send(self._level, np.array(trips, float).tobytes(), len(trips), SPEED))

    def update(self, dt: float) -> float:
        """Return the time to step the crowd."""
        return float(driver().crowd_update(self._level, dt))

    def routed(self) -> int:
        """Return how many of the crowd have a whole path."""
        return int(driver().crowd_routed(self._level))
