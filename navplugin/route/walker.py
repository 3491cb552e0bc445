"""Who a route is for."""

from typing import Final

from navplugin.grid.raycast import leg_cost, sees
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import Readable, Ref, kernel, ref, struct
from navplugin.native.geometry import Point

COST_SLACK: Final = 1e-9  # of a cost: rounding


@struct
class Walker:
    """An agent's view of the grid, its size and its speed."""

    view: Ref[View]
    radius: float
    speed: float


class RouteView:
    """Owns a walker, and keeps its view alive."""

    walker: Walker
    view: Readable[GridView]

    def __init__(self, view: GridView, radius: float, speed: float) -> None:
        self.view, self.walker = view, Walker(ref(view.data), radius, speed)

    def radius(self) -> float:
        """Return the walker's radius."""
        return self.walker.radius


@kernel
def cost_between(walker: Ref[Walker], a: Point, b: Point) -> float:
    """Return what a leg costs this walker."""
    return leg_cost(walker.view, a, b, walker.speed)


@kernel
def weighs_costs(walker: Ref[Walker]) -> bool:
    """Say whether a shorter way can be a dearer one."""
    return walker.view.grid.has_costs or walker.view.has_openable


@kernel
def can_skip(walker: Ref[Walker], a: Point, b: Point, c: Point) -> bool:
    """Say whether going straight from a to c is possible, and no dearer than going by b."""
    if not sees(walker.view, a, c, walker.radius):
        return False
    if not weighs_costs(walker):
        return True
    return cost_between(walker, a, c) <= (cost_between(walker, a, b) + cost_between(walker, b, c)) * (1 + COST_SLACK)
