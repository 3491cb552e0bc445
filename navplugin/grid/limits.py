"""Walls off the floor that one build of agent may not use: what is too low, too steep, or forbidden.

One test says whether a point of floor is barred. Columns are covered where it holds, and a wall stands wherever it
holds on just one side of a line. All that reads the grid then takes that floor for an obstacle.
"""

from navplugin.grid.columns import CHUNK_AREA, FORBIDDEN, LEDGE_TOP, TOO_LOW, Lattice, Wall, Window
from navplugin.grid.contours import is_sloping_slab
from navplugin.grid.floors import Stacked, Structure, cuts_away, find_stack, heights_within
from navplugin.grid.obstacles import STOP_HEADROOMS, is_on_deck_of
from navplugin.grid.raster import Raster, raster_centre
from navplugin.grid.seams import add_seams
from navplugin.grid.shapes import (
    BAKED_SHAPE,
    CORRIDOR_SHAPE,
    TILES_SHAPE,
    Shape,
    posed,
    shape_holds,
    side_of_shape,
    unposed,
    unposed_box,
)
from navplugin.grid.sides import (
    add_baked_sides,
    add_plane_side,
    add_tile_sides,
    add_wall,
    begin_line,
    cut_line_by,
    cut_line_by_cells,
    left_of_line,
    line_between,
    middle_share,
    piece_of_line,
)
from navplugin.grid.walls import DOOR_REACH_CELLS, add_low_ceilings, either_side, look_across
from navplugin.layout.baked_limits import (
    grade_at,
    is_too_low,
    least_room_in,
    low_decks,
    steep_decks,
    top_of_low_ceiling,
)
from navplugin.layout.baked_tables import Heights
from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Ref,
    allocate,
    append,
    fabs,
    floor,
    free,
    items_of,
    kernel,
    ref,
    refs_of,
    struct,
)
from navplugin.native.geometry import FAR, Box, Segment, Vec, norm, round_down, widened
from navplugin.native.sizes import HEADROOM_SHARE, SEAM_CELLS, STEP_HEADROOMS


@struct
class Build:
    """What an agent's shape and costs bar it from."""

    height: float
    grade: float  # the most that floor may rise in a unit
    heeds_areas: bool
    is_ray: bool  # only ceilings stop it


@struct
class Limits:
    """What the barred floor of one chunk is worked out from."""

    build: Build
    structure: Structure
    fittings: Array[Ref[Shape]]
    fitting_count: int


@kernel
def is_lower(ceiling: float, build: Ref[Build]) -> bool:
    """Say whether a shape's ceiling bars a build."""
    return 0 < ceiling < build.height * HEADROOM_SHARE


@kernel
def may_roof(lower: Ref[Shape], upper: Ref[Shape], build: Ref[Build]) -> bool:
    """Say whether one floor counts as the ceiling of another. A baked floor has its own, and a ramp its stairwell."""
    return lower.kind < BAKED_SHAPE and upper.kind < BAKED_SHAPE and not (build.is_ray or cuts_away(lower, upper))


@kernel
def has_baked_limits(floor: Ref[Shape], box: Box, build: Ref[Build]) -> bool:
    """Say whether a baked floor may be too low or too steep within a box."""
    if build.grade < FAR:
        heights = heights_within(floor, box, Heights(-FAR, FAR), True)
        if heights.low < heights.high:
            return True
    return is_too_low(floor.baked, least_room_in(floor.baked, unposed_box(floor, box)), build.height)


@kernel
def may_bar(shapes: Array[Ref[Shape]], count: int, box: Box, headroom: float, build: Ref[Build]) -> bool:
    """Say whether any of some floors and doors may bar a build within a box."""
    for index in range(count):
        shape = shapes[index]
        if is_lower(shape.ceiling, build) or norm(shape.slope.x, shape.slope.y) > build.grade:
            return True
        if shape.kind == BAKED_SHAPE and has_baked_limits(shape, box, build):
            return True
        for other in range(count if build.height > headroom else 0):
            upper = shapes[other]
            is_near = upper.heights.low - shape.heights.high < build.height * HEADROOM_SHARE
            if is_near and upper.heights.high - shape.heights.low > headroom / 2 and may_roof(shape, upper, build):
                return True
    return False


@kernel
def clear_height_at(stack: Ref[List[Stacked]], z: float, step: float) -> float:
    """Return the ceiling that was given to the floor at a height, or FAR. A room's holds for level corridors in it."""
    of_rooms, of_corridors, is_sloping = 0.0, 0.0, False
    for index in range(stack.size):
        entry, floor = ref(stack.items[index]), stack.items[index].floor
        if fabs(entry.z - z) <= step and floor.kind != BAKED_SHAPE and floor.part >= 0:  # a seam has no say
            ceiling = floor.ceiling if floor.ceiling > 0 else FAR
            if floor.kind != CORRIDOR_SHAPE:
                of_rooms = min(of_rooms, ceiling) if of_rooms > 0 else ceiling
            elif entry.is_deck:
                of_corridors, is_sloping = max(of_corridors, ceiling), is_sloping or is_sloping_slab(floor)
    return of_rooms if of_rooms > 0 and not is_sloping else of_corridors if of_corridors > 0 else FAR


