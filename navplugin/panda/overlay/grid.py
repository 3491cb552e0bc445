"""The overlay's grid: a node for each chunk, door and link, which is drawn again only when that has changed."""

import time
from collections import deque
from collections.abc import Hashable

import numpy as np
from panda3d.core import NodePath

from navplugin._kernels import CLEARANCE_CELLS, FORBIDDEN, TOO_LOW, CrowdLines, GridView, OwnedChunk, trace_chunk
from navplugin.grid.live import QueryFilter
from navplugin.layout.parts import Door, Lift, Link
from navplugin.panda.overlay.pen import SIZE, START, VALUE, Heights, Pen, blank_node, lines_of
from navplugin.panda.quads import Colour, Quads
from navplugin.panda.sketching import LINK, OPEN_DOOR, SHUT_DOOR, Cells, Fixtures
from navplugin.panda.viewer.surfaces import Floats, on_its_deck
from navplugin.sim.simulation import Simulation

NO_ROOM, SOME_ROOM, MUCH_ROOM = (0.85, 0.3, 0.25), (0.75, 0.7, 0.3), (0.15, 0.42, 0.5)
COVERED, COSTLY = (0.35, 0.08, 0.1), (0.75, 0.35, 0.7)
LOW, BARRED = (0.2, 0.3, 0.9), (1.0, 0.5, 0.0)
GRID_LEGEND: dict[str, Colour] = {
    "little clearance": NO_ROOM,
    "full clearance": MUCH_ROOM,
    "obstacle": COVERED,
    "costly area": COSTLY,
    "too low": LOW,
    "forbidden": BARRED,
    "open door": OPEN_DOOR,
    "shut door": SHUT_DOOR,
    "link": LINK,
}
RULING = (0.24, 0.33, 0.38)  # of the cells' edges; not black, since Panda3D's software renderer blends no lines
FLOOR_OPACITY, RULING_OPACITY = 0.5, 0.4
FRAME_SECONDS = 0.002  # a frame draws changed pieces for this long, and leaves the rest to the next;
FEW_PIECES = 16  # but a level of no more appears whole


class GridLayer:
    """The floor by its clearance, with the cells' edges, walls, doors, links and cabins."""

    def __init__(self, sim: Simulation, parent: NodePath, heights: Heights, gamma: float) -> None:
        self._sim, self._heights, self._gamma, self._crowd_lines = sim, heights, gamma, CrowdLines(sim.table)
        self.node = parent.attach_new_node("grid")
        self._floors, self._parts = self.node.attach_new_node("floors"), self.node.attach_new_node("parts")
        self._view: GridView | None = None
        self._wanted: dict[Hashable, object] = {}  # what each chunk's place, door and link should be drawn from
        self._drawn: dict[Hashable, NodePath] = {}
        self._due: deque[Hashable] = deque()

    def update(self, query_filter: QueryFilter) -> None:
        """Draw some of what has changed in the grid as an agent meets it."""
        deadline, is_first = time.perf_counter() + FRAME_SECONDS, self._view is None
        if (view := self._crowd_lines.view(self._sim.registry.filters[query_filter])) is not self._view:
            self._view = view
            self._compare(view)
        for lift in self._sim.grid.lifts.berths:
            if (cabin := _cabin_of(lift)) != self._wanted.get(lift, cabin):
                self._wanted[lift] = cabin
                self._due.appendleft(lift)
        if self._due:
            is_whole = is_first and len(self._due) <= FEW_PIECES
            with_doors_open = GridView(view.snapshot, view.number, view.doors, bytes(len(view.door_states)), b"")
            fixtures = Fixtures(self._sim.layout, with_doors_open)
            self._draw(self._due.popleft(), fixtures)
            while self._due and (is_whole or time.perf_counter() < deadline):
                self._draw(self._due.popleft(), fixtures)

    def _compare(self, view: GridView) -> None:
        """Remove what has gone, and queue what is new or different. What was queued already keeps its turn."""
        grid = self._sim.grid
        wanted: dict[Hashable, object] = {(chunk.across, chunk.up): chunk for chunk in view.snapshot.chunks}
        for door in filter(None, grid.doors.things):
            wanted[door] = (door.start, door.end, door.is_open, grid.door_heights.get(door))
        for link in grid.links.values():
            wanted[link] = (link.start, link.end, link.is_enabled)
        wanted |= {lift: _cabin_of(lift) for lift in grid.lifts.berths}
        for key in self._drawn.keys() - wanted.keys():
            self._drawn.pop(key).remove_node()
        changed = [key for key, source in wanted.items() if source != self._wanted.get(key)]
        self._wanted = wanted
        self._due = deque(key for key in dict.fromkeys([*self._due, *changed]) if key in wanted)

    def _draw(self, key: Hashable, fixtures: Fixtures) -> None:
        source, pen = self._wanted[key], Pen(self._heights, self._gamma)
        if isinstance(source, OwnedChunk):
            self._draw_chunk(source, fixtures, pen)
        elif isinstance(key, Door):
            self._draw_solid(fixtures.door(on_its_deck(key, self._sim.grid)), pen)
        elif isinstance(key, Link):
            self._draw_solid(fixtures.link(key), pen)
        elif isinstance(key, Lift):
            self._draw_solid(fixtures.cabin(key), pen)
        parent = self._floors if isinstance(source, OwnedChunk) else self._parts
        if key not in self._drawn:
            self._drawn[key] = blank_node(parent, "piece")
        pen.put_on(self._drawn[key])

    def _draw_chunk(self, chunk: OwnedChunk, fixtures: Fixtures, pen: Pen) -> None:
        surfaces, layout = self._heights.cut(lines_of(trace_chunk(fixtures.view, chunk))), fixtures.layout
        if not len(surfaces):
            return
        cells = Cells(surfaces[:, START], layout)
        clearances, is_costly = surfaces[cells.order, SIZE], surfaces[cells.order, VALUE] > 1
        bands = np.where(clearances < 0, clearances, np.floor(clearances / layout.cell_size + 1e-3))
        corners, first = cells.runs(2 * bands + is_costly)
        pen.faces(corners, floor_colours(bands[first], is_costly[first]), FLOOR_OPACITY)
        alike = np.zeros(len(surfaces))
        across = cells.runs(alike)[0][:, :2]
        up = Cells(surfaces[:, [1, 0, 2]], layout).runs(alike)[0][:, :2, [1, 0, 2]]  # the same, with x for y
        pen.faces(np.concatenate([across, up]), RULING, RULING_OPACITY)
        self._draw_solid(fixtures.walls(chunk.floor_walls(), 0.0, on_slopes=cells.is_sloped), pen)

    def _draw_solid(self, quads: Quads, pen: Pen) -> None:
        shown = quads.between(*self._heights)
        pen.faces(shown.corners, shown.colours, 1.0)


def _cabin_of(lift: Lift) -> object:
    return lift.outline, lift.offset, lift.is_enabled


def floor_colours(bands: Floats, is_costly: Floats) -> Floats:
    """Return the colours of cells with so many whole cells of clearance, or below 0 if they are covered or barred."""
    stops = (FORBIDDEN, TOO_LOW, -1, 0, 2, CLEARANCE_CELLS)
    palette = np.array([BARRED, LOW, COVERED, NO_ROOM, SOME_ROOM, MUCH_ROOM])
    colours = np.stack([np.interp(bands, stops, channel) for channel in palette.T], axis=1)
    return np.where((is_costly * (bands >= 0))[:, None], 0.3 * colours + 0.7 * np.array(COSTLY), colours)
