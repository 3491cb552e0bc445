"""Build mode's ghosts: what the tool would add, and what the right button would remove."""

import itertools
import math

from panda3d.core import NodePath

from demo_ship.builder import PICK_REACH
from demo_ship.game import Game
from demo_ship.geometry import HAIR, Outline, Segment, Xyz, between, bounds, circle, edges, rectangle
from demo_ship.ship import CORRIDOR_WIDTH, CRATE_SIZE, DUCT_WIDTH, cabin_at, doorway
from demo_ship.tools import Tool, Toolbox
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import AMBER, CYAN, RED, WHITE
from demo_ship.view.scenery import WALL_HEIGHT
from demo_ship.walls import corridor_floors
from navplugin import Corridor, Door, Lift

LINE = 0.14  # metres wide


class Blueprint:
    """Drawn over everything else."""

    def __init__(self, game: Game, toolbox: Toolbox) -> None:
        self._root, self._builder, self._toolbox = game.root, game.builder, toolbox
        self._ship = game.ship
        self._node: NodePath = NodePath()

    def update(self) -> None:
        """Follow the cursor."""
        self._node.remove_node()
        anchor, cursor = self._toolbox.anchor, self._toolbox.cursor
        if not self._toolbox.is_open:
            return
        ghosts = Mesh("ghosts")
        if cursor:
            self._add_tool(ghosts, anchor, cursor)
        for annex in self._ship.annexes:
            for side in edges(annex.room.outline):
                ghosts.add_flat(_strip(side, 2 * LINE), annex.room.z + WALL_HEIGHT, AMBER)
        self._node = ghosts.attach_to(self._root, is_clear=True)
        self._node.set_depth_test(False)
        self._node.set_bin("fixed", 10)

    def _add_tool(self, ghosts: Mesh, anchor: Xyz | None, cursor: Xyz) -> None:
        shapes, fits = self._shapes(anchor or cursor, cursor)
        for side in (side for outline in ([] if anchor else self._hovered(cursor)) for side in edges(outline)):
            ghosts.add_flat(_strip(side, LINE), cursor[2], (*WHITE, 0.6))
        for outline in shapes:
            ghosts.add_flat(outline, cursor[2], (*(CYAN if fits else RED), 0.45))
        ghosts.add_flat(circle(cursor[:2], 0.22, 8), cursor[2], WHITE)

    def _shapes(self, start: Xyz, end: Xyz) -> tuple[list[Outline], bool]:
        """Return what the tool would cover, and whether it fits there."""
        line, is_dragged = (start[:2], end[:2]), math.dist(start, end) > HAIR
        match self._toolbox.tool:
            case Tool.ROOM if is_dragged:
                (left, bottom), (right, top) = bounds(line)
                outline = rectangle(between(*line, 0.5), right - left + LINE, top - bottom + LINE)
                return [outline], not self._builder.room_fault(start, end)
            case Tool.CORRIDOR if is_dragged:
                return [_strip(line, CORRIDOR_WIDTH)], not self._builder.corridor_fault(start, end)
            case Tool.DUCT if is_dragged:
                return [_strip(line, DUCT_WIDTH)], self._builder.fits_duct(start, end)
            case Tool.DOOR if across := self._builder.door_line(end):
                return [_strip(across, 0.5)], not self._builder.has_door(across, end[2])
            case Tool.CRATE:
                return [rectangle(end[:2], CRATE_SIZE, CRATE_SIZE)], self._builder.fits_crate(end)
        return [], True

    def _hovered(self, place: Xyz) -> list[Outline]:
        match part := self._builder.part_at(place):
            case None:
                return []
            case Door():
                return [_strip(doorway(part), PICK_REACH)]
            case Lift():
                return [cabin_at(part, stop) for stop in part.stops if stop[2] == place[2]]
            case Corridor():
                return [_strip((a[:2], b[:2]), part.width) for a, b in itertools.pairwise(part.points)]
            case _:
                return [part.outline]


def _strip(line: Segment, width: float) -> Outline:
    return corridor_floors(line, width)[0]
