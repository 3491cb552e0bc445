"""One way to play a scene in a World and in a real NavPlugin, with the promises checked after every step.

It is a plugin that tests also import, and it asserts nothing, so: PYTEST_DONT_REWRITE
"""

import time
from collections.abc import Iterator
from typing import Any

import pytest
from conftest import Scene
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, NodePath
from promises import Watch

from navplugin import Agent, Body, Event, EventKind, NavPlugin, Settings, World
from navplugin.world.world import simulation_of

HANG = 60  # seconds


def tick(dt: float) -> None:
    """Have the next frame last some seconds."""
    clock = ClockObject.get_global_clock()
    clock.set_frame_count(clock.get_frame_count() + 1)
    clock.set_frame_time(clock.get_frame_time() + dt)
    clock.set_dt(dt)


class Stage(Watch):
    """A world on a drawn map, in which `#` is a wall and any other mark names a tile. It records every event."""

    def __init__(self, drawing: str, settings: Settings | None = None) -> None:
        self.marks = Scene()
        drawn, _ = self.marks(drawing.lower())
        super().__init__(self._start(drawn, settings), Watch.of(self.marks).walls)
        self.advance = self._advance
        self.events: list[Event] = []
        for kind in EventKind:
            self.world.on(kind, self.events.append)

    def __getitem__(self, mark: str) -> tuple[float, float, float]:
        return self.marks[mark]

    def add_agent(self, position: Any, **traits: Any) -> Agent:
        return self.world.add_agent(position, **traits)

    def move(self, body: Body, position: Any) -> None:
        body.position = position

    def remove(self, body: Body) -> None:
        self.bodies.remove(body)
        body.remove()

    def kinds(self) -> list[EventKind]:
        return [event.kind for event in self.events]

    def _start(self, drawn: World, settings: Settings | None) -> World:
        return World(drawn.layout, settings)

    def _advance(self, dt: float) -> None:
        self.world.step(dt)


class PluginStage(Stage):
    """The same with nodes, a task manager and the worker, in frames of any length."""

    def __init__(self, base: ShowBase, drawing: str, settings: Settings | None = None) -> None:
        self.base, self.root = base, base.render.attach_new_node("ship")
        super().__init__(drawing, settings)

    def node(self, position: Any) -> NodePath:
        node = self.root.attach_new_node("unit")
        node.set_pos(*position)
        return node

    def add_agent(self, position: Any, **traits: Any) -> Agent:
        return self.nav.add_agent(self.node(position), **traits)

    def add_body(self, position: Any, radius: float = 0.4) -> Body:
        self.bodies.append(self.nav.add_body(self.node(position), radius))
        return self.bodies[-1]

    def move(self, body: Body, position: Any) -> None:
        body.node.set_pos(*position)

    def remove(self, body: Body) -> None:
        self.bodies.remove(body)
        body.node.remove_node()

    def close(self) -> None:
        self.nav.destroy()
        self.root.remove_node()

    def _start(self, drawn: World, settings: Settings | None) -> World:
        self.nav = NavPlugin(self.base, drawn.layout, root=self.root, settings=settings)
        return self.nav.world

    def _advance(self, dt: float) -> None:
        tick(dt)
        self.base.taskMgr.step()
        deadline = time.monotonic() + HANG
        while (
            simulation_of(self.world).searches.is_busy and time.monotonic() < deadline
        ):  # or a busy machine would use up patience
            time.sleep(0.001)


@pytest.fixture(scope="module")
def timed_base(base: ShowBase) -> ShowBase:
    """A ShowBase whose frames last as long as its clock is told."""
    ClockObject.get_global_clock().set_mode(ClockObject.M_slave)
    return base


@pytest.fixture
def plugin_stage(timed_base: ShowBase) -> Iterator[Any]:
    """Set a stage in a plugin."""
    made: list[PluginStage] = []

    def make(drawing: str, settings: Settings | None = None) -> PluginStage:
        made.append(PluginStage(timed_base, drawing, settings))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture(params=["world", "plugin"])
def stage(request: pytest.FixtureRequest) -> Any:
    """Set a stage: once in a world, and once in a plugin."""
    return Stage if request.param == "world" else request.getfixturevalue("plugin_stage")
