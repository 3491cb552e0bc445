"""`Baking`: a bake that runs on a thread of its own while the game goes on."""

import atexit
import threading
from collections.abc import Generator, Iterator
from typing import Any, Unpack

from direct.task import Task

from navplugin.baking.job import Job
from navplugin.errors import NavError, check_thread, shown
from navplugin.layout.layout import Layout
from navplugin.panda.chains import Chain
from navplugin.panda.levels.baking import BakeOptions, Source, job_for

TASK_SORT = -5  # before the game's tasks (0), so that one which awaits the bake goes on in the same frame


class Baking:
    """A bake under way. Await it in a task for the layout, or poll `is_done` and then ask for the `result`.

    The model is baked as it is now; the game may change it meanwhile. `into` is changed in one step, on the main
    thread, once the rest is done.

    Args:
        base: The ShowBase.
        source: As for `bake`.
        **options: Those of `bake`, except `progress`.
    """

    def __init__(self, base: Any, source: Source, **options: Unpack[BakeOptions]) -> None:
        if not hasattr(base, "taskMgr"):
            raise NavError(f"base must be a ShowBase, not {shown(base)}")
        self._job: Job | None = job_for(source, options)
        self._steps: Iterator[float] = self._job.work()
        self._thread = threading.get_ident()
        self._progress, self._is_working, self._is_cancelled = 0.0, True, False
        self._layout: Layout | None = None
        self._error: BaseException | None = None
        self._chain = Chain(base.taskMgr, "baking")
        self._chain.start(self._work)
        self._watcher = base.taskMgr.add(self._watch, "navplugin-bake-watch", sort=TASK_SORT)
        self._exit_callbacks = getattr(base, "finalExitCallbacks", [])  # `base.destroy()` calls these
        self._exit_callbacks.append(self._abandon)
        atexit.register(self._abandon)

    @property
    def progress(self) -> float:
        """The share that is done, from 0 to 1."""
        return 1.0 if self._layout is not None else self._progress

    @property
    def is_done(self) -> bool:
        """Whether it has finished, failed or been cancelled."""
        return self._job is None or self._is_cancelled

    def result(self) -> Layout:
        """Return the layout, or raise what stopped the bake."""
        check_thread("a bake", self._thread)
        if self._is_cancelled or not self.is_done:
            raise NavError("the bake was cancelled" if self.is_done else "the bake is not done yet; await it first")
        if self._layout is None:
            raise self._error or NavError("the bake was interrupted")
        return self._layout

    def cancel(self) -> None:
        """Stop the bake without waiting, and leave `into` as it is. Once it is done, this does nothing."""
        check_thread("a bake", self._thread)
        self._is_cancelled = self._is_cancelled or not self.is_done

    def __await__(self) -> Generator[None, None, Layout]:
        """Wait a frame at a time for the `result`."""
        while not self.is_done:
            yield None
        return self.result()

    def _work(self, _task: Any) -> int:
        """Take one step. An error is kept for the main thread, as Panda3D would rerun a task that raised."""
        try:
            if not self._is_cancelled:
                self._progress = next(self._steps)
                return Task.cont
        except StopIteration:
            pass
        except Exception as error:
            self._error = error
        self._is_working = False
        return Task.done

    def _watch(self, _task: Any) -> int:
        job = self._job
        if self._is_working or job is None:
            return Task.cont
        self._tear_down()
        if not (self._error or self._is_cancelled):
            try:
                self._layout = job.finish()
            except Exception as error:
                self._error = error
        return Task.done

    def _abandon(self) -> None:
        self._is_cancelled = self._is_cancelled or not self.is_done
        if self._job is not None:
            self._tear_down()

    def _tear_down(self) -> None:
        """Wait for the step under way, and remove the tasks and the chain."""
        self._chain.close()
        self._watcher.remove()
        self._job, self._steps = None, iter(())
        atexit.unregister(self._abandon)
        if self._abandon in self._exit_callbacks:
            self._exit_callbacks.remove(self._abandon)
