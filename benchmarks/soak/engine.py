"""A ShowBase with no window, whose frames last as long as they are told to; and what its process holds."""

import gc
import os
import sys
from pathlib import Path
from typing import NamedTuple

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, load_prc_file_data

MEGABYTE = 1e6


class Holdings(NamedTuple):
    """What a process holds. The first two come from /proc, and are 0 where there is none."""

    megabytes: float  # resident
    threads: int
    blocks: int  # of Python's allocator, which also counts the objects that the collector does not follow
    objects: int
    tasks: int
    chains: int


class Engine:
    """Runs frames flat out, on Panda3D's own task manager."""

    def __init__(self) -> None:
        load_prc_file_data("", "audio-library-name null")
        self.base, self._clock = ShowBase(windowType="none"), ClockObject.get_global_clock()
        self._clock.set_mode(ClockObject.M_slave)

    def run_frame(self, dt: float) -> None:
        """Run one frame."""
        self._clock.set_dt(dt)
        self._clock.set_frame_time(self._clock.get_frame_time() + dt)
        self._clock.set_frame_count(self._clock.get_frame_count() + 1)
        self.base.taskMgr.step()

    def holdings(self) -> Holdings:
        """Collect garbage, and count what is left."""
        gc.collect()
        megabytes, threads, manager = 0.0, 0, self.base.taskMgr.mgr
        if sys.platform == "linux":
            megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / MEGABYTE
            threads = len(list(Path("/proc/self/task").iterdir()))
        objects = sys.getallocatedblocks(), len(gc.get_objects())
        return Holdings(megabytes, threads, *objects, manager.get_num_tasks(), manager.get_num_task_chains())

    def destroy(self) -> None:
        """Give the clock back, and end the ShowBase."""
        self._clock.set_mode(ClockObject.M_normal)
        self.base.destroy()
