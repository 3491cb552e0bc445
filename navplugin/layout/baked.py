"""The floor that baking makes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import PATCH, WALL_TICKS, FloorTables, baked_levels, solid_extent, unmoved_point
from navplugin.errors import NavError, Xyz, at_least, number, positive, shown
from navplugin.layout.memory import check_memory
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.outlines import Bounds
from navplugin.native.matrices import product

PatchKey: TypeAlias = tuple[int, int]
Table: TypeAlias = NDArray[np.int32]

MAX_PATCHES = 25_000
MAX_QUANTA = 1 << 30  # from z = 0
ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH = 3, 8, 4  # the kernels' Anchor, BakedWall and Seam, in integers
CEILING_WIDTH, LEAP_WIDTH, OCCLUDER_WIDTH = 5, 8, 4  # and their Ceiling, Leap and Occluder
MAX_LEAP_CELLS = 128  # of a jump, and of the agent that leaps: every block of a bake looks that far round it
LEAPS = ("drop", "jump")  # the kinds of mark that the bake finds by itself
WALL_BYTES = 200  # about what a wall takes once it is filed
UP_AXES = ("z", "y")
GEOMETRIES = ("visible", "collision", "both")


class Recipe(NamedTuple):
    """The options that a floor was baked with."""

    cell_size: float
    agent_height: float
    max_step: float
    max_slope: float
    up: str
    geometry: str
    min_height: float
    max_drop: float = 0.0
    max_jump: float = 0.0
    has_occluders: bool = True  # not if it was first stored in version 1

    def checked(self) -> "Recipe":
        """Return the recipe with plain numbers, if it makes sense."""
        cell, height = positive("cell_size", self.cell_size), positive("agent_height", self.agent_height)
        step, slope = at_least("max_step", self.max_step, 0), number("max_slope", self.max_slope)
        if step >= height / 2:
            raise NavError(f"max_step is {step:g}, but must be less than half of agent_height, which is {height:g}")
        if not 0 <= slope < 90:
            raise NavError(f"max_slope is in degrees, and must be from 0 to less than 90, not {slope:g}")
        for what, value, choices in (("up", self.up, UP_AXES), ("geometry", self.geometry, GEOMETRIES)):
            if not isinstance(value, str) or value.lower() not in choices:
                raise NavError(f"{what} must be {' or '.join(map(repr, choices))}, not {shown(value)}")
        least = positive("min_height", self.min_height)
        if not height / 16 <= least <= height:
            raise NavError(
                f"min_height is {least:g}, but must be from a 16th to all of agent_height, which is {height:g}"
            )
        drop, jump = at_least("max_drop", self.max_drop, 0), at_least("max_jump", self.max_jump, 0)
        if (drop or jump) and max(jump, height) > MAX_LEAP_CELLS * cell:
            raise NavError(
                f"to find drops and jumps, max_jump and agent_height must be within {MAX_LEAP_CELLS} cells"
                f" ({MAX_LEAP_CELLS * cell:g}); use a larger cell_size"
            )
        up, geometry = self.up.lower(), self.geometry.lower()
        return Recipe(cell, height, step, slope, up, geometry, least, drop, jump, self.has_occluders is True)

    @property
    def quantum(self) -> float:
        """The unit of stored heights. It is a power of two, so that round heights stay exact."""
        return math.ldexp(1, math.frexp(self.agent_height)[1] - 12)


class Mark(NamedTuple):
    """A room, door, obstacle, area, link or seed that came with a model, or a drop or a jump that was found in it."""

    kind: str
    name: str  # empty for a seed that was given as an option
    points: tuple[Xyz, ...]
    options: str = "{}"  # JSON


class Patch(NamedTuple):
    """A square of baked floor, as the kernels' tables. An island is a connected piece of it."""

    anchors: bytes
    walls: bytes
    seams: bytes  # where its islands meet those of the patches beside it
    kept: bytes  # by island. Pruned ones stay, since baking again elsewhere may open a way to them
    ceilings: bytes
    leaps: bytes  # every drop and jump that can be made from it, of which a few become marks
    occluders: bytes


def table_of(rows: bytes, width: int) -> Table:
    """Return a view of one of a patch's tables."""
    return np.frombuffer(rows, np.int32).reshape(-1, width)


