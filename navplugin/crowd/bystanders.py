"""Lists who a body could run into."""

from navplugin.crowd.state import is_solid, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.native.dialect import ref
from navplugin.native.geometry import Point, between, span


def discs_near(
    table: CrowdTable, row: int, centre: tuple[float, float, float], reach: float
) -> list[tuple[float, float, float, float]]:
    """Return the x, y, z and radius of every other solid row whose rim is now within reach of a point."""
    crowd, middle, found = ref(table.crowd), Point(centre[0], centre[1], centre[2]), []
    for number in range(crowd.rows.size):  # the buckets would miss a body that has been moved since the last tick
        other = mover_at(crowd, number)
        p = between(other.here, other.there, table.share)
        if number != row and is_solid(other) and span(p, middle) < reach + other.radius:
            found.append((p.x, p.y, p.z, other.radius))
    return found
