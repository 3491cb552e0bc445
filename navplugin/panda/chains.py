"""A task chain with one thread, and the care that Panda3D needs to start tasks on it and end it."""

import itertools
from collections.abc import Callable
from typing import Any

_chain_numbers = itertools.count(1)  # chains belong to the whole process, so each needs a name of its own


class Chain:
    """Its methods are for the main thread."""

    def __init__(self, task_manager: Any, purpose: str) -> None:
        self._task_manager, self._name = task_manager, f"navplugin-{purpose}-{next(_chain_numbers)}"
        # The chain's thread must never drop the last reference to a task: it would free it without the GIL.
        self._tasks: list[Any] = []
        task_manager.setupTaskChain(self._name, numThreads=1, frameSync=False)

    def start(self, work: Callable[[Any], int]) -> None:
        """Run a task on the thread."""
        self._tasks = [task for task in self._tasks if task.get_ref_count() > 1]
        self._tasks.append(self._task_manager.add(work, self._name, taskChain=self._name))

    def close(self) -> None:
        """Wait for the call under way, and remove the tasks and the chain. Closing it again does nothing."""
        manager = self._task_manager.mgr
        if chain := manager.find_task_chain(self._name):
            chain.stop_threads()  # first, since removing a task while its thread ends it can crash
            for task in self._tasks:
                task.remove()
            manager.remove_task_chain(self._name)
        self._tasks = []  # the garbage collector cannot see into a task, so it would never free whoever made one