def extent_of(patches: Mapping[PatchKey, Patch]) -> Bounds:
    """Return the bounds of some patches' walls and of what is solid beyond those, in cells."""
    boxes, solids, floored = [], [], [key for key, patch in patches.items() if patch.kept]
    outermost = Bounds.around(floored or [(0, 0)]).widened(-1)  # a wall may reach a little way out of its patch
    for (across, up), patch in patches.items():
        if not (outermost.left < across < outermost.right and outermost.bottom < up < outermost.top):
            ends = table_of(patch.walls, WALL_WIDTH)[:, [0, 1, 3, 4]].reshape(-1, 2) / WALL_TICKS
            if len(ends):
                corners = np.array([ends.min(0), ends.max(0)]) + np.array([across, up]) * PATCH - 0.5
                boxes.append(Bounds.around(corners.tolist()))
            solids.append(Bounds(*solid_extent(patch.occluders, across, up)))
    if not boxes:
        raise NavError("its floor has no edge")
    return Bounds.of_all(boxes + solids)


def filed(patches: Mapping[PatchKey, Patch], recipe: Recipe) -> FloorTables:
    """Return the kept islands of some patches, as kernels read them."""
    wall_count = sum(len(patch.walls) for patch in patches.values()) // (4 * WALL_WIDTH)
    rows = sum(len(each.anchors) + len(each.ceilings) + len(each.occluders) for each in patches.values())
    check_memory("it", rows + WALL_BYTES * wall_count)
    tables = FloorTables(len(patches), wall_count, recipe)
    for key, patch in sorted(patches.items()):
        tables.add_patch(*key, patch.anchors, patch.walls, patch.kept, patch.ceilings, patch.occluders)
    return tables


@dataclass(frozen=True)
class BakedMap:
    """What a baked floor is made of, and where that lies."""

    recipe: Recipe
    patches: Mapping[PatchKey, Patch]
    extent: Bounds  # of its walls and solids, in cells
    tables: FloorTables = field(compare=False)
    marks: tuple[Mark, ...] = ()
    pose: Motion = AT_REST  # takes the model's space to the layout's
    mended: Mapping[PatchKey, int] = field(default_factory=dict)  # the bake that last redid each
    stored: bytearray = field(default_factory=bytearray, compare=False, repr=False)  # `floor_data`, once it is known

    @classmethod
    def of(
        cls, recipe: Recipe, patches: Mapping[PatchKey, Patch], marks: Iterable[Mark], pose: Motion = AT_REST
    ) -> "BakedMap":
        """Return the floor of some patches."""
        tables = filed(patches, recipe)
        return cls(recipe, patches, extent_of(patches), tables, tuple(marks), pose)

    def at(self, pose: Motion) -> "BakedMap":
        """Return it in another pose."""
        return BakedMap(self.recipe, self.patches, self.extent, self.tables, self.marks, pose, self.mended, self.stored)

    def bounds(self) -> Bounds:
        """Return the bounds of its walls and solids."""
        return self.pose.of_bounds(self.extent.scaled(self.recipe.cell_size))

    def levels_at(self, x: float, y: float) -> list[float]:
        """Return the heights of its floor at a point."""
        u, v = unmoved_point(x, y, self.pose, self.recipe.cell_size)
        return baked_levels(self.tables, u, v, self.pose.z)

    def extremes(self) -> list[Xyz]:
        """Return the lowest and the highest corner of the box round its floor, if it has any."""
        tables = [np.zeros((0, 3))]
        for key, patch in self.patches.items():
            kept = np.frombuffer(patch.kept, np.uint8) != 0
            anchors, walls = table_of(patch.anchors, ANCHOR_WIDTH), table_of(patch.walls, WALL_WIDTH)
            anchors, ends = anchors[kept[anchors[:, 2]]], walls[kept[walls[:, 7]], :6].reshape(-1, 3)
            corner = np.array([*key, 0]) * PATCH
            tables.append(corner + np.c_[anchors[:, 0] % PATCH, anchors[:, 0] // PATCH, anchors[:, 1]])
            tables.append(corner + np.c_[ends[:, :2] / WALL_TICKS - 0.5, ends[:, 2]])
        points = np.concatenate(tables) * (self.recipe.cell_size, self.recipe.cell_size, self.recipe.quantum)
        if not len(points):
            return []
        origin = np.array(self.pose.of_point((0, 0, 0)))
        axes = np.array([self.pose.of_point(each) for each in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]) - origin
        placed = product(points, axes) + origin
        return [tuple(placed.min(0).tolist()), tuple(placed.max(0).tolist())]
