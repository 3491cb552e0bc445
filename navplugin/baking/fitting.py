"""Finds where a wall really is. Voxels say which treads it stops; the triangles in the voxel beyond say where."""

from typing import Final

from navplugin.baking.spans import Facet, Field, Strip, shares_within
from navplugin.native.dialect import Ref, blank, kernel, ref
from navplugin.native.geometry import Point, Segment, Vec, between, dot, offset_from

FAR_SIDE: Final = 1e15  # an offset that is longer than any, and whose square is finite


@kernel
def add_within_heights(strip: Ref[Strip], a: Point, b: Point, low: float, high: float) -> None:
    """Add the part of a triangle's side that is between two heights."""
    shares = shares_within((a.z - low) / (high - low), (b.z - low) / (high - low), 0.0)
    if shares.x <= shares.y:
        strip.corners[strip.count] = between(a, b, shares.x)
        strip.corners[strip.count + 1] = between(a, b, shares.y)
        strip.count += 2


@kernel
def offset_from_facet(facet: Ref[Facet], p: Vec, low: float, high: float) -> Vec:
    """Return the way to a point from the nearest part of a triangle that is between two heights, seen from above."""
    strip, nearest = blank(Strip), Vec(FAR_SIDE, 0.0)
    add_within_heights(ref(strip), facet.a, facet.b, low, high)
    add_within_heights(ref(strip), facet.b, facet.c, low, high)
    add_within_heights(ref(strip), facet.c, facet.a, low, high)
    for index in range(strip.count):
        a, b = strip.corners[index], strip.corners[index + 1 if index + 1 < strip.count else 0]
        side = Segment(a.x, a.y, b.x, b.y)
        offset = offset_from(ref(side), p.x, p.y)
        if dot(offset, offset) < dot(nearest, nearest):
            nearest = offset
    return nearest


@kernel
def offset_from_wall(field: Ref[Field], x: int, y: int, p: Point) -> Vec:
    """Return the way to an agent's feet, in voxels, from the nearest of a column's steep faces that would stop it."""
    low, high, nearest = p.z + field.rules.step, p.z + field.rules.height, Vec(FAR_SIDE, 0.0)
    number = field.first_face.items[y * field.width + x] if 0 <= x < field.width and 0 <= y < field.depth else 0
    while number:
        face = ref(field.faces.items[number - 1])
        if face.high > low and face.low < high:
            offset = offset_from_facet(ref(field.steep.items[face.facet]), Vec(p.x, p.y), low, high)
            if dot(offset, offset) < dot(nearest, nearest):
                nearest = offset
        number = face.following
    return nearest
