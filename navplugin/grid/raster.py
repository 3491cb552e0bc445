"""A chunk that is being built, and the columns of it that an outline holds."""

from typing import Annotated

from navplugin.grid.columns import CHUNK_AREA, Chunk, Lattice, Window, centre_of, window_of
from navplugin.grid.shapes import Shape, side_of_shape
from navplugin.native.dialect import Array, Byte, List, Ref, blank, kernel, ref, struct, value_of
from navplugin.native.geometry import Box, Point, Segment, Vec, box_around, dot, offset_from, widened
from navplugin.native.sizes import CHUNK, SEAM_CELLS


@struct
class Raster:
    """A chunk that is being built."""

    chunk: Chunk
    lattice: Lattice
    across: int
    up: int
    xs: Annotated[Array[float], CHUNK]  # the centres of its columns
    ys: Annotated[Array[float], CHUNK]  # and of its rows
    heights: List[float]  # layer by layer, in the order painted
    inside: Annotated[Array[Byte], CHUNK_AREA]


@kernel
def box_of(line: Ref[Segment], margin: float) -> Box:
    """Return the box round a segment, widened by a margin."""
    return box_around(Point(line.ax, line.ay, 0.0), Point(line.bx, line.by, 0.0), margin)


@kernel
def raster_for(lattice: Ref[Lattice], across: int, up: int) -> Raster:
    """Return a chunk with nothing in it."""
    raster = blank(Raster)
    raster.lattice, raster.across, raster.up = value_of(lattice), across, up
    for index in range(CHUNK):
        raster.xs[index] = centre_of(lattice, across * CHUNK + index)
        raster.ys[index] = centre_of(lattice, up * CHUNK + index)
    return raster


@kernel
def raster_centre(raster: Ref[Raster], index: int) -> Vec:
    """Return the centre of one of the chunk's columns."""
    return Vec(raster.xs[index % CHUNK], raster.ys[index // CHUNK])


@kernel
def columns_in(raster: Ref[Raster], box: Box) -> Window:
    """Return the columns of the chunk that a box touches, counted from its corner."""
    window, left, bottom = window_of(ref(raster.lattice), box, 0), raster.across * CHUNK, raster.up * CHUNK
    return Window(
        max(window.left - left, 0),
        max(window.bottom - bottom, 0),
        min(window.right - left, CHUNK - 1),
        min(window.top - bottom, CHUNK - 1),
    )


@kernel
def mark_inside(raster: Ref[Raster], shape: Ref[Shape], margin: float) -> Window:
    """Mark the columns whose centres are in an outline, on it or within a margin of it. Return a window round them."""
    seam = margin + 2 * SEAM_CELLS * raster.lattice.cell
    whole = columns_in(raster, widened(shape.box, seam))
    for index in range(CHUNK_AREA):
        raster.inside[index] = 0
    for corner in range(shape.corner_count):
        side = side_of_shape(shape, corner)
        for row in range(whole.bottom, whole.top + 1):
            y = raster.ys[row]
            if (side.ay > y) != (side.by > y):
                crossing = side.ax + (y - side.ay) / (side.by - side.ay) * (side.bx - side.ax)
                for column in range(whole.left, whole.right + 1):
                    if raster.xs[column] >= crossing:
                        break
                    raster.inside[row * CHUNK + column] ^= 1
    for corner in range(shape.corner_count):
        side = side_of_shape(shape, corner)
        window = columns_in(raster, box_of(ref(side), seam))
        for row in range(window.bottom, window.top + 1):
            for column in range(window.left, window.right + 1):
                offset = offset_from(ref(side), raster.xs[column], raster.ys[row])
                raster.inside[row * CHUNK + column] |= dot(offset, offset) <= seam * seam
    return whole
