"""What areas add to the cost of a leg. It goes by their outlines, of which the cells only have the rough shape."""

from typing import Final

from navplugin.grid.building import LazyChunk
from navplugin.grid.columns import centre_of, column_of
from navplugin.grid.shapes import AREA_SHAPE, Shape, deck_levels, shape_holds, side_of_shape
from navplugin.grid.surfaces import (
    CHUNK_AREA,
    Grid,
    Surface,
    chunk_number,
    level_chunk_at,
    surface_under,
    window_in_grid,
)
from navplugin.native.dialect import NULL, Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, Point, Vec, between, box_around, boxes_meet, crossing_share, span
from navplugin.native.sizes import CHUNK, CHUNK_BITS

PAST_CELLS: Final = 1e-4  # a leg is looked at again this far beyond where it has crossed something


@kernel
def priced_chunk(grid: Ref[Grid], p: Point) -> Ref[LazyChunk]:
    """Return the chunk at a point, if it has any areas; or NULL."""
    lattice = ref(grid.lattice)
    number = chunk_number(grid, column_of(lattice, p.x) >> CHUNK_BITS, column_of(lattice, p.y) >> CHUNK_BITS)
    return grid.chunks[number] if number >= 0 and grid.chunks[number].traits.has_costs else NULL


@kernel
def last_priced_share(grid: Ref[Grid], start: Point, end: Point, last: float) -> float:
    """Return a share of a leg from which, up to its `last`, it comes near no chunk with areas."""
    stride = CHUNK * grid.lattice.cell / span(start, end)
    while last > 0:
        box = box_around(between(start, end, max(last - stride, 0.0)), between(start, end, last), grid.lattice.cell)
        window = window_in_grid(grid, box, CHUNK_BITS)
        for up in range(window.bottom, window.top + 1):
            for across in range(window.left, window.right + 1):
                number = chunk_number(grid, across, up)
                if number >= 0 and grid.chunks[number].traits.has_costs:
                    return last
        last -= stride
    return 0.0


@kernel
def share_out_of_chunk(grid: Ref[Grid], start: float, end: float, here: float) -> float:
    """Return how far along a leg one of its coordinates leaves the chunk that it is in here."""
    edge: float = ((column_of(ref(grid.lattice), here) >> CHUNK_BITS) + (end > start)) * CHUNK - 0.5
    return (centre_of(ref(grid.lattice), edge) - start) / (end - start) if end != start else FAR


@kernel
def share_to_side(lazy: Ref[LazyChunk], start: Point, end: Point, after: float, until: float) -> float:
    """Return how far along a leg it first crosses the side of one of a chunk's areas, between two shares."""
    box = box_around(between(start, end, after), between(start, end, until), 0.0)
    for index in range(lazy.shape_count):
        shape = lazy.shapes[index]
        for corner in range(shape.corner_count if shape.kind == AREA_SHAPE and boxes_meet(box, shape.box) else 0):
            side = side_of_shape(shape, corner)
            share = crossing_share(ref(side), start, end)
            until = share if after < share < until else until
    return until


@kernel
def lies_on(lazy: Ref[LazyChunk], area: Ref[Shape], surface: Surface) -> bool:
    """Say whether an area is about the height of one of a chunk's surfaces, or is on its deck."""
    level, deck = surface.chunk.height[surface.index], deck_levels(area, lazy.across, lazy.up)
    if fabs(level - area.z) < lazy.lattice.headroom / 2:
        return True
    return level == deck[surface.index % CHUNK_AREA] if deck else False


@kernel
def price_at(lazy: Ref[LazyChunk], surface: Surface, at: Vec) -> float:
    """Return the cost of the floor at a point of a surface's square."""
    price = 1.0
    for index in range(lazy.shape_count):
        shape = lazy.shapes[index]
        is_near = shape.box.left <= at.x <= shape.box.right and shape.box.bottom <= at.y <= shape.box.top
        if is_near and shape.kind == AREA_SHAPE and shape.cost > price and shape_holds(shape, at):
            price = shape.cost if lies_on(lazy, shape, surface) else price
    return price


@kernel
def area_surcharge(grid: Ref[Grid], start: Point, end: Point, longest: float) -> float:
    """Return how much more than its length a leg costs, over no more than so many cells of it."""
    length, z, done = span(start, end), start.z, 0.0
    if length == 0:
        return 0.0
    per_cell, extra = grid.lattice.cell / length, 0.0
    hair, last = PAST_CELLS * per_cell, min(1.0, longest * per_cell)
    priced = last_priced_share(grid, start, end, last) if grid.sloped else last  # since those steps are short
    while done < priced:
        here = between(start, end, done + hair)
        until = min(share_out_of_chunk(grid, start.x, end.x, here.x), share_out_of_chunk(grid, start.y, end.y, here.y))
        until = min(max(until, done + 2 * hair), done + per_cell if grid.sloped else last, last)  # to keep to its deck
        lazy = priced_chunk(grid, here)
        if lazy:
            until = share_to_side(lazy, start, end, done + hair, until)
        if lazy or grid.sloped:
            middle = between(start, end, (done + until) / 2)
            lazy, middle.z = priced_chunk(grid, middle), z
            if lazy or not level_chunk_at(grid, middle):
                surface = surface_under(grid, middle)
                z = surface.chunk.height[surface.index] if surface.chunk else z
                if lazy and surface.chunk:
                    extra += (until - done) * length * (price_at(lazy, surface, Vec(middle.x, middle.y)) - 1)
        done = until
    return extra
