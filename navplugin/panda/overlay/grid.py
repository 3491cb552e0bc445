"""The overlay's grid: a node for each chunk, door and link, which is drawn again only when that has changed."""

import math
import time
from collections.abc import Hashable, Iterator

import numpy as np
from panda3d.core import NodePath

from navplugin._kernels import CLEARANCE_CELLS, FORBIDDEN, TOO_LOW, CrowdLines, GridView, OwnedChunk, trace_chunk
from navplugin.grid.live import QueryFilter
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
FRAME_SECONDS = 0.001  # a frame works on the grid for this long, and leaves the rest to the next;
FEW_PIECES = 16  # but a level of no more appears whole


class GridLayer:
    """The floor by its clearance, with the cells' edges, walls, doors, links and cabins."""

    def __init__(self, sim: Simulation, parent: NodePath, heights: Heights, gamma: float) -> None:
        self._sim, self._heights, self._gamma, self._crowd_lines = sim, heights, gamma, CrowdLines(sim.table)
        self.node = parent.attach_new_node("grid")
        self._floors, self._parts = self.node.attach_new_node("floors"), self.node.attach_new_node("parts")
        self._view: GridView | None = None  # that is drawn, or being drawn
        self._steps: Iterator[None] | None = None  # what is left of that
        self._drawn: dict[Hashable, tuple[object, NodePath]] = {}  # by a chunk's place or a part: from what, and where

    def update(self, query_filter: QueryFilter) -> None:
        """Draw some of what has changed in the grid as an agent meets it."""
        deadline, grid = time.perf_counter() + FRAME_SECONDS, self._sim.grid
        view = self._crowd_lines.view(self._sim.registry.filters[query_filter])
        if self._view is None:  # the first frame pays for making the overlay, so a large level hardly begins in it
            pieces = view.snapshot.chunk_count() + len(view.door_states) + len(grid.links)
            deadline = math.inf if pieces <= FEW_PIECES else 0.0
        for lift in grid.lifts.berths:
            if self._is_stale(lift, cabin := (lift.outline, lift.offset, lift.is_enabled)):
                self._put(lift, cabin, self._pen_with(Fixtures(self._sim.layout, view).cabin(lift)))
        if self._steps is None and view is not self._view:
            self._view, self._steps = view, self._draw_changes(view)
        if self._steps and all(time.perf_counter() < deadline for _ in self._steps):
            self._steps = None

    def _draw_changes(self, view: GridView) -> Iterator[None]:
        """Draw each piece of a view that is new or different, and remove those that have gone, in short steps."""
        grid, gone = self._sim.grid, set(self._drawn)
        with_doors_open = GridView(view.snapshot, view.number, view.doors, bytes(len(view.door_states)), b"")
        fixtures = Fixtures(self._sim.layout, with_doors_open)
        for chunk in view.snapshot.chunks:
            gone.discard(place := (chunk.across, chunk.up))
            if self._is_stale(place, chunk):
                yield from self._draw_chunk(chunk, fixtures, pen := Pen(self._heights, self._gamma))
                self._put(place, chunk, pen)
            yield
        for door in filter(None, grid.doors.things):
            gone.discard(door)
            if self._is_stale(door, state := (door.start, door.end, door.is_open, grid.door_heights.get(door))):
                self._put(door, state, self._pen_with(fixtures.door(on_its_deck(door, grid))))
            yield
        for link in list(grid.links.values()):
            gone.discard(link)
            if self._is_stale(link, ends := (link.start, link.end, link.is_enabled)):
                self._put(link, ends, self._pen_with(fixtures.link(link)))
            yield
        for key in gone - grid.lifts.berths.keys():
            self._drawn.pop(key)[1].remove_node()
            yield

    def _is_stale(self, key: Hashable, source: object) -> bool:
        return key not in self._drawn or self._drawn[key][0] != source

    def _put(self, key: Hashable, source: object, pen: Pen) -> None:
        parent = self._floors if isinstance(source, OwnedChunk) else self._parts
        node = self._drawn[key][1] if key in self._drawn else blank_node(parent, "piece")
        self._drawn[key] = source, node
        pen.put_on(node)

    def _pen_with(self, quads: Quads) -> Pen:
        self._draw_solid(quads, pen := Pen(self._heights, self._gamma))
        return pen

    def _draw_chunk(self, chunk: OwnedChunk, fixtures: Fixtures, pen: Pen) -> Iterator[None]:
        surfaces, layout = self._heights.cut(lines_of(trace_chunk(fixtures.view, chunk))), fixtures.layout
        if not len(surfaces):
            return
        cells = Cells(surfaces[:, START], layout)
        clearances, is_costly = surfaces[cells.order, SIZE], surfaces[cells.order, VALUE] > 1
        bands = np.where(clearances < 0, clearances, np.floor(clearances / layout.cell_size + 1e-3))
        corners, first = cells.runs(2 * bands + is_costly)
        pen.faces(corners, floor_colours(bands[first], is_costly[first]), FLOOR_OPACITY)
        yield
        alike = np.zeros(len(surfaces))
        across = cells.runs(alike)[0][:, :2]
        up = Cells(surfaces[:, [1, 0, 2]], layout).runs(alike)[0][:, :2, [1, 0, 2]]  # the same, with x for y
        pen.faces(np.concatenate([across, up]), RULING, RULING_OPACITY)
        yield
        self._draw_solid(fixtures.walls(chunk.floor_walls(), 0.0, on_slopes=cells.is_sloped), pen)

    def _draw_solid(self, quads: Quads, pen: Pen) -> None:
        shown = quads.between(*self._heights)
        pen.faces(shown.corners, shown.colours, 1.0)


def floor_colours(bands: Floats, is_costly: Floats) -> Floats:
    """Return the colours of cells with so many whole cells of clearance, or below 0 if they are covered or barred."""
    stops = (FORBIDDEN, TOO_LOW, -1, 0, 2, CLEARANCE_CELLS)
    palette = np.array([BARRED, LOW, COVERED, NO_ROOM, SOME_ROOM, MUCH_ROOM])
    colours = np.stack([np.interp(bands, stops, channel) for channel in palette.T], axis=1)
    return np.where((is_costly * (bands >= 0))[:, None], 0.3 * colours + 0.7 * np.array(COSTLY), colours)
