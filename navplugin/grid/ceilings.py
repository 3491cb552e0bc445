"""Walls the places where headroom runs out between an uneven baked floor and another floor.

Between two planes that is a straight line, which `walls.py` finds exactly. Here it is found column by column.
"""

from navplugin.grid.columns import Wall, centre_of, window_of
from navplugin.grid.floors import Stacked, Structure, find_stack, has_deck_between, heights_within
from navplugin.grid.shapes import BAKED_SHAPE, Shape
from navplugin.grid.sides import line_between, lines_cross
from navplugin.grid.walls import baked_wall_on
from navplugin.layout.baked_tables import OPEN_EDGE, Heights
from navplugin.native.dialect import NULL, List, Ref, append, blank, fabs, free, items_of, kernel, ref, refs_of
from navplugin.native.geometry import FAR, Box, Segment, Vec, boxes_meet, plus, turned
from navplugin.native.sizes import STEP_HEADROOMS


@kernel
def is_at_risk(structure: Ref[Structure], floor: Ref[Shape]) -> bool:
    """Say whether a baked floor that is not level lies about a headroom above or below a floor."""
    headroom = structure.lattice.headroom
    if floor.kind == BAKED_SHAPE and floor.baked.headroom < headroom:
        return True  # it has been docked into a layout of taller agents, so its own decks may be too close
    for baked in refs_of(structure.floors):
        if baked.kind == BAKED_SHAPE and baked != floor and baked.heights.low < baked.heights.high:
            own = heights_within(floor, structure.box, Heights(-FAR, FAR), False)
            for way in range(-1, 2, 2):
                within = Heights(own.low + (way - 0.5) * headroom, own.high + (way + 0.5) * headroom)
                found = heights_within(baked, structure.box, within, False)
                if found.low < found.high:
                    return True
    return False


@kernel
def is_in_any(boxes: Ref[List[Box]], at: Vec) -> bool:
    """Say whether a point is in one of some boxes."""
    for box in items_of(boxes):
        if boxes_meet(box, Box(at.x, at.y, at.x, at.y)):
            return True
    return False


@kernel
def is_deck_lost(stack: Ref[List[Stacked]], z: float, headroom: float) -> bool:
    """Say whether a stack has no deck about a height."""
    for entry in refs_of(stack):
        if entry.is_deck and fabs(entry.z - z) < headroom / 2:
            return False
    return True


@kernel
def is_parted(structure: Ref[Structure], known: int, step: Segment, z: float) -> bool:
    """Say whether one of the first walls stands across a step."""
    for index in range(known):
        wall = ref(structure.walls.items[index])
        if wall.low < z < wall.high and lines_cross(wall.line, step):
            return True
    return False


@kernel
def wall_lost_deck(structure: Ref[Structure], known: int, at: Vec, way: Vec, z: float) -> None:
    """Add a wall between a column that has lost the deck at a height and the next, if that has it and none is known."""
    beside, headroom, stack = plus(at, way, 1.0), structure.lattice.headroom, ref(structure.right)
    find_stack(structure, beside, NULL, stack)
    step = STEP_HEADROOMS * headroom
    for entry in refs_of(stack):
        level = entry.z
        is_same = entry.is_deck and fabs(level - z) < headroom / 2
        goes_on = has_deck_between(ref(structure.left), level - step, level + step)  # as a ramp does over the lost deck
        if is_same and not goes_on and not is_parted(structure, known, line_between(at, beside), level):
            middle, along = plus(at, way, 0.5), Vec(way.y, way.x)
            line = line_between(plus(middle, along, -0.5), plus(middle, along, 0.5))
            append(Wall, ref(structure.walls), baked_wall_on(line, Heights(level, level), headroom, OPEN_EDGE))


@kernel
def add_ceiling_walls(structure: Ref[Structure]) -> None:
    """Add a wall between two columns wherever a deck is lost from one, and no known wall parts them."""
    lattice, risky, known, stack = ref(structure.lattice), blank(List[Box]), structure.walls.size, ref(structure.left)
    for floor in refs_of(structure.floors):
        if is_at_risk(structure, floor):
            append(Box, ref(risky), floor.box)
    window = window_of(lattice, structure.box, 0)
    for row in range(window.bottom + 1, window.top if risky.size else window.bottom):
        for column in range(window.left + 1, window.right):
            at, way = Vec(centre_of(lattice, column), centre_of(lattice, row)), Vec(lattice.cell, 0.0)
            if not is_in_any(ref(risky), at):
                continue
            find_stack(structure, at, NULL, stack)
            for entry in refs_of(stack):
                for _ in range(4 if is_deck_lost(stack, entry.z, lattice.headroom) else 0):
                    if is_in_any(ref(risky), plus(at, way, 1.0)):
                        wall_lost_deck(structure, known, at, way, entry.z)
                    way = turned(way, Vec(0.0, 1.0))
    free(risky.items)
