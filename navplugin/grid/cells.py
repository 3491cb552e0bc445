"""Copies out one chunk's surfaces, for the overlay."""

from navplugin.grid.building import OwnedChunk, cells_of
from navplugin.grid.raycast import wall_distance
from navplugin.grid.surfaces import CHUNK_AREA, CLEARANCE_CELLS, Surface, surface_point
from navplugin.grid.view import GridView
from navplugin.native.debug_lines import DebugLines, add_debug_line
from navplugin.native.dialect import ref
from navplugin.native.geometry import FAR
from navplugin.native.sizes import CHUNK


def trace_chunk(view: GridView, owned: OwnedChunk) -> DebugLines:
    """Return a line of no length at each surface of one of a view's chunks, with its clearance and its cost.

    The stored clearance counts every door as a wall. This counts only those that the view has barred.
    """
    chunk, grid, found = cells_of(ref(owned.data)), view.data.grid, DebugLines()
    for index in range(chunk.layers * CHUNK_AREA):
        if chunk.height[index] < FAR / 2:
            column, row = owned.across * CHUNK + index % CHUNK, owned.up * CHUNK + index % CHUNK_AREA // CHUNK
            centre = surface_point(grid, column, row, Surface(chunk, index))
            clearance: float = chunk.clearance[index]
            if chunk.has_doors and clearance >= 0:
                clearance = wall_distance(ref(view.data), centre, CLEARANCE_CELLS * grid.lattice.cell)
            add_debug_line(ref(found.lines), centre, centre, clearance, chunk.cost[index] if chunk.cost else 1.0)
    return found