@kernel
def top_of_low_place(limits: Ref[Limits], stack: Ref[List[Stacked]], at: Vec, z: float) -> float:
    """Return the top of what is too low over a point of floor: FAR if that is not known, and -FAR if nothing is."""
    build, floors, headroom = ref(limits.build), ref(limits.structure.floors), limits.structure.lattice.headroom
    top, step = -FAR, STEP_HEADROOMS * headroom
    if is_lower(clear_height_at(stack, z, step), build):
        return FAR
    for index in range(stack.size if build.height > headroom else 0):
        lower = ref(stack.items[index])
        for other in range(stack.size if lower.is_deck and fabs(lower.z - z) <= step else 0):
            upper = ref(stack.items[other])
            if not upper.is_cut and is_lower(upper.z - lower.z, build) and may_roof(lower.floor, upper.floor, build):
                return FAR
    for shape in refs_of(floors):
        if shape.kind == BAKED_SHAPE:
            own = unposed(ref(shape.pose), at)
            column, row = round_down(own.x + 0.5), round_down(own.y + 0.5)
            top = max(top, shape.z + top_of_low_ceiling(shape.baked, column, row, z - shape.z, build.height))
    return top if top > -FAR / 2 else -FAR


@kernel
def is_on_area(lattice: Ref[Lattice], area: Ref[Shape], at: Vec, z: float) -> bool:
    """Say whether a point of floor is in an area: about its height, or on its deck."""
    if not shape_holds(area, at):
        return False
    return fabs(z - area.z) < lattice.headroom / 2 or is_on_deck_of(lattice, area, at, z)


@kernel
def is_forbidden_place(limits: Ref[Limits], stack: Ref[List[Stacked]], at: Vec, z: float) -> bool:
    """Say whether a point of floor is too steep, or has an infinite cost."""
    build, lattice = ref(limits.build), ref(limits.structure.lattice)
    for index in range(limits.fitting_count if build.heeds_areas else 0):
        if limits.fittings[index].is_forbidden and is_on_area(lattice, limits.fittings[index], at, z):
            return True
    for index in range(stack.size if build.grade < FAR else 0):
        entry, floor = ref(stack.items[index]), stack.items[index].floor
        if entry.is_deck and fabs(entry.z - z) <= STEP_HEADROOMS * lattice.headroom:
            grade = norm(floor.slope.x, floor.slope.y)
            if floor.kind == BAKED_SHAPE:
                own = unposed(ref(floor.pose), at)
                rise = grade_at(floor.baked, round_down(own.x + 0.5), round_down(own.y + 0.5), entry.z - floor.z)
                grade = rise / floor.pose.unit
            if grade > build.grade:
                return True
    return False


@kernel
def add_unlike_sides(
    structure: Ref[Structure], floor: Ref[Shape], cells: Window, codes: Array[int], is_x: bool
) -> None:
    """List the lines along one axis between a baked floor's cells whose codes differ, with like runs joined."""
    width, depth, pose = cells.right + 1 - cells.left, cells.top + 1 - cells.bottom, ref(floor.pose)
    length, along, across = width if is_x else depth, 1 if is_x else width, width if is_x else 1
    for line in range(1, depth if is_x else width):
        near, far, start = codes + (line - 1) * across, codes + line * across, 0
        for end in range(1, length + 1):
            if end < length and near[end * along] == near[start * along] and far[end * along] == far[start * along]:
                continue
            if near[start * along] != far[start * along]:
                a = posed(
                    pose, cells.left - 0.5 + (start if is_x else line), cells.bottom - 0.5 + (line if is_x else start)
                )
                b = posed(
                    pose, cells.left - 0.5 + (end if is_x else line), cells.bottom - 0.5 + (line if is_x else end)
                )
                add_plane_side(structure, line_between(a, b), floor)
            start = end


@kernel
def add_barred_cell_sides(structure: Ref[Structure], floor: Ref[Shape], build: Ref[Build]) -> None:
    """List the lines between those of a baked floor's cells that bar a build and those that do not."""
    box = widened(unposed_box(floor, structure.box), 1.0)
    cells = Window(round_down(box.left), round_down(box.bottom), round_down(box.right) + 1, round_down(box.top) + 1)
    width = cells.right + 1 - cells.left
    codes = allocate(int, width * (cells.top + 1 - cells.bottom))
    for row in range(cells.bottom, cells.top + 1):
        for column in range(cells.left, cells.right + 1):
            steep = steep_decks(floor.baked, column, row, build.grade * floor.pose.unit) if build.grade < FAR else 0
            codes[(row - cells.bottom) * width + column - cells.left] = steep << 8 | low_decks(
                floor.baked, column, row, build.height
            )
    add_unlike_sides(structure, floor, cells, codes, True)
    add_unlike_sides(structure, floor, cells, codes, False)
    free(codes)


