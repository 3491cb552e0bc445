"""Buries the floor inside solids that have no end: behind a collision plane, or outside an inverted sphere."""

from typing import Annotated

from navplugin.baking.spans import Field
from navplugin.native.dialect import Array, Ref, kernel, ref, struct
from navplugin.native.geometry import Point
from navplugin.native.sizes import VOXELS


@struct
class Barrier:
    """Four linear functions of a point. It is free where the first is at least the sum of the others' squares."""

    factors: Annotated[Array[float], 16]  # of x, y, z and 1, for each in turn


@kernel
def is_behind(barrier: Ref[Barrier], p: Point) -> bool:
    """Say whether a point is in a barrier's solid."""
    room = 0.0
    for term in range(4):
        value = barrier.factors[4 * term] * p.x + barrier.factors[4 * term + 1] * p.y
        value += barrier.factors[4 * term + 2] * p.z + barrier.factors[4 * term + 3]
        room += -value * value if term else value
    return room < 0


@kernel
def bury_behind(field: Ref[Field], barrier: Ref[Barrier]) -> None:
    """Count a barrier in the depth of each span over which an agent's chest would be behind it."""
    for number in range(1, field.spans.size):
        here = ref(field.spans.items[number])
        x, y = field.left + here.x - VOXELS // 2, field.bottom + here.y - VOXELS // 2
        if is_behind(barrier, Point(x * field.rules.voxel, y * field.rules.voxel, here.high + field.rules.gap / 2)):
            here.depth += 1
