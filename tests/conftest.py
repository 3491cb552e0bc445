"""Fixtures for the whole suite."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import hypothesis
import numpy as np
import pytest

from navplugin import Agent, Layout, Settings, World
from navplugin.search.queue import Request, SearchQueue
from navplugin.sim.scheduler import Scheduler
from navplugin.world.world import plain_resolver, world_of

hypothesis.settings.register_profile("quick", max_examples=25, derandomize=True, database=None, deadline=None)
hypothesis.settings.register_profile("thorough", max_examples=1000, database=None, deadline=None)
hypothesis.settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


class Scene:
    """Makes a world from a drawing, in which the first line is y = 0 to 1 and the first column x = 0 to 1.

    `#` is a wall and anything else floor. A capital is an agent, which is sent to its small letter if there is one.
    """

    world: World

    def __call__(
        self,
        drawing: str,
        *,
        settings: Settings | None = None,
        cell_size: float | None = None,
        scheduler: Scheduler | None = None,
        **traits: Any,
    ) -> tuple[World, list[Agent]]:
        """Return the world and its agents, in alphabetical order. `traits` go to `add_agent`."""
        rows = drawing.split()
        self._marks = {mark: (x + 0.5, y + 0.5, 0.0) for y, row in enumerate(rows) for x, mark in enumerate(row)}
        self.walkable = np.array([[mark != "#" for mark in row] for row in rows])
        self.world = world_of(
            plain_resolver(Layout.from_array(self.walkable, cell_size=cell_size), settings, scheduler)
        )
        capitals = sorted(filter(str.isupper, self._marks))
        agents = [self.world.add_agent(self[capital], **traits) for capital in capitals]
        for capital, agent in zip(capitals, agents, strict=True):
            if capital.lower() in self._marks:
                agent.go_to(self[capital.lower()])
        return self.world, agents

    def __getitem__(self, mark: str) -> tuple[float, float, float]:
        """Return the middle of the tile that has a letter, a digit or any other mark."""
        return self._marks[mark]

    def run(self, seconds: float, until: Callable[[], object] = lambda: False, dt: float = 1 / 30) -> bool:
        """Step the world for some seconds, or until something is true; and say whether it came true."""
        for _ in range(round(seconds / dt)):
            if until():
                return True
            self.world.step(dt)
        return bool(until())


@pytest.fixture
def requests(monkeypatch: pytest.MonkeyPatch) -> list[Request]:
    """List each search that an agent asks for. `stats.searches` leaves out those that carry an earlier one on."""
    asked, submit = [], SearchQueue.submit
    monkeypatch.setattr(SearchQueue, "submit", lambda queue, request: asked.append(request) or submit(queue, request))
    return asked


@pytest.fixture
def scene() -> Scene:
    """Draw a tile map with agents on it."""
    return Scene()


@pytest.fixture(scope="module")
def base() -> Iterator[Any]:
    """A ShowBase with no window. A file that sets the clock's mode need not put it back."""
    from direct.showbase.ShowBase import ShowBase  # only now, since most tests run without Panda3D
    from panda3d.core import ClockObject, load_prc_file_data

    load_prc_file_data("", "audio-library-name null")
    showbase = ShowBase(windowType="none")
    yield showbase
    ClockObject.get_global_clock().set_mode(ClockObject.M_normal)
    showbase.destroy()
