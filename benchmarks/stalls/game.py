"""A square of rooms under `NavPlugin`, with the same crowd and the same things in one corner whatever its size."""

import functools
import io
import random
import time
from pathlib import Path
from typing import Any

from panda3d.core import NodePath

from benchmarks.soak.engine import Engine
from navplugin import Baking, EventKind, Layout, NavPlugin, NodeAgent, bake
from navplugin.layout.outlines import Xy

FRAME = 1 / 60
ROOM = 10  # the side of each
BUSY_ROOMS = 14  # along each side of the corner that the crowd keeps to
CRATES = 50


def rectangle(left: float, bottom: float, width: float, depth: float) -> list[Xy]:
    """Return an outline."""
    return [(left, bottom), (left + width, bottom), (left + width, bottom + depth), (left, bottom + depth)]


def hall_model(cube: NodePath, side: int) -> NodePath:
    """Return a square floor from the origin, with a wall at the south and the north, and pillars if it has room."""
    top = NodePath("hall")
    boxes = [((0, 0, -0.2), (side, side, 0.2)), *(((0, y, 0), (side, 0.25, 2.6)) for y in (0.0, side - 0.25))]
    boxes += [((x, y, 0), (1, 1, 2.6)) for x in range(5, side - 3, 6) for y in range(5, side - 3, 6)]
    for corner, size in boxes:
        cube.copy_to(top).set_pos_hpr_scale(corner, (0, 0, 0), size)
    return top


@functools.cache
def prefab(cube: NodePath, side: int) -> Layout:
    """Return such a floor, baked."""
    return bake(hall_model(cube, side), seeds=[(2, 2, 0)], cell_size=0.25)


def level(rooms: int, cube: NodePath) -> Layout:
    """Return so many rooms along each side, with doors between. West of them are a hangar, and a cabin at two decks."""
    layout = Layout()
    for x in range(0, ROOM * rooms, ROOM):
        for y in range(0, ROOM * rooms, ROOM):
            layout.add_room(f"room {x} {y}", rectangle(x, y, ROOM, ROOM))
            layout.add_door(f"west {x} {y}", (x, y + 4), (x, y + 6))
            layout.add_door(f"south {x} {y}", (x + 4, y), (x + 6, y))
    layout.add_room("hangar", rectangle(-80, 20, 60, 60))
    for z in (0, 4):
        layout.dock(f"deck {z}", prefab(cube, 10), at=(-25, -5, z))
    layout.dock("cabin", prefab(cube, 4), at=(-29, -2, 0))
    layout.add_room("car", rectangle(-15, -2, 4, 4))
    return layout


class Game:
    """A crowd goes from goal to goal. The calls are made on `agent` and a `squad`, who are not in that."""

    def __init__(self, engine: Engine, rooms: int, walkers: int, folder: Path) -> None:
        self.engine, self.base, self.folder, self.side = engine, engine.base, folder, ROOM * rooms
        self.chance, self.frame, self._busy_rooms = random.Random(0), 0, min(rooms, BUSY_ROOMS)
        self.root: NodePath = self.base.render.attach_new_node("game")
        self.cube: NodePath = _cube(self.base)
        self.hall, self.hall_model = prefab(self.cube, 60), hall_model(self.cube, 60)
        self.layout = level(rooms, self.cube)
        self.nav = NavPlugin(self.base, self.layout, root=self.root)
        self.world, self.far = self.nav.world, (self.side - 5.0, self.side - 5.0)
        self.crowd = [self.nav.add_agent(self.node(self.spot())) for _ in range(walkers)]
        self.squad = [self.nav.add_agent(self.node(self.spot())) for _ in range(walkers // 5)]
        self.agent, self.body = self.nav.add_agent(self.node((5, 5))), self.nav.add_body(self.node((15, 5)))
        for place in ((-27, 0), (-13, 0), (-50, 50)):  # riders
            self.world.add_agent(place)
        self.crates: list[NodePath] = []
        self.saved, self.kept = io.BytesIO(), dict[str, Any]()
        self.baking: Baking | None = None
        for kind in (EventKind.ARRIVED, EventKind.BLOCKED, EventKind.UNREACHABLE):
            self.nav.on(kind, lambda event: self._send(event.agent) if event.agent in self.crowd else None)
        for agent in self.crowd:
            self._send(agent)

    def spot(self) -> Xy:
        """Return any point in the crowd's corner."""
        x, y = (ROOM * self.chance.randrange(self._busy_rooms) + self.chance.uniform(1, ROOM - 1) for _ in range(2))
        return x, y

    def node(self, position: Xy) -> NodePath:
        """Return a new node, which is a cube of side 1."""
        node = self.cube.copy_to(self.root)
        node.set_pos(*position, 0)
        return node

    def run_frame(self) -> None:
        """Run a frame, and leave the worker what is left of its time."""
        began = time.perf_counter()
        self.engine.run_frame(FRAME)
        self.frame += 1
        time.sleep(max(0.0, began + FRAME - time.perf_counter()))

    def destroy(self) -> None:
        """End the game."""
        self.nav.destroy()
        self.root.remove_node()

    def _send(self, agent: NodeAgent | Any) -> None:
        agent.go_to(self.spot())


@functools.cache
def _cube(base: Any) -> NodePath:
    cube: NodePath = base.loader.load_model("models/box")
    return cube
