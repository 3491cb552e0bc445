"""What lifts promise, by Shapely: riders are wholly in their cabin, and nobody walks into a shaft without one."""

from collections.abc import Iterator
from typing import Any

from shapely import Point, Polygon

from navplugin import Agent, Layout, Lift
from navplugin.sim.link_queues import bottleneck_of

SLACK = 0.01
STEP = 1.0  # how far from a cabin's own height one may stand in it, as on a ramp that it overlaps


def lifts_of(layout: Layout) -> list[Lift]:
    """Return a layout's lifts."""
    return [part for name in layout if isinstance(part := layout[name], Lift)]


def cabin_at(lift: Lift, offset: Any) -> Polygon:
    """Return a cabin, seen from above."""
    return Polygon([(x + offset[0], y + offset[1]) for x, y in lift.outline])


def judge_rider(agent: Agent, lifts: list[Lift]) -> Iterator[str]:
    """Yield a fault if an agent rides a lift, and is not wholly in its cabin."""
    crossing, (x, y, z) = agent.crossing, agent.position
    for lift in lifts if crossing and crossing.kind == "lift" else ():
        if crossing and bottleneck_of(crossing.link) is lift:  # a removed one may have had the same name
            is_level = abs(z - lift.offset[2]) < STEP
            if not (is_level and cabin_at(lift, lift.offset).buffer(SLACK - agent.radius).contains(Point(x, y))):
                yield f"agent {agent.id} rides {lift.name} at {x, y, z}, and the cabin is at {lift.offset}"


def is_in_empty_shaft(lifts: list[Lift], at: Any, margin: float) -> bool:
    """Say whether a point is some way into a stop at which no cabin stands."""
    point = Point(at[0], at[1])
    stops = [(lift, stop) for lift in lifts for stop in lift.stops if cabin_at(lift, stop).distance(point) < margin]
    if any(not lift.is_moving and stop == lift.offset and abs(stop[2] - at[2]) < 2 for lift, stop in stops):
        return False
    return any(stop[2] == at[2] and cabin_at(lift, stop).buffer(-margin).contains(point) for lift, stop in stops)
