"""Works out which chunks of a mesh cannot be taken over from an earlier one."""

from typing import Final

from navplugin.grid.gates import has_gate
from navplugin.grid.placing import snap_reach
from navplugin.grid.raster import box_of
from navplugin.grid.surfaces import (
    CLEARANCE_CELLS,
    Grid,
    Lattice,
    Window,
    centre_of,
    chunk_number,
    window_in_grid,
    window_of,
)
from navplugin.grid.view import LinkLine, View
from navplugin.native.dialect import Array, Byte, List, Owned, Ref, append, items_of, kernel, ref, struct
from navplugin.native.geometry import Box, Point, Segment, box_around, box_of_both, widened
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.graph import Mesh
from navplugin.search.portals import REGION_SEARCH_CELLS

STALE_REGIONS: Final = 1  # a chunk's flags
STALE_JOINS: Final = 2
STALE_FLOOR: Final = 4  # more has changed than doors and discs, so nothing of its patch holds


@struct
class Staleness:
    """The chunks to be built."""

    flags: Owned[Array[Byte]]  # by chunk
    regions: List[int]
    joins: List[int]
    overlays: List[Box]  # where doors and discs have changed
    has_lost_floor: bool  # there is no chunk any more where one was


@kernel
def mark_chunk(stale: Ref[Staleness], chunk: int, flag: int) -> None:
    """Note that a chunk needs new regions, or new joins."""
    if chunk >= 0 and not stale.flags[chunk] & flag:
        stale.flags[chunk] |= flag
        if flag != STALE_FLOOR:
            append(int, ref(stale.regions) if flag == STALE_REGIONS else ref(stale.joins), chunk)


@kernel
def mark_chunks(stale: Ref[Staleness], grid: Ref[Grid], box: Box, flag: int) -> None:
    """Do so for the chunks that a box touches."""
    window = window_in_grid(grid, box, CHUNK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            mark_chunk(stale, chunk_number(grid, across, up), flag)


@kernel
def mark_changed(stale: Ref[Staleness], grid: Ref[Grid], box: Box) -> None:
    """Note that the floor has changed within a box. Joins name the regions of the four chunks beside theirs."""
    side, near = CHUNK * grid.lattice.cell, widened(box, grid.lattice.cell)
    mark_chunks(stale, grid, box, STALE_REGIONS)
    mark_chunks(stale, grid, Box(near.left - side, near.bottom, near.right + side, near.top), STALE_JOINS)
    mark_chunks(stale, grid, Box(near.left, near.bottom - side, near.right, near.top + side), STALE_JOINS)


@kernel
def mark_overlay(stale: Ref[Staleness], grid: Ref[Grid], box: Box) -> None:
    """Note that a door or a disc has changed what fits within a box."""
    append(Box, ref(stale.overlays), box)
    mark_changed(stale, grid, box)


@kernel
def overlaid_columns(stale: Ref[Staleness], lattice: Ref[Lattice], left: int, bottom: int) -> Window:
    """Return the columns of a chunk, from its corner, where doors and discs have changed."""
    found = Window(CHUNK, CHUNK, -1, -1)
    for overlay in items_of(stale.overlays):
        box = window_of(lattice, overlay, 0)
        if box.right >= left and box.left < left + CHUNK and box.top >= bottom and box.bottom < bottom + CHUNK:
            found.left, found.bottom = min(found.left, box.left - left), min(found.bottom, box.bottom - bottom)
            found.right, found.top = max(found.right, box.right - left), max(found.top, box.top - bottom)
    return Window(max(found.left, 0), max(found.bottom, 0), min(found.right, CHUNK - 1), min(found.top, CHUNK - 1))


@kernel
def mark_rebuilt(stale: Ref[Staleness], mesh: Ref[Mesh], across: int, up: int) -> None:
    """Note that the grid has rebuilt a chunk."""
    lattice = ref(mesh.view.grid.lattice)
    # An edit rebuilds the chunks within the clearance's reach, which is far enough for all but large agents.
    margin = max(0.0, mesh.radius + (2 - CLEARANCE_CELLS) * lattice.cell)
    first = Point(centre_of(lattice, across * CHUNK), centre_of(lattice, up * CHUNK), 0.0)
    last = Point(first.x + (CHUNK - 1) * lattice.cell, first.y + (CHUNK - 1) * lattice.cell, 0.0)
    mark_changed(stale, mesh.view.grid, box_around(first, last, margin))
    mark_chunks(stale, mesh.view.grid, box_around(first, last, margin), STALE_FLOOR)


@kernel
def mark_edits(stale: Ref[Staleness], mesh: Ref[Mesh], earlier: Ref[Mesh]) -> None:
    """Mark the chunks whose floor, doors or discs differ from those of an earlier mesh."""
    view, before = mesh.view, earlier.view
    grid, reach = view.grid, mesh.radius + 2 * view.grid.lattice.cell
    chunks, known, shared = grid.chunks, before.grid.chunks, min(grid.count, before.grid.count)
    for number in range(max(grid.count, before.grid.count) if grid != before.grid else 0):
        if number >= shared or chunks[number] != known[number]:
            if number < grid.count:
                mark_rebuilt(stale, mesh, chunks[number].across, chunks[number].up)
            if number < before.grid.count:  # it may have been elsewhere
                mark_rebuilt(stale, mesh, known[number].across, known[number].up)
                stale.has_lost_floor |= chunk_number(grid, known[number].across, known[number].up) < 0
    for door in range(view.door_count):
        if door >= before.door_count or view.door_states[door] != before.door_states[door]:
            mark_overlay(stale, grid, box_of(ref(view.doors[door].line), reach))
    for index in range(view.disc_count):
        disc = view.discs[index]
        mark_overlay(stale, grid, box_around(disc.centre, disc.centre, disc.radius + reach))


@kernel
def has_stale_regions(stale: Ref[Staleness], grid: Ref[Grid], box: Box) -> bool:
    """Say whether a box touches a chunk that needs new regions."""
    window = window_in_grid(grid, box, CHUNK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            if chunk_number(grid, across, up) >= 0 and stale.flags[chunk_number(grid, across, up)] & STALE_REGIONS:
                return True
    return False


@kernel
def round_link_end(p: Point, gate: Segment, reach: float) -> Box:
    """Return a box that holds all within reach of a link's end, and of any gate there."""
    box = box_around(p, p, reach)
    if has_gate(gate):
        return box_of_both(box, box_around(Point(gate.ax, gate.ay, p.z), Point(gate.bx, gate.by, p.z), 2 * reach))
    return box


@kernel
def mark_link_ends(stale: Ref[Staleness], mesh: Ref[Mesh], view: Ref[View], have_changed: bool) -> None:
    """Mark the joins at both ends of a view's links: of all if they have changed, or else of those near an edit."""
    grid = mesh.view.grid
    reach = snap_reach(view, mesh.radius) + 2 * mesh.radius + (REGION_SEARCH_CELLS + 2) * grid.lattice.cell
    for index in range(view.link_count):
        link: Ref[LinkLine] = ref(view.links[index])
        start, end = round_link_end(link.start, link.way_in, reach), round_link_end(link.end, link.way_out, reach)
        if have_changed or has_stale_regions(stale, grid, start) or has_stale_regions(stale, grid, end):
            mark_chunks(stale, grid, start, STALE_JOINS)
            mark_chunks(stale, grid, end, STALE_JOINS)
