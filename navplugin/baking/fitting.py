"""Finds where a wall or a ledge really is. Voxels say which spans end at it; the triangles there say where."""

from typing import Final

from navplugin.baking.spans import Facet, Field, Span, Strip, shares_within
from navplugin.baking.walkable import east_of, north_of, span_between
from navplugin.native.dialect import Ref, blank, kernel, ref
from navplugin.native.geometry import Point, Segment, Vec, between, dot, offset_from

CHEST_HEIGHTS: Final = 0.75  # of the agent: a wall is looked for up to here, or a lintel could be taken for its jamb
LIP_HEIGHTS: Final = 0.125  # and the face under a ledge down to here
FAR_SIDE: Final = 1e15  # an offset that is longer than any, and whose square is finite


@kernel
def shorter(first: Vec, second: Vec) -> Vec:
    """Return the shorter of two offsets."""
    return second if dot(second, second) < dot(first, first) else first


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
        nearest = shorter(nearest, offset_from(ref(side), p.x, p.y))
    return nearest


@kernel
def offset_from_faces(field: Ref[Field], x: int, y: int, p: Vec, low: float, high: float) -> Vec:
    """Return the way to a point from the nearest of a column's upright faces, between two heights."""
    nearest = Vec(FAR_SIDE, 0.0)
    number = field.first_face.items[y * field.width + x] if 0 <= x < field.width and 0 <= y < field.depth else 0
    while number:
        face = ref(field.faces.items[number - 1])
        if face.high > low and face.low < high:
            nearest = shorter(nearest, offset_from_facet(ref(field.upright.items[face.facet]), p, low, high))
        number = face.following
    return nearest


@kernel
def offset_from_edge(field: Ref[Field], here: Ref[Span], side: int, p: Vec) -> Vec:
    """Return the way to a point on a span's edge, in voxels, from the wall beyond it or the face that drops away."""
    x, y = here.x + east_of(side), here.y + north_of(side)
    low, high = here.high + field.rules.step, here.high + CHEST_HEIGHTS * field.rules.height
    if not span_between(field, x, y, low, here.high + field.rules.height):
        x, y, low, high = here.x, here.y, here.high - LIP_HEIGHTS * field.rules.height, here.high
    nearest = offset_from_faces(field, x, y, p, low, high)
    if nearest.x == FAR_SIDE:  # a top may just reach into a column that the face under it is set back from
        for other in range(4):
            nearest = shorter(nearest, offset_from_faces(field, x + east_of(other), y + north_of(other), p, low, high))
    return nearest