@kernel
def list_limit_sides(limits: Ref[Limits]) -> None:
    """List every line along which floor may come to be barred."""
    structure, build = ref(limits.structure), ref(limits.build)
    structure.sides.size = 0
    for index in range(structure.floors.size + limits.fitting_count):
        is_floor = index < structure.floors.size
        shape = ref(structure.floors.items[index]) if is_floor else limits.fittings[index - structure.floors.size]
        if shape.kind == BAKED_SHAPE:
            add_barred_cell_sides(structure, shape, build)
        elif shape.kind == TILES_SHAPE:
            add_tile_sides(structure, shape)
        else:
            for corner in range(shape.corner_count if is_floor or shape.is_forbidden else 0):
                add_plane_side(structure, side_of_shape(shape, corner), shape)
        if shape.kind == BAKED_SHAPE and structure.floors.size > 1:  # it may meet other floor at its walls
            add_baked_sides(structure, shape, structure.box)
    add_low_ceilings(structure, False, 0.0)  # where a ramp comes up through a corridor
    if build.height > structure.lattice.headroom:
        add_low_ceilings(structure, False, build.height)


@kernel
def limit_wall(lattice: Ref[Lattice], line: Segment, z: float, kind: int, top: float) -> Wall:
    """Return a wall that stops feet on one deck. Its heights are rounded, so that pieces on a slope join into few."""
    step = STOP_HEADROOMS * lattice.headroom
    level = floor(z / step + 0.5) * step
    return Wall(line, level - lattice.headroom / 2, level + lattice.headroom / 2, kind, top)


@kernel
def judge_limit_piece(limits: Ref[Limits], line: Segment, piece: int) -> None:
    """Add a wall along a piece of a line for each deck that is barred on just one side of it."""
    structure, lattice = ref(limits.structure), ref(limits.structure.lattice)
    share, seam, stretch = (
        middle_share(structure, piece),
        SEAM_CELLS * lattice.cell,
        piece_of_line(structure, line, piece),
    )
    left, right = left_of_line(line, share, seam), left_of_line(line, share, -seam)
    look_across(structure, line, piece)
    for index in range(structure.left.size + structure.right.size):
        z = either_side(structure, index).z
        if either_side(structure, index).is_deck:
            one = top_of_low_place(limits, ref(structure.left), left, z)
            other = top_of_low_place(limits, ref(structure.right), right, z)
            if (one > -FAR) != (other > -FAR):
                add_wall(structure, limit_wall(lattice, stretch, z, TOO_LOW, max(one, other)))
            is_forbidden = is_forbidden_place(limits, ref(structure.left), left, z)
            if is_forbidden != is_forbidden_place(limits, ref(structure.right), right, z):
                add_wall(structure, limit_wall(lattice, stretch, z, FORBIDDEN, LEDGE_TOP))


@kernel
def add_limit_walls(limits: Ref[Limits], is_uneven: bool) -> None:
    """Add the walls round the barred floor, and across the doors that are too low."""
    structure, lattice = ref(limits.structure), ref(limits.structure.lattice)
    add_seams(structure)
    list_limit_sides(limits)
    for side in refs_of(structure.sides):
        begin_line(structure, side.within)
        if is_uneven:
            cut_line_by_cells(structure, side.line, side.within)
        for other in range(structure.sides.size):
            if side.floor.kind != BAKED_SHAPE or structure.sides.items[other].floor != side.floor:
                cut_line_by(structure, side.line, structure.sides.items[other].line, DOOR_REACH_CELLS * lattice.cell)
        for piece in range(structure.cuts.size - 1):
            judge_limit_piece(limits, side.line, piece)
    for door in items_of(structure.doors):
        if is_lower(door.ceiling, ref(limits.build)):
            append(Wall, ref(structure.walls), limit_wall(lattice, side_of_shape(door, 0), door.z, TOO_LOW, FAR))


@kernel
def paint_limits(raster: Ref[Raster], limits: Ref[Limits]) -> None:
    """Cover a chunk's barred surfaces."""
    chunk, stack = ref(raster.chunk), ref(limits.structure.left)
    for column in range(CHUNK_AREA if chunk.layers else 0):
        at = raster_centre(raster, column)
        if chunk.height[column] < FAR:
            find_stack(ref(limits.structure), at, NULL, stack)
        for layer in range(chunk.layers):
            index = layer * CHUNK_AREA + column
            if chunk.height[index] < FAR and top_of_low_place(limits, stack, at, chunk.height[index]) > -FAR:
                chunk.clearance[index] = TOO_LOW
            elif chunk.height[index] < FAR and is_forbidden_place(limits, stack, at, chunk.height[index]):
                chunk.clearance[index] = FORBIDDEN
